#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # inner shells expand; each test is a subshell; run sets $stderr
# afterlog capture, list and show.

load ../helper

# archived ID [TIMESTAMP]
archived() {
  use_session "$1"
  say "work on $1" "${2:-}"
  fire
}

@test "capture takes a file, and names the session after it" {
  say "my key is $TOKEN"
  run -0 afterlog capture "$TRANSCRIPT"
  has "$output" "$SESSION: stored"
  has "$output" "1 redaction"
  copy_is_current
  run -0 afterlog capture "$TRANSCRIPT"
  same "$output" "$SESSION: already up to date"
}

@test "capture takes a relative path under another id" {
  record "my key is $TOKEN" >"-my notes é.txt"
  run -2 afterlog capture -- "-my notes é.txt"
  has "$output" "--session"
  run -0 afterlog capture --session notes -- "-my notes é.txt"
  same "$(afterlog show notes --raw)" "$(record "my key is [REDACTED:github-token]")"
}

@test "capture takes stdin, which needs an id, and a session can grow that way" {
  say "my key is $TOKEN"
  run -2 afterlog capture - <"$TRANSCRIPT"
  has "$output" "--session"
  run -2 afterlog capture - --session ../up <"$TRANSCRIPT"
  archive_is_empty
  afterlog capture - --session "$SESSION" <"$TRANSCRIPT"
  say more
  afterlog capture - --session "$SESSION" <"$TRANSCRIPT"
  copy_is_current
  [ ! -e "${COPY%/*}/versions" ]
}

# shellcheck disable=SC2094
@test "capture has the same cap for a file and for stdin" {
  say_many 3
  size=$(size_of "$TRANSCRIPT")
  for operand in "$TRANSCRIPT" -; do
    rm -rf "$AFTERLOG_ROOT"
    AFTERLOG_MAX_BYTES=$((size - 1)) run -1 afterlog capture "$operand" --session "$SESSION" <"$TRANSCRIPT"
    has "$output" "over the limit of $((size - 1)) bytes"
    run -1 afterlog capture "$operand" --session "$SESSION" --max-bytes $((size - 1)) <"$TRANSCRIPT"
    archive_is_empty
    AFTERLOG_MAX_BYTES=$size run -0 afterlog capture "$operand" --session "$SESSION" <"$TRANSCRIPT"
    copy_is_current
  done
}

@test "capture takes a cap that is no number as misuse" {
  say hello
  run -2 afterlog capture "$TRANSCRIPT" --max-bytes lots
  has "$output" "--max-bytes"
  archive_is_empty
}

@test "capture refuses what the hook refuses" {
  record hello >file
  ln -s file link
  mkfifo fifo
  mkdir folder
  : >empty
  for case in link:symlink fifo:FIFO folder:directory "empty:is empty" "gone:no such file" "-:is empty"; do
    run -1 --separate-stderr within_reason afterlog capture "${case%:*}" --session one </dev/null
    same "$output" ""
    has "$stderr" "${case#*:}"
    archive_is_empty
  done
}

@test "list of an empty archive says so on stderr" {
  run -0 --separate-stderr afterlog list
  same "$output" ""
  has "$stderr" "no sessions"
  run -0 afterlog list --json
  same "$output" ""
}

@test "list is newest first, whatever the order of capture" {
  archived a 2026-02-01T00:00:00.000Z
  archived b 2026-03-01T00:00:00.000Z
  archived c 2026-01-01T00:00:00.000Z
  same "$(afterlog list | cut -d ' ' -f 1 | xargs)" "SESSION b a c"
  archived c 2026-04-01T00:00:00.000Z
  same "$(listed | xargs)" "c b a"
}

@test "list --json has the documented fields" {
  new_repository
  say "fix the build" 2026-01-01T00:00:00.000Z
  say "with $TOKEN" 2026-01-02T00:00:00.000Z
  fire
  run -0 afterlog list --json
  same "$(jq -r '[.session_id, .agent, .host, .user, .title, .cwd, .root_commit] | join("|")' <<<"$output")" \
    "$SESSION|claude|$(uname -n | cut -d . -f 1)|alice|fix the build|~/project|$(git rev-parse HEAD)"
  same "$(jq -c '[.started_at, .updated_at, .bytes, .redactions]' <<<"$output")" \
    "[\"2026-01-01T00:00:00.000Z\",\"2026-01-02T00:00:00.000Z\",$(size_of "$COPY"),1]"
}

@test "list --jq runs the records through jq" {
  archived one
  archived two
  run -0 afterlog list --jq 'select(.title == "work on two") | .session_id'
  same "$output" two
  run -2 afterlog list --jq 'select('
  run -1 env PATH=/nonexistent "$TOP/bin/afterlog" list --jq .
  has "$output" "needs the jq program"
}

@test "list --here goes by the root commit, from any clone and subdirectory" {
  archived outside
  run -1 afterlog list --here
  has "$output" "not in a git repository"
  new_repository "$T/ours" && cd "$T/ours" && archived ours
  new_repository "$T/theirs" && cd "$T/theirs" && archived theirs
  git clone -q "$T/ours" "$T/clone"
  commit "$T/clone" later
  mkdir "$T/clone/src" && cd "$T/clone/src"
  same "$(afterlog list --here --jq .session_id)" ours
}

@test "list leaves out a session with no copy yet, and reads a folder with no manifest" {
  fire SessionStart
  [ -d "$AFTERLOG_ROOT/$SESSION" ]
  put "$AFTERLOG_ROOT/foreign/_transcript_final.jsonl" "$(record "made by another hook")"
  same "$(listed)" foreign
  same "$(afterlog show for --raw)" "$(record "made by another hook")"
}

@test "list does not pass a title's escape sequences on" {
  say 'red \u001b[31m alert'
  fire
  run -0 afterlog list
  has "$output" alert
  lacks "$output" $'\e'
}

@test "show --raw prints the copy byte for byte" {
  say "café $TOKEN"
  printf 'not JSON \377\r\n' >>"$TRANSCRIPT"
  fire
  afterlog show "$SESSION" --raw | cmp - "$COPY"
}

@test "any unique prefix names a session, and a whole id wins over longer ones" {
  archived abc
  archived abcdef
  archived abx
  same "$(afterlog show abcd --raw)" "$(record "work on abcdef")"
  same "$(afterlog show abc --raw)" "$(record "work on abc")"
  run -1 afterlog show ab --raw
  has "$output" "abc, abcdef, abx"
  for name in z "" .. ../archive/abc; do
    run -1 afterlog show "$name" --raw
    has "$output" "no session"
  done
}

@test "misuse of afterlog exits 2" {
  run -2 afterlog nonsense
  run -2 afterlog list --nonsense
  run -2 afterlog capture
  run -2 afterlog show
}
