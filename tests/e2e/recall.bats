#!/usr/bin/env bats
# The skill that afterlog install offers, and afterlog resume, with the real clients.

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

@test "Claude Code loads the skill and finds an earlier session, which resume brings back" {
  afterlog install --yes
  ln -s "$checkout/bin/afterlog" "$home/.rig/bin/afterlog"
  step wired_session "Tune the walrus" --session-id "$ID"
  [[ $(last_request) == *'afterlog-recall: Recall earlier'* && $(last_request) != *'Read only what you need'* ]]

  step wired_session RIG:recall --allowedTools Skill
  [[ $(last_request) == *'Read only what you need'*"${ID:0:8}"*'#'*'user: Tune the walrus'* ]]

  rm "$source.jsonl"
  rig sh -c "cd / && afterlog resume $ID -- -p 'Go on' </dev/null"
  [[ $(last_request) == *'Tune the walrus'*'Go on'* ]]
}

# assert_offered PROGRAM ARG...: the client tells the model of the skill.
assert_offered() {
  export RIG_OTHER=$1
  rig python3 "$checkout/tests/rig/seed_others.py" "${1##*/}"
  afterlog install --yes --agent "${1##*/}"
  step other "${1##*/}" "${@:2}"
  [[ $(last_request) == *afterlog-recall/SKILL.md* ]]
}

@test "Codex loads the skill" {
  assert_offered "$RIG_CODEX" exec Hello
}

@test "Gemini CLI loads the skill" {
  assert_offered "$RIG_GEMINI" -p Hello
}
