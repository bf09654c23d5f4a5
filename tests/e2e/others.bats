#!/usr/bin/env bats
# The real Codex and Gemini CLI, wired by afterlog install.

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

# Each reply of the mock's is 100 fresh tokens and 1,000 cached ones in, and 50 out with its reasoning.
assert_usage() {
  local count
  count=$(wc -l <"$home/.rig/requests.jsonl")
  [ "$count" -eq "$1" ]
  [ "$(afterlog usage --by total --jq '[.input_tokens, .output_tokens, .cache_read_input_tokens]')" = \
    "[$((count * 100)),$((count * 50)),$((count * 1000))]" ]
}

# assert_captured AGENT SOURCE
assert_captured() {
  local id
  id=$(newest)
  record=$archive/$id
  [ "$(afterlog list --jq '[.agent, .cwd, .title]')" = "[\"$1\",\"~/project\",\"Use [REDACTED:github-token]\"]" ]
  diff <(jq -c '[.type, .id, .ordinal]' "$2") <(jq -c '[.type, .id, .ordinal]' "$record/_transcript_final.jsonl")
  grep -qF "$token" "$2"
  run -1 grep -rlF -e "${token#ghp_}" -e "$home" "$archive"
  [ "$(afterlog show "$id" --jq 'select(.speaker != "notice") | .speaker' | xargs)" = \
    "user thinking call result thinking assistant user thinking call result thinking assistant" ]
  [ "$(afterlog grep -F 'cat ~/token' --jq .speaker | xargs)" = "call call" ]
  [ "$(jq -r "select(.agent == \"$1\" and .pid) | .event" "$record/_terminal_binding.jsonl" | xargs)" = \
    "session.start session.end session.start session.end" ]
  [ "$(wc -l <"$record/_claude_PostToolUse.jsonl")" -eq 2 ]
  [ ! -e "$record/versions" ]
  assert_usage 4
  afterlog verify
  afterlog status
}

@test "Codex: captured once trusted, and a fork is restored with its parent and resumed" {
  wire "$RIG_CODEX"
  grep -q 'until you trust them' "$BATS_TEST_TMPDIR/installed"
  run -0 afterlog status
  [[ $output == *'until you trust them'* ]]
  step trust_codex_hooks

  step other codex exec "Use $token"
  parent=$(newest)
  step other codex exec resume "$parent" Again
  assert_captured codex "$home"/.codex/sessions/*/*/*/*"$parent".jsonl

  step other codex exec fork "$parent" Forked
  fork=$(newest)
  [ "$fork" != "$parent" ]
  rm -r "$home/.codex/sessions"
  [ "$(afterlog restore "$fork")" = "cd $home/project && codex resume $fork" ]
  step other codex exec resume "$fork" "Go on"

  for said in 'Use [REDACTED:' Again Forked 'Go on' gAAAABq7; do
    [[ $(last_request) == *"$said"* ]]
  done
  assert_usage 8
  run -1 compgen -G "$archive/*/versions"
  afterlog verify
}

@test "Codex: a session that it has archived or deleted is kept, and resumes after restore" {
  wire "$RIG_CODEX"
  step other codex exec "Use $token"
  id=$(find "$home/.codex/sessions" -type f | grep -oE '.{36}\.jsonl' | cut -c1-36)
  step other codex archive "$id"
  afterlog sweep --all
  step other codex delete --force "$id"

  afterlog restore "$id"
  step other codex exec resume "$id" "Go on"

  [[ $(last_request) == *'Use [REDACTED:'* ]]
  afterlog sweep
  assert_usage 4
}

@test "Codex: with its databases left in place, an archived session is restored in another time zone, forked and resumed" {
  wire "$RIG_CODEX"
  step other env TZ=Asia/Tokyo codex exec "Use $token"
  afterlog sweep --all
  id=$(newest)
  step other codex archive "$id"
  rm -r "$home/.codex/archived_sessions"

  afterlog restore "$id"

  step other codex exec fork "$id" Forked
  [[ $(last_request) == *'Use [REDACTED:'*Forked* ]]
  step other codex exec resume "$id" "Go on"
  [[ $(last_request) == *'Use [REDACTED:'*'Go on'* ]]
  step other codex archive "$id"
  step other codex unarchive "$id"
}

@test "Codex: a fork that it still has resumes once its parent is restored" {
  wire "$RIG_CODEX"
  step other codex exec "Use $token"
  afterlog sweep --all
  parent=$(newest)
  step other codex exec fork "$parent" Forked
  afterlog sweep --all
  fork=$(afterlog list --jq .session_id | grep -v "$parent")
  rm "$home"/.codex/sessions/*/*/*/*"$parent".jsonl

  afterlog restore "$parent"
  step other codex exec resume "$fork" "Go on"

  [[ $(last_request) == *'Use [REDACTED:'*Forked*'Go on'* ]]
}

@test "Codex: a subagent is captured, is read with its session, and what it inherits counts once" {
  wire "$RIG_CODEX"
  step trust_codex_hooks
  step other codex exec Hello
  step other codex exec resume --last RIG:delegate

  [ "$(afterlog list --jq .agent | xargs)" = codex ]
  [ "$(afterlog show last --jq 'select(.speaker == "user") | .text' | xargs)" = "Hello RIG:delegate" ]
  [ "$(afterlog show last --jq 'select(.subagent) | .speaker' | xargs)" = \
    "notice thinking call result thinking assistant" ]
  for source in "$home"/.codex/sessions/*/*/*/*; do
    diff <(jq .ordinal "$source") <(jq .ordinal "$archive/${source: -42:36}/_transcript_final.jsonl")
  done
  run -1 compgen -G "$archive/*/versions"
  assert_usage 7
}

@test "Codex: a session is bound to its own pane, not to the one that started the server" {
  wire "$RIG_CODEX"
  step codex_in_two_panes
  [ "$(jq -c '[.agent, .tmux.window, .team, .state]' "$home/panes")" = '["codex",1,"second","running"]' ]
}

@test "Codex: after an earlier prompt is edited it is still one session, and resumes on that branch" {
  wire "$RIG_CODEX"
  step codex_edits_a_prompt
  id=$(afterlog list --jq .session_id)
  [ "$(afterlog show "$id" --jq 'select(.speaker == "user") | .text' | xargs)" = "Kept Abandoned Instead" ]

  rm -r "$home/.codex/sessions"
  afterlog restore "$id"
  step other codex exec resume "$id" "Go on"

  [ "$(last_request | grep -oE '"(Kept|Abandoned|Instead|Go on)"' | xargs)" = "Kept Instead Go on" ]
  [ "$(afterlog show "$id" --jq 'select(.speaker == "user") | .text' | xargs)" = "Kept Abandoned Instead Go on" ]
  [ ! -e "$archive/$id/versions" ]
  step other codex exec fork "$id" Forked
  [ "$(last_request | grep -oE '"(Kept|Abandoned|Instead|Go on|Forked)"' | xargs)" = "Kept Instead Go on Forked" ]
}

@test "Gemini CLI: no part of a key survives in the screen that it keeps of a command" {
  wire "$RIG_GEMINI"
  made=$(python3 "$checkout/tests/fakes.py" 'sk-ant-api03-{alnum:93}AA')
  body=$(head -c 480 /dev/urandom | base64 -w 64)
  output=$(printf '%s\n-----BEGIN %s KEY-----\n%s\n' "$made" PRIVATE "$body")
  rig bash "$BATS_TEST_DIRNAME/steps.bash" gemini_in_a_pane "$output"

  grep -qF '"bold":' "$archive"/*/_transcript_final.jsonl
  run -1 grep -rlFf <(printf '%s\n' "${made:13:80}" "$body" | fold -w 16) "$archive"
  [ "$(jq -r .event "$archive/data/terminal_bindings.jsonl" | xargs)" = "session.start session.end" ]
}

@test "Gemini CLI: captured through a resume, and restored at another path" {
  wire "$RIG_GEMINI"
  step other gemini -p "Use $token"
  id=$(newest)
  step other gemini --resume "$id" -p Again
  assert_captured gemini "$(grep -lF "$token" "$home"/.gemini/tmp/project/chats/*)"

  rm -r "$home"/.gemini/{tmp,history,projects.json}
  mkdir "$home/moved"
  [ "$(afterlog restore "$id" --cwd "$home/moved")" = "cd $home/moved && gemini --resume $id" ]
  rig env -C "$home/moved" bash "$BATS_TEST_DIRNAME/steps.bash" other "$token" gemini --resume "$id" -p "Go on"

  for said in 'Use [REDACTED:' Again 'Go on'; do
    [[ $(last_request) == *"$said"* ]]
  done
  assert_records "$id"
  assert_usage 6
  [ ! -e "$record/versions" ]
  afterlog verify
}
