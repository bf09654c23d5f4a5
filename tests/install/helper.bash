# Each test installs in the rig, from a repository of the files as they are now, with $WHEELS for an index.
# shellcheck disable=SC2034 # the tests use these

bats_require_minimum_version 1.5.0

# shellcheck source=../e2e/helper.bash
source "$BATS_TEST_DIRNAME/../e2e/helper.bash"

PROGRAMS=(afterlog guarded-read payload-parse redact store)

# snapshot FOLDER
snapshot() {
  local from=$BATS_TEST_DIRNAME/../..
  mkdir -p "$1"
  git -C "$from" -c safe.directory='*' ls-files -z --cached --others --exclude-standard |
    tar -C "$from" --null -T - --ignore-failed-read -c | tar -C "$1" -x
  git -C "$1" init -q -b main
  commit "$1"
}

commit() {
  git -C "$1" add -A
  git -C "$1" -c user.name=Tester -c user.email=tester@example.com commit -q -m snapshot
}

prepare() {
  rig true
  clone=$home/clone
  snapshot "$clone"
  use_index "$WHEELS"
}

use_index() {
  mkdir -p "$home/.config/pip" "$home/.config/uv"
  printf '[global]\nno-index = true\nfind-links = %s\n' "$1" >"$home/.config/pip/pip.conf"
  printf 'no-index = true\nfind-links = ["%s"]\n' "$1" >"$home/.config/uv/uv.toml"
}

step() { rig bash "$BATS_TEST_DIRNAME/steps.bash" "$@"; }
session() { step session "$token" "${2:-RIG:short and use $token}" --session-id "$1"; }
afterlog() { rig "$bin/afterlog" "$@"; }

# assert_works BIN TOP: with the clone gone and after afterlog install, a real session is captured.
assert_works() {
  bin=$1
  rm -rf "$clone"
  for name in "${PROGRAMS[@]}"; do
    rig env -i HOME="$home" "$bin/$name" --version
  done
  rig claude plugin validate "$2"
  afterlog install --yes
  grep -qF "$2/hooks/capture" "$home/.claude/settings.json"
  session "$ID"
  assert_captured
  [[ $(afterlog status --jq .engine) == *hyperscan* ]]
  step isolated "$2/hooks/capture"
}

assert_captured() {
  assert_records "$ID"
  assert_complete
  assert_redacted
}

archive_digest() { (cd "$archive" && find . -type f -exec sha256sum {} + | sort); }
