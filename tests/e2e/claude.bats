#!/usr/bin/env bats
# The real Claude Code, with this checkout as its plugin and no afterlog setting.

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

@test "the plugin and its marketplace are valid" {
  rig claude plugin validate "$checkout/.claude-plugin/plugin.json"
  rig claude plugin validate "$checkout"
}

@test "a whole session is archived, redacted, with its subagent and its huge output" {
  step session "RIG:full and use $token" --session-id "$ID"

  assert_records "$ID"
  assert_complete
  assert_redacted

  subagents=("$source"/subagents/agent-*.jsonl)
  agent=$(basename "${subagents[0]}" .jsonl)
  grep -qF "$token" "${subagents[0]}"
  assert_copy "${subagents[0]}" "$record/agents/${agent#agent-}.transcript.jsonl"
  jq -e '.agentType == "general-purpose"' "$record/agents/${agent#agent-}.meta.json"

  results=("$source"/tool-results/*)
  grep -qF "$token" "${results[0]}"
  [ "$(wc -l <"$record/tool-results/${results[0]##*/}")" -eq "$(wc -l <"${results[0]}")" ]
}

@test "a resumed session stays one record" {
  step session "RIG:full and use $token" --session-id "$ID"
  cp "$record/_transcript_final.jsonl" "$BATS_TEST_TMPDIR/before"

  step session "RIG:short again with $token" --resume "$ID"

  assert_records "$ID"
  assert_complete
  assert_redacted
  size=$(wc -c <"$BATS_TEST_TMPDIR/before")
  [ "$(wc -c <"$record/_transcript_final.jsonl")" -gt "$size" ]
  cmp -n "$size" "$BATS_TEST_TMPDIR/before" "$record/_transcript_final.jsonl"
}

@test "a session killed in mid-tool is completed by the next one's start" {
  step killed_session "$ID"
  run ! grep -qs last-tool "$record/_transcript_final.jsonl"

  step session "Hello" --session-id "$NEXT_ID"

  assert_records "$ID" "$NEXT_ID"
  assert_complete
  assert_redacted
}
