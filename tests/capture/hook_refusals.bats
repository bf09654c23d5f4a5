#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031,SC2154  # each test is a subshell, and run sets $stderr
# Bad input costs the agent nothing, leaves the archive empty, and has its reason told.

load ../helper

send() {
  printf '%s' "$1" >"$T/payload"
  quietly within_reason "$HOOK" --wait <"$T/payload"
}

# refuses REASON [JQ-FILTER]
refuses() {
  for event in Stop SessionEnd; do
    rm -f "$LOG"
    fire $event "${2:-.}"
    refused "$1"
  done
}

@test "a malformed payload, which is not quoted" {
  say hello
  for text in "not json $TOKEN" "{\"session_id\":\"$TOKEN" "$(payload)}" $'\xff\xfe{'; do
    rm -f "$LOG"
    send "$text"
    refused "payload"
    lacks "$stderr" "$TOKEN"
    never_written "$TOKEN"
  done
}

@test "an empty payload" {
  for text in "" $' \n'; do
    rm -f "$LOG"
    send "$text"
    refused "the payload is empty"
  done
}

@test "a payload that is not an object" {
  for text in '[]' '"text"' 42 null "[$(payload)]"; do
    rm -f "$LOG"
    send "$text"
    refused "not a JSON object"
  done
}

@test "a payload whose fields have the wrong type" {
  say hello
  refuses "transcript_path is not a path" '.transcript_path = ["a"]'
  refuses "transcript_path is not a path" '.transcript_path = "a\u0000b"'
  refuses "cwd is not a path" '.cwd = 7'
  refuses "no session_id" 'del(.session_id)'
}

@test "a missing transcript" {
  refuses "no such file"
}

@test "a payload with no transcript_path" {
  refuses "no transcript_path" 'del(.transcript_path)'
}

@test "an empty transcript" {
  mkdir -p "${TRANSCRIPT%/*}" && : >"$TRANSCRIPT"
  refuses "the transcript is empty"
}

@test "a symlinked transcript, live or dangling" {
  say hello
  mv "$TRANSCRIPT" "$T/elsewhere"
  ln -s "$T/elsewhere" "$TRANSCRIPT"
  refuses "is a symlink"
  refuses "is a symlink" 'del(.transcript_path)'
  rm "$T/elsewhere"
  refuses "is a symlink"
}

@test "a directory as the transcript" {
  mkdir -p "$TRANSCRIPT"
  refuses "is a directory"
}

@test "a hostile session id" {
  say hello
  # shellcheck disable=SC2016
  for id in '"../escaped"' "\"$T/escaped\"" '"a/b"' '".."' '".fleet"' '"data"' '"DATA"' '"-rf"' '""' '"a\n"' \
    '"a\u0000b"' '"$(touch escaped)"' '"é"' '"a" * 129' 7 null; do
    rm -f "$LOG"
    fire SessionEnd ".session_id = $id"
    refused "session_id is invalid"
  done
  same "$(find "$T" -name 'escaped*')" ""
}

@test "a session id that is a secret names no folder" {
  use_session "$TOKEN"
  say hello
  refuses "looks like a secret"
  lacks "$stderr" "$TOKEN"
  never_written "$TOKEN"
}

@test "a directory whose name is a secret is not remembered" {
  mkdir "$TOKEN" && cd "$TOKEN"
  say hello
  fire
  [ -s "$COPY" ]
  never_written "$TOKEN"
}

@test "outside a repository, under AFTERLOG_REQUIRE_REPO=1" {
  export AFTERLOG_REQUIRE_REPO=1
  say hello
  refuses "not in a git repository"
  new_repository
  fire
  copy_is_current
}

@test "without --wait the reason still reaches the log" {
  mkdir -p "$TRANSCRIPT"
  payload SessionEnd >"$T/payload"
  quietly "$HOOK" <"$T/payload"
  quietly "$HOOK" <<<"[]"
  settle
  has "$(cat "$LOG")" "is a directory"
  has "$(cat "$LOG")" "not a JSON object"
  archive_is_empty
}

@test "a FIFO with no writer as the transcript" {
  mkdir -p "${TRANSCRIPT%/*}" && mkfifo "$TRANSCRIPT"
  refuses "is a FIFO"
}

@test "a device as the transcript" {
  refuses "is a device" '.transcript_path = "/dev/zero"'
}

@test "a FIFO with no writer as pii.json, the repository's or the user's" {
  say hello
  new_repository
  for folder in .afterlog .abcd/config "$CONFIG"; do
    mkdir -p "$folder" && mkfifo "$folder/pii.json"
    refuses "pii.json: is a FIFO"
    rm "$folder/pii.json"
  done
}

@test "a link to a device as pii.json" {
  say hello
  mkdir -p .afterlog "$CONFIG"
  ln -s /dev/zero .afterlog/pii.json
  refuses "pii.json: is a symlink"
  mv .afterlog/pii.json "$CONFIG"
  refuses "pii.json: is a device"
}

@test "a device node as pii.json" {
  say hello
  mkdir .afterlog
  mknod .afterlog/pii.json c 1 5 || skip "only root may make a device node"
  refuses "pii.json: is a device"
}

@test "a stdin that is never closed" {
  say hello
  mkfifo "$T/stdin"
  exec 8<>"$T/stdin"
  quietly within_reason "$HOOK" --wait <"$T/stdin"
  refused "the payload is empty"
  printf '{"session_id":' >&8
  quietly within_reason "$HOOK" --wait <"$T/stdin"
  refused "not valid JSON"
  payload >&8
  quietly within_reason "$HOOK" --wait <"$T/stdin"
  copy_is_current
}

@test "a transcript at the cap is stored, and one byte over it is refused whole" {
  say_many 3
  export AFTERLOG_MAX_BYTES=$(($(size_of "$TRANSCRIPT") - 1))
  refuses "too large"
  AFTERLOG_MAX_BYTES=$((AFTERLOG_MAX_BYTES + 1))
  fire
  copy_is_current
}

@test "the cap is 64 MiB unless it is set" {
  say hello
  dd if=/dev/null of="$TRANSCRIPT" bs=1 seek=$((64 * 1024 * 1024 + 1)) 2>/dev/null
  refuses "over the limit of 67108864 bytes"
}

@test "the cap counts new bytes; a turn over it leaves the copy as it was, for a sweep to catch up" {
  say_many 2
  AFTERLOG_MAX_BYTES=$(size_of "$TRANSCRIPT")
  export AFTERLOG_MAX_BYTES
  fire
  say_many 2
  fire
  copy_is_current
  cp "$COPY" "$T/before"
  say_many 2
  echo >>"$TRANSCRIPT"
  fire
  gave_reason "too large"
  cmp "$COPY" "$T/before"
  run -0 afterlog sweep --all
  copy_is_current
}

@test "a transcript that grows one byte over the cap during the read is refused whole" {
  say_many 4000 # more than the pipes hold, so the reader is still at work when the gate closes
  AFTERLOG_MAX_BYTES=$(size_of "$TRANSCRIPT")
  export AFTERLOG_MAX_BYTES
  payload >"$T/payload"
  hold_after 3
  start_group "$HOOK" --wait
  eventually is_held
  echo >>"$TRANSCRIPT"
  release
  wait "$GROUP"
  stderr=$(cat "$T/stderr")
  refused "too large"
}
