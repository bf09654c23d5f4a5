#!/usr/bin/env bats
# What the archive is good for once the real Claude Code has deleted its own files.

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

# replies: how many the mock has given in this home. Each costs 100 tokens in and 50 out.
replies() { wc -l <"$home/.rig/requests.jsonl"; }
total() { afterlog usage --by total --jq "$1"; }

@test "usage equals the mock's totals through a subagent, a resume, a fork and a compaction" {
  step session RIG:full --session-id "$ID"
  step session RIG:short --resume "$ID"
  step session RIG:short --resume "$ID" --fork-session
  step session /compact --resume "$ID"
  rm -r "$home/.claude/projects"

  count=$(replies)
  [ "$count" -ge 14 ]
  [ "$(total '[.input_tokens, .output_tokens, .cache_creation_input_tokens, .cache_read_input_tokens]')" = \
    "[$((count * 100)),$((count * 50)),$((count * 20)),$((count * 1000))]" ]
  [ "$(total '.cost_usd * 10000 | round')" -eq $((count * 17)) ]
  [ "$(afterlog usage --by session --jq "select(.key != \"$ID\") | .input_tokens")" -eq 200 ]
}

@test "what is typed while the agent works is a prompt, once, and a shell escape is none" {
  step talks_while_it_works "$ID"
  [ "$(afterlog show "$ID" --jq 'select(.speaker == "user") | .text' | grep -v '^/' | xargs)" = \
    "RIG:paused leave the walrus alone" ]
  [ "$(afterlog grep 'echo escaped' --jq .speaker)" = notice ]
  [ "$(afterlog list --jq '[.title, .branch]')" = '["A name","main"]' ]
}

@test "a restored session resumes with its history at another path, and capture goes on" {
  step session "RIG:full and use $token" --session-id "$ID"
  rm -r "$home/.claude/projects"
  cp "$record/_transcript_final.jsonl" "$BATS_TEST_TMPDIR/before"
  mkdir "$home/moved"

  [ "$(afterlog restore 1111 --cwd "$home/moved")" = "cd $home/moved && claude --resume $ID" ]
  rig env -C "$home/moved" bash "$BATS_TEST_DIRNAME/steps.bash" session "$token" "Go on" --resume "$ID"

  history=$(tail -n 1 "$home/.rig/requests.jsonl" | jq -c .messages)
  for said in 'RIG:full and use [REDACTED:' 'Running it.' 'All finished.' 'Finished.' 'Go on'; do
    [[ $history == *"$said"* ]]
  done
  [[ $history != *'I am in '* ]] # a thinking block that held the home's path

  assert_records "$ID"
  [ ! -e "$record/versions" ]
  cmp -n "$(wc -c <"$BATS_TEST_TMPDIR/before")" "$BATS_TEST_TMPDIR/before" "$record/_transcript_final.jsonl"
  resumed=$home/.claude/projects/$(slug "$home/moved")/$ID.jsonl
  [ "$(wc -l <"$record/_transcript_final.jsonl")" -eq $(($(wc -l <"$resumed") + 1)) ]
  [ "$(total .input_tokens)" -eq $(($(replies) * 100)) ]
  afterlog verify
}

@test "ccusage and claude-code-log read what restore --all writes" {
  step session "RIG:full and use $token" --session-id "$ID"
  step session RIG:short --resume "$ID" --fork-session
  rm -r "$home/.claude/projects"
  afterlog restore --all --to "$home/all"

  theirs=$(rig env CLAUDE_CONFIG_DIR="$home/all" "$CCUSAGE" claude daily --offline --json)
  [ "$(jq -c '.totals | [.inputTokens, .outputTokens, .cacheCreationTokens, .cacheReadTokens]' <<<"$theirs")" = \
    "$(total '[.input_tokens, .output_tokens, .cache_creation_input_tokens, .cache_read_input_tokens]')" ]

  rig "$LOG_READER" "$home"/all/projects/*/"$ID.jsonl" --output "$home/page.html"
  grep -qF 'Running it.' "$home/page.html"
}
