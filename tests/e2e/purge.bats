#!/usr/bin/env bats
# A key is pasted into each real client, and purged. The client then resumes.

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

# Names each file with a piece of the key. The user's own and the mock's log are not the agent's.
holders() {
  grep -rlaF -e "${token:4:12}" -e "${token: -12}" "$home" --exclude=token --exclude=notes.txt --exclude=requests.jsonl \
    --exclude-dir=packages
}

# assert_purged NAME...: files with these names held the key, and none does afterwards.
assert_purged() {
  local before
  before=$(holders)
  echo "$before" # shown if the test fails
  for name in "$@"; do
    [[ $before == *"$name"* ]]
  done
  afterlog purge --yes --delete-backups </dev/null
  run -1 holders
  token=harmless # what the mock's commands print from now on
}

# assert_resumed SOURCE ID
assert_resumed() {
  [[ $(tail -n 1 "$home/.rig/requests.jsonl") == *'[REDACTED:'*'Go on'* ]]
  afterlog sweep
  [ "$(wc -l <"$1")" -eq "$(wc -l <"$archive/$2/_transcript_final.jsonl")" ]
  run -1 compgen -G "$archive/*/versions"
  afterlog verify
}

seed() {
  export RIG_OTHER=$1
  rig python3 "$checkout/tests/rig/seed_others.py" "${1##*/}"
}

# A paste with a known format stays out of Claude Code's cache.
use_a_plain_token() { token=$(python3 "$checkout/tests/fakes.py" '{alnum:30}7'); }

@test "Claude Code resumes a purged session, and is sent no thinking that was changed" {
  use_a_plain_token
  step key_pasted_into_claude "$ID"
  assert_purged history.jsonl paste-cache/ file-history/ subagents/ tool-results/ "$ID.jsonl"

  step session "Go on" --resume "$ID"

  assert_resumed "$source.jsonl" "$ID"
  [ "$(tail -n 1 "$home/.rig/requests.jsonl" | jq -r '.messages[].content[]? | .thinking // empty')" = "All finished." ]
}

@test "Codex resumes a purged session's fork, which points into it by byte offset" {
  seed "$RIG_CODEX"
  step key_pasted_into_codex
  parent=$(jq -rs '.[0].session_id' "$home/.codex/history.jsonl")
  step other codex exec fork "$parent" Forked
  rollout=$(find "$home/.codex/sessions" -type f ! -name "*$parent.jsonl")
  assert_purged history.jsonl shell_snapshots/ state_ thread_history_ "$parent.jsonl"

  step other codex exec resume "${rollout: -42:36}" "Go on"
  assert_resumed "$rollout" "${rollout: -42:36}"
  step other codex exec resume "$parent" "Go on"
  assert_resumed "$home"/.codex/sessions/*/*/*/*"$parent.jsonl" "$parent"
}

@test "Gemini CLI resumes a purged session" {
  seed "$RIG_GEMINI"
  step key_pasted_into_gemini
  chat=$(grep -lF "$token" "$home"/.gemini/tmp/project/chats/*)
  id=$(jq -rs '.[0].sessionId' "$chat")
  assert_purged logs.json "$chat"

  step other gemini --resume "$id" -p "Go on"

  assert_resumed "$chat" "$id"
}
