#!/usr/bin/env bats
# The shield, with each real client.

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

another_key() { python3 "$checkout/tests/fakes.py" 'ghp_{alnum:36}'; }

# shield_other PROGRAM
shield_other() {
  export RIG_OTHER=$1
  rig python3 "$checkout/tests/rig/seed_others.py" "${1##*/}"
  afterlog install --yes --shield --agent "${1##*/}"
}

assert_the_model_got_a_marker() {
  run -1 grep -F "$token" "$home/.rig/requests.jsonl"
  tail -n 1 "$home/.rig/requests.jsonl" | grep -qF '[REDACTED:github-token]'
  [ "$(tail -n 1 "$home/.rig/requests.jsonl" | grep -o 'stands for a real value' | wc -l)" -eq 1 ]
}

@test "Claude Code: a key in a file, a command or a subagent reaches neither the API nor the transcript" {
  in_file=$(another_key) printed=$(another_key) failed=$(another_key)
  rig true
  printf 'debug = 1\nkey = %s\n' "$in_file" >"$home/project/conf"
  echo "$printed" >"$home/printed"
  echo "$failed" >"$home/failed"
  rig env AFTERLOG_SHIELD=1 bash "$BATS_TEST_DIRNAME/steps.bash" session "$token" RIG:shield --session-id "$ID"

  assert_the_model_got_a_marker
  run -1 grep -rlF -e "$in_file" -e "$printed" -e "$token" "$home/.rig/requests.jsonl" "$home/.claude"
  grep -qF '[REDACTED:github-token]' "$source"/subagents/*.jsonl
  grep -qF 'the secret would be lost' "$source.jsonl"
  [ "$(cat "$home/project/conf")" = "debug = 0"$'\n'"key = $in_file" ]
  # The limit that the manual states.
  grep -qF "$failed" "$home/.rig/requests.jsonl"
  [ "$(afterlog secrets --jq .kept_from_model | sort | xargs)" = "false true true true" ]
  afterlog status
}

@test "Codex: a key in a command's output stays from the API, but not from the rollout" {
  shield_other "$RIG_CODEX"
  step trust_codex_hooks
  step other codex exec Hello

  assert_the_model_got_a_marker
  grep -rqF "$token" "$home/.codex/sessions"
  [ "$(afterlog secrets --jq '.shielded_in | length')" = 1 ]
}

@test "Gemini CLI: a key in a command's output reaches neither the API nor the chat" {
  shield_other "$RIG_GEMINI"
  step other gemini -p Hello

  assert_the_model_got_a_marker
  run -1 grep -rlF "$token" "$home/.gemini"
  [ "$(afterlog secrets --jq .kept_from_model)" = true ]
}
