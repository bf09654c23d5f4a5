#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # inner shells expand; each test is a subshell; run sets $stderr
# Whatever dies, and whenever, store commits nothing cut and nothing raw.

load ../helper

# The first turn is in the archive, and a second is due.
setup() {
  isolate
  say "first turn: $TOKEN"
  fire
  cp "$COPY" "$T/before"
  say "second turn: $TOKEN"
  say "and its end"
}

recovers() {
  never_written "$TOKEN"
  AFTERLOG_FILTER='' fire
  copy_is_current
  run -0 afterlog verify
}

# kill_stage PROGRAM: in the middle of an item that is larger than the pipes.
kill_stage() {
  say_many 4000
  hold_after 400
  start_group "$HOOK" --wait
  eventually is_held
  eventually pgrep -g "$GROUP" -f "launch.py $1" >"$T/pids"
  xargs kill -KILL <"$T/pids"
  release
  wait "$GROUP"
  settle
  [ ! -s "$T/stdout" ]
}

@test "guarded-read is killed" {
  kill_stage guarded-read
  cmp "$COPY" "$T/before"
  has "$(cat "$LOG")" "$SESSION: refused"
  recovers
}

@test "redact is killed" {
  kill_stage redact
  cmp "$COPY" "$T/before"
  has "$(cat "$LOG")" "$SESSION: refused"
  recovers
}

@test "store is killed" {
  kill_stage store
  cmp "$COPY" "$T/before"
  has "$(cat "$LOG")" "$SESSION: refused"
  recovers
}

@test "the detached worker and all its stages are killed: no stale lock, no half copy" {
  say_many 4000
  hold_after 400
  quietly "$HOOK" <"$T/payload"
  eventually is_held
  kill -KILL -- "-$(cat "$T/held")"
  settle
  cmp "$COPY" "$T/before"
  recovers
}

@test "payload-parse is killed in the middle of its job" {
  rm "$TOP"
  copy_checkout "$TOP"
  ln -s "$CHECKOUT/.venv" "$TOP/.venv"
  payload-parse <"$T/payload" >"$T/job"
  put "$TOP/bin/payload-parse" '#!/bin/sh' "head -c 200 '$T/job'" 'kill -KILL $$'
  fire
  gave_reason "payload-parse ended"
  cmp "$COPY" "$T/before"
  cp "$CHECKOUT/bin/payload-parse" "$TOP/bin"
  recovers
}

# cuts FILE: the offsets before, and in the middle of, each newline and line up to the first item's end.
cuts() {
  LC_ALL=C awk '{ print at + int(length($0) / 2); at += length($0); print at++ } /^.\{"end"/ { exit } { print at }' "$1"
}

@test "guarded-read's output stops at any point" {
  payload-parse <"$T/payload" | guarded-read >"$T/stream"
  for count in $(cuts "$T/stream"); do
    AFTERLOG_FILTER="head -c $count" fire
    cmp "$COPY" "$T/before"
    has "$stderr" "$SESSION"
  done
  recovers
}

@test "redact's output stops at any point" {
  payload-parse <"$T/payload" | guarded-read | redact >"$T/stream"
  for count in $(cuts "$T/stream"); do
    head -c "$count" "$T/stream" >"$T/cut"
    run store <"$T/cut"
    cmp "$COPY" "$T/before"
  done
  recovers
}

@test "store is killed at each step of its commit" {
  strace -o /dev/null true || skip "needs strace"
  cp -Rp "$AFTERLOG_ROOT" "$T/start"
  payload-parse <"$T/payload" | guarded-read | redact >"$T/stream"
  kills=0
  for call in fsync /^rename; do
    for ((step = 1; ; step++)); do
      rm -r "$AFTERLOG_ROOT" && cp -Rp "$T/start" "$AFTERLOG_ROOT"
      run strace -o /dev/null -e "inject=$call:signal=KILL:when=$step" store <"$T/stream"
      [ "$status" != 0 ] || break
      same "$status" 137
      kills=$((kills + 1))
      afterlog show "$SESSION" --raw >"$T/shown"
      cmp -s "$T/shown" "$T/before" || COPY=$T/shown copy_is_current
      recovers
    done
  done
  [ "$kills" -ge 3 ]
}

@test "redact is left out" {
  rm -r "$AFTERLOG_ROOT"
  run -1 sh -c 'payload-parse | guarded-read | store' <"$T/payload"
  has "$output" "not a redacted stream"
  [ ! -e "$AFTERLOG_ROOT" ]
  never_written "$TOKEN"
}

@test "cat stands where the hook's redact should be" {
  rm "$TOP"
  copy_checkout "$TOP"
  ln -s "$CHECKOUT/.venv" "$TOP/.venv"
  put "$TOP/bin/redact" '#!/bin/sh' 'exec cat'
  rm -r "$AFTERLOG_ROOT"
  fire
  has "$stderr" "not a redacted stream"
  archive_is_empty
  never_written "$TOKEN"
}
