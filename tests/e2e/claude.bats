#!/usr/bin/env bats
# The real Claude Code, with this checkout as its plugin and no afterlog setting.

bats_require_minimum_version 1.5.0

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
