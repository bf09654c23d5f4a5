# shellcheck disable=SC2034 # the tests use these

ID=11111111-1111-4111-8111-111111111111
NEXT_ID=22222222-2222-4222-8222-222222222222

setup() {
  checkout=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
  home=$(realpath "$BATS_TEST_TMPDIR")/home
  archive=$home/.local/share/afterlog
  record=$archive/$ID
  source=$home/.claude/projects/$(slug "$home/project")/$ID
  token=$(python3 "$checkout/tests/fakes.py" 'ghp_{alnum:36}')
}

# bats shows this only for a test that failed.
teardown() {
  find "$archive" -type f || true
  grep -rIh '' "$home/.local/state/afterlog" --include='*log*' || true
}

slug() { echo "${1//[^A-Za-z0-9]/-}"; }
rig() { "$checkout/tests/rig/run.sh" "$home" "$@" 3>&-; }
step() { rig bash "$BATS_TEST_DIRNAME/steps.bash" "$1" "$token" "${@:2}"; }
afterlog() { rig "$checkout/bin/afterlog" "$@"; }

# assert_records ID...: the archive holds these sessions and no others.
assert_records() {
  local listed
  diff <(printf '%s\n' "$@") <(find "$archive" -mindepth 1 -maxdepth 1 -type d ! -name data ! -name '.*' -printf '%f\n' | sort)
  listed=$(afterlog list --json)
  diff <(printf '%s\n' "$@") <(jq -r .session_id <<<"$listed" | sort)
}

# assert_copy SOURCE COPY [FILTER]: line for line the same records, each valid JSON.
assert_copy() {
  local outline='{type, uuid, parentUuid, message: .message.id?}' expected actual
  expected=$(jq -cR "fromjson | ${3:-.} | $outline" "$1")
  actual=$(jq -cR "fromjson | $outline" "$2")
  [ -n "$expected" ]
  diff <(echo "$expected") <(echo "$actual")
  [ "$(wc -l <"$2")" -eq "$(wc -l <<<"$expected")" ]
}

assert_complete() {
  assert_copy "$source.jsonl" "$record/_transcript_final.jsonl"
  assert_copy "$source.jsonl" "$record/_responses_progressive.jsonl" 'select(.type == "assistant")'
  afterlog verify
}

assert_redacted() {
  grep -qF "$token" "$source.jsonl"
  grep -qF "$home" "$source.jsonl"
  grep -qF '[REDACTED:' "$record/_transcript_final.jsonl"
  run -1 grep -rlF -e "${token#ghp_}" -e "$home" -e "$(slug "$home")" "$archive"
  run -1 grep -rlF "${token#ghp_}" "$home/.local/state/afterlog" "$home/.cache/afterlog"
}

# wire PROGRAM: a client other than Claude Code
wire() {
  export RIG_OTHER=$1
  rig python3 "$checkout/tests/rig/seed_others.py" "${1##*/}"
  afterlog install --yes --agent "${1##*/}" >"$BATS_TEST_TMPDIR/installed"
}

newest() { afterlog list --jq .session_id | head -n 1; }
last_request() { tail -n 1 "$home/.rig/requests.jsonl"; }
