#!/usr/bin/env bats
# The plugin, installed by the real client from a git remote.

# shellcheck disable=SC2030,SC2031 # each test sets its own $bin

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

OLD_ID=00000000-0000-4000-8000-000000000000

install_plugin() {
  step install_plugin
  bin=$(echo "$home"/.claude/plugins/cache/afterlog/afterlog/*/bin)
  data=$home/.claude/plugins/data/afterlog-afterlog
  log=$home/.local/state/afterlog/afterlog.log
}

setups() { grep -c 'setting up its dependencies' "$log"; }

@test "it sets itself up and catches up since its install; update and uninstall leave the archive alone" {
  prepare
  session "$OLD_ID"
  install_plugin
  mv "$clone" "$clone.away"

  session "$ID"

  assert_captured
  session "$NEXT_ID" RIG:list
  grep -F "$ID" "$home/listed"
  assert_records "$ID" "$NEXT_ID"
  [ -s "$archive/$NEXT_ID/_claude_session_starts.jsonl" ]

  before=$(archive_digest)
  mv "$clone.away" "$clone"
  sed -i 's/"version": "[^"]*"/"version": "99.0.0"/' "$clone"/.claude-plugin/*.json
  commit "$clone"
  step update_plugin
  [ "$(archive_digest)" = "$before" ]
  bin=$home/.claude/plugins/cache/afterlog/afterlog/99.0.0/bin
  step event Stop updated
  assert_records "$ID" "$NEXT_ID" updated
  [ "$(setups)" = 1 ]

  before=$(archive_digest)
  rig claude plugin uninstall afterlog@afterlog
  [ ! -e "$data" ]
  [ "$(archive_digest)" = "$before" ]
}

@test "it uses an installed afterlog, and sets nothing up" {
  prepare
  rig "$UV" tool install "$clone"
  install_plugin
  rm -rf "$clone"

  session "$ID"

  assert_captured
  [ -z "$(ls -A "$data")" ]
}

@test "a setup that fails says why, and the next start tries again" {
  prepare
  install_plugin
  use_index "$home/project"

  step event SessionStart first
  grep "setup failed: pip: No matching distribution found for" "$log"
  run -1 afterlog status
  [[ $output == *"setup failed: pip: No matching distribution"* ]]
  run -1 rig "$checkout/bin/afterlog" status
  [[ $output == *"setup failed: pip: No matching distribution"* ]]

  local closed=http://127.0.0.1:8789/$token/
  printf '[global]\nretries = 1\nindex-url = %s\nextra-index-url = %s\n' "$closed" "$closed" >"$home/.config/pip/pip.conf"
  step event SessionStart offline
  grep "setup failed: pip: the package index cannot be reached" "$log"
  run -1 grep -rlF "$token" "$data" "${log%/*}"

  use_index "$WHEELS"
  step event SessionStart second
  assert_records first offline second
  afterlog status
}

@test "on a Mac with no Python but Apple's stub it says what to install, and it finds uv's once that is there" {
  prepare
  install_plugin

  run -1 step on_a_mac "$bin/afterlog" status
  [[ $output == *"brew install python"* ]]
  step on_a_mac event SessionStart one
  grep "setup failed: it needs Python 3.11 or newer.*brew install python" "$log"
  run -1 step on_a_mac "$bin/afterlog" status
  [[ $output == *"setup failed"*"brew install python"* ]]

  local own=$home/.local/share/uv/python/cpython-3/bin
  mkdir -p "$own"
  cp "$(realpath /usr/bin/python3)" "$own/python3"
  step on_a_mac event SessionStart two
  assert_records one two
  [ ! -e "$home/dialog" ]
}

@test "only a start begins a setup; one that was killed is begun again, once for many starts" {
  prepare
  install_plugin

  step event SessionEnd ended
  [ ! -e "$log" ]
  run -1 afterlog list
  [[ $output == *"not set up yet"* ]]

  step start_cut_short killed
  run -1 afterlog list
  step starts_at_once one two three
  assert_records ended killed one three two
  [ "$(setups)" = 2 ]

  # As if the setup had been killed before it had caught up.
  touch "$(echo "$data"/env-*)/catch-up"
  rm -r "$archive/ended"
  step event SessionStart four
  assert_records ended four killed one three two
}

@test "from a folder, where it runs in place, it sets itself up too" {
  prepare
  rig claude plugin marketplace add "$clone"
  rig claude plugin install afterlog@afterlog
  bin=$clone/bin

  session "$ID"

  assert_captured
}

@test "neither the project's programs nor its own bin are taken for an installed afterlog" {
  prepare
  install_plugin

  step start_among_traps one

  assert_records one
  step isolated "$home"/.claude/plugins/cache/afterlog/afterlog/*/hooks/capture
}
