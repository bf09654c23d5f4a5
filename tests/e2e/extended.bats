#!/usr/bin/env bats
# The real pi, OpenCode and Hermes, each with the extension that afterlog install gives it.

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

# assert_usage COUNT: the mock's totals for its replies to the agent itself. No client records the request for a title.
assert_usage() {
  local counts='[.input_tokens, .output_tokens, .cache_creation_input_tokens, .cache_read_input_tokens]'
  [ "$(jq -s 'map(select(.tools)) | length' "$home/.rig/requests.jsonl")" -eq "$1" ]
  [ "$(afterlog usage --by total --jq "$counts")" = "[$(($1 * 100)),$(($1 * 50)),$(($1 * 20)),$(($1 * 1000))]" ]
}

# assert_captured AGENT: its hooks alone have kept the scenario of that name, and say which pane held it.
assert_captured() {
  id=$(newest)
  [ "$(afterlog list --jq '[.agent, .cwd]')" = "[\"$1\",\"~/project\"]" ]
  [ "$(afterlog show "$id" --jq .speaker | xargs)" = "user thinking assistant call result call result assistant" ]
  [ "$(afterlog list --file notes.txt --jq .session_id)" = "$id" ]
  [ "$(jq -r 'select(.pid and .tmux.session == "work") | .event' "$archive/$id/_terminal_binding.jsonl" | xargs)" = \
    "session.start session.end" ]
  [[ $(afterlog panes --jq .resume) == *" && $1 --"*" $id" ]]
  run -1 grep -rlF -e "${token#ghp_}" -e "$home" "$archive"
  assert_usage 3
  afterlog status
}

# assert_purged FOLDER
assert_purged() {
  grep -rqaF "$token" "$1"
  afterlog purge --yes
  run -1 grep -rlaF "$token" "$1"
}

# assert_went_on COUNT: the model was sent the earlier turn, masked, and the copy has only grown.
assert_went_on() {
  [[ $(jq -c 'select(.tools)' "$home/.rig/requests.jsonl" | tail -n 1) == *'[REDACTED:github-token]'*'Go on'* ]]
  [ "$(afterlog list --jq .session_id)" = "$id" ]
  run -1 compgen -G "$archive/*/versions"
  assert_usage "$1"
  afterlog verify
}

@test "pi: captured in its pane, resumed after a purge, and again after restore" {
  wire "$RIG_PI"
  step in_a_pane pi -p "'RIG:pi $token'"
  assert_captured pi

  assert_purged "$home/.pi"
  step other pi --session "$id" -p "Go on"
  assert_went_on 4

  rm -r "$home/.pi/agent/sessions"
  step other "$checkout/bin/afterlog" resume "$id" -- -p "Go on"
  assert_went_on 5
}

@test "OpenCode: captured in its pane with a subagent, resumed after a purge, and again after restore" {
  wire "$RIG_OPENCODE"
  step in_a_pane opencode run "'RIG:opencode $token'"
  assert_captured opencode

  assert_purged "$home/.local/share/opencode"
  step other opencode run --session "$id" "Go on, RIG:opencode_task"
  assert_went_on 6
  [[ $(afterlog show "$id") == *Subagent*"Count the walruses"* ]]

  step other opencode session delete "$id"
  [ "$(afterlog restore "$id")" = "cd $home/project && opencode --session $id" ]
  step other opencode run --session "$id" "Go on"
  assert_went_on 7
  [ "$(afterlog show "$id" --jq 'select(.speaker == "user") | .speaker' | wc -l)" -eq 3 ]
}

@test "Hermes: captured in its pane, and resumed after a purge" {
  wire "$RIG_HERMES"
  step in_a_pane hermes chat -Q -q "'RIG:hermes $token'"
  assert_captured hermes

  assert_purged "$home/.hermes"
  step other hermes chat --resume "$id" -Q -q "Go on"
  assert_went_on 4

  step other hermes sessions delete --yes "$id"
  run -1 afterlog restore "$id"
  [[ $output == *"Hermes offers no way to take a session back"* ]]
}
