#!/usr/bin/env bats
# The real Claude Code's events, terminal bindings and permission decisions.

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

@test "a session with a subagent writes each event once" {
  step session "RIG:full and use $token" --session-id "$ID"

  for ledger in session_starts user_inputs SubagentStart SubagentStop PostToolUseFailure Stop SessionEnd; do
    [ "$(wc -l <"$record/_claude_$ledger.jsonl")" -eq 1 ]
  done
  calls=$(cat "$source.jsonl" "$source"/subagents/*.jsonl |
    jq -r 'select(.type == "assistant") | .message.content[] | select(.type == "tool_use") | .id' | sort)
  [ "$(wc -l <<<"$calls")" -eq 8 ]
  diff <(echo "$calls") <(jq -r .tool_use_id "$record/_claude_PreToolUse.jsonl" | sort)
  diff <(echo "$calls") <(jq -r .tool_use_id "$record"/_claude_PostToolUse*.jsonl | sort)
  diff <(printf 'session.%s\n' start end) <(jq -r .event "$record/_terminal_binding.jsonl")
  jq -e '.prompt == "RIG:short"' "$record"/agents/*.launch.json
  grep -qx 'description: Scripted task' "$record"/agents/*.output.md
  grep -qx goodbye "$record/proposed/notes.txt.proposed.md"
  assert_redacted
}

@test "start, rename, clear, exit, resume and exit are bound to one pane" {
  step life_in_a_pane "$ID"

  bindings=$archive/data/terminal_bindings.jsonl
  diff - <(jq -r --arg id "$ID" '"\(.event) \(.source) \(.session_id == $id) \(.name.name)"' "$bindings") <<END
session.start startup true first-name
session.rename  true second-name
session.end clear true second-name
session.start clear false second-name
session.end prompt_input_exit false second-name
session.start resume true second-name
session.end prompt_input_exit true second-name
END
  [ "$(jq -c '.tmux | [.session, .window, .pane, .pane_id]' "$bindings" | sort -u)" = '["work",0,0,"%0"]' ]
  [ "$(jq -c .pid "$bindings" | uniq -c | awk '{ printf $1 }')" = 52 ]
  [ "$(afterlog panes --jq '"\(.pane) \(.state) \(.resume)"')" = "work:0.0 ended cd $home/project && claude --resume $ID" ]
}

@test "what the user says at a permission prompt, and an accepted plan, are kept" {
  step permission_prompts "$ID"

  [ "$(jq -c '[.accepted_tool_name, .followup_instruction]' "$record/_claude_AcceptedRedirection.jsonl")" = \
    '["Bash","then run the tests"]' ]
  [ "$(jq -c '[.rejected_tool_input.command, .user_feedback_message]' "$record/_claude_CorrectiveFeedback.jsonl")" = \
    '["touch made-by-tool","use another name"]' ]
  [ "$(wc -l <"$record/_claude_PermissionRequest.jsonl")" -eq 3 ]
  [ "$(grep -l 'Say goodbye' "$record"/plans/* | wc -l)" -eq 2 ]
}

@test "the git guard stops blanket staging, and only when it is on" {
  rig env AFTERLOG_GIT_GUARD=1 bash "$BATS_TEST_DIRNAME/steps.bash" session "$token" RIG:blanket --session-id "$ID"
  grep -q 'Name the paths' "$source.jsonl"
  [ -z "$(rig git diff --cached --name-only)" ]

  step session RIG:blanket
  [ "$(rig git diff --cached --name-only)" = new ]
}
