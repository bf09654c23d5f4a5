#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031,SC2154  # each test is a subshell, and run sets $stderr
# The hook keeps one redacted record for each session.

load ../helper

@test "the hook makes one redacted record, and list shows it" {
  say "my key is $TOKEN"
  fire SessionEnd
  same "$stderr" ""
  copy_is_current
  same "$(ls "$AFTERLOG_ROOT")" "$SESSION"$'\ndata'
  run -0 afterlog list
  has "${lines[1]}" "$SESSION"
  same "${#lines[@]}" 2
  never_written "$TOKEN"
}

@test "each command in hooks.json works as the agent runs it, from a path with spaces and accents" {
  export CLAUDE_PLUGIN_ROOT="$T/plug ins é"
  TOP=$CLAUDE_PLUGIN_ROOT
  copy_checkout "$TOP"
  ln -s "$CHECKOUT/.venv" "$TOP/.venv"
  for event in Stop StopFailure SubagentStop PreCompact SessionEnd; do
    say "before $event: $TOKEN"
    payload "$event" >"$T/payload"
    quietly sh -c "$(jq -er ".hooks.${event}[0].hooks[0].command" "$TOP/hooks/hooks.json")" <"$T/payload"
    eventually copy_is_current
  done
}

@test "the hook and the command work through links to their folders" {
  ln -s "$CHECKOUT/hooks" "$T/my-hooks"
  ln -s "$CHECKOUT/bin" "$T/my-bin"
  say one
  HOOK=$T/my-hooks/capture fire
  copy_is_current
  say two
  "$T/my-bin/afterlog" capture "$TRANSCRIPT"
  copy_is_current
}

@test "a HOME with nothing in it, and no setting at all" {
  [ ! -d /src/_sessiondata ] || skip "this machine has a shared archive, which would be the default"
  mkdir "$T/bare"
  say "my key is $TOKEN"
  payload SessionEnd >"$T/payload"
  quietly env -i HOME="$T/bare" "$HOOK" --wait <"$T/payload"
  same "$stderr" ""
  COPY=$T/bare/.local/share/afterlog/$SESSION/_transcript_final.jsonl copy_is_current
  run -0 env -i HOME="$T/bare" "$TOP/bin/afterlog" list
  has "$output" "$SESSION"
}

@test "spaces and accents in the home, the project and the root, in any locale" {
  live_in "$T/Zoë O'Néill" "$T/mes archives é"
  mkdir "café crème" && cd "café crème"
  new_repository
  for locale in C.UTF-8 C; do
    use_session "in-$locale"
    say "$TOKEN in $PWD/a.txt"
    LC_ALL=$locale fire SessionEnd
    same "$stderr" ""
    same "$(jq -r .message.content "$COPY")" "[REDACTED:github-token] in ~/project/café crème/a.txt"
  done
  # shellcheck disable=SC2088
  same "$(listed cwd | sort -u)" "~/project/café crème"
  same "$(listed root_commit | sort -u)" "$(git rev-parse HEAD)"
}

@test "a real session is kept whole, with its subagent and tool results, in private files" {
  sample=$CHECKOUT/tests/samples/basic
  cp -R "$sample/home/.claude" "$HOME"
  use_session "$(head -n 1 "$sample/payloads.jsonl" | jq -r .session_id)"
  TRANSCRIPT=$HOME/.claude/projects/-home-alice-project/$SESSION.jsonl
  umask 000
  fire SessionEnd
  same "$(jq -c .uuid "$COPY")" "$(jq -c .uuid "$TRANSCRIPT")"
  same "$(jq -c .uuid "${COPY%/*}"/agents/*.transcript.jsonl)" "$(jq -c .uuid "${TRANSCRIPT%.jsonl}"/subagents/*.jsonl)"
  cmp "${COPY%/*}"/tool-results/*.txt "${TRANSCRIPT%.jsonl}"/tool-results/*.txt
  # The state folder notes the work tree, which is not on this machine, in case it comes back.
  same "$(grep -rlaF /home/alice "$AFTERLOG_ROOT")" ""
  lacks "$(find "$AFTERLOG_ROOT")" alice
  same "$(find "$AFTERLOG_ROOT" \( -type d ! -perm 700 \) -o \( -type f ! -perm 600 \))" ""
}

@test "a session that grew over many turns is one record" {
  for turn in 1 2 3 4 5 6; do
    say "turn $turn: $TOKEN"
    fire Stop
    copy_is_current
  done
  fire SessionEnd
  copy_is_current
  same "$(listed)" "$SESSION"
  same "$(listed redactions)" 6
  [ ! -e "${COPY%/*}/versions" ]
}

@test "the same transcript offered twice is one record, unchanged" {
  say "my key is $TOKEN"
  fire SessionEnd
  touch -t 200101010000 "$COPY" "$T/then"
  fire SessionEnd
  cp "$TRANSCRIPT" "$T/again" && mv "$T/again" "$TRANSCRIPT"
  fire SessionEnd
  same "$(find "$COPY" -newer "$T/then")" ""
  copy_is_current
  same "$(listed)" "$SESSION"
  same "$(listed redactions)" 1
  [ ! -e "${COPY%/*}/versions" ]
}

@test "the same bytes under two ids are two records" {
  for id in one two; do
    use_session $id
    say "my key is $TOKEN"
    fire
    copy_is_current
  done
  same "$(listed | sort | xargs)" "one two"
}

@test "a path in a worktree's folder that does not exist: the transcript is found by its id" {
  say hello
  fire Stop '.transcript_path |= sub("/-project/"; "/-project--worktrees-gone/") | .cwd += "/worktrees/gone"'
  copy_is_current
}

@test "an empty or absent path: the transcript is found by its id" {
  say one
  fire Stop '.transcript_path = ""'
  copy_is_current
  say two
  fire Stop 'del(.transcript_path)'
  copy_is_current
}

@test "a path to an old file while its namesake in another folder grows" {
  say one
  fire
  old=$TRANSCRIPT
  TRANSCRIPT=$HOME/.claude/projects/-moved/$SESSION.jsonl
  say one
  say two
  touch -t 200101010000 "$old"
  TRANSCRIPT=$old fire
  copy_is_current
  same "$(listed)" "$SESSION"
}

@test "a path to an old session while a new one grows beside it: the sweep finds that" {
  say old
  fire
  use_session sibling
  say "new: $TOKEN"
  run -0 afterlog sweep --all
  copy_is_current
}
