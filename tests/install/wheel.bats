#!/usr/bin/env bats

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

# By way of the source distribution, which must therefore be whole too.
build_wheel() {
  rig "$UV" build --quiet --out-dir "$home/dist" "$clone"
  wheel=$(echo "$home"/dist/afterlog-*.whl)
}

with_pip() {
  local venv="$home/my venv"
  rig python3 -m venv "$venv"
  rig "$venv/bin/python" -m pip install --quiet "$1"
  assert_works "$venv/bin" "$venv/lib/afterlog"
  [ -f "$venv/share/man/man7/afterlog.7" ]

  before=$(archive_digest)
  rig "$venv/bin/python" -m pip uninstall --yes afterlog
  [ -z "$(find "$venv" -type f -path '*afterlog*')" ]
  [ "$(archive_digest)" = "$before" ]
}

with_uv() {
  rig "$UV" tool install "$1"
  diff <(printf '%s\n' "${PROGRAMS[@]}") <(ls "$home/.local/bin")
  assert_works "$home/.local/bin" "$home/.local/share/uv/tools/afterlog/lib/afterlog"
}

@test "pip, from a wheel" {
  prepare
  rig make -C "$clone" wheel
  mv "$clone/dist" "$home"
  with_pip "$home"/dist/afterlog-*.whl
}

@test "pip, from a git URL" {
  prepare
  with_pip "git+file://$clone"
}

@test "uv tool, from a wheel" {
  prepare
  build_wheel
  with_uv "$wheel"
}

@test "uv tool, from a git URL" {
  prepare
  with_uv "git+file://$clone"
}
