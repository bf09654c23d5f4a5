#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # inner shells expand; each test is a subshell; run sets $stderr
# Without --wait the hook leaves its work behind and returns.
# The pipeline is held at a gate, so "at once" means "before any of the work", and no clock is needed.

load ../helper

setup() {
  isolate
  say "my key is $TOKEN"
  payload SessionEnd >"$T/payload"
}

@test "the hook returns before a large transcript is read" {
  say_many 20000
  hold_after 0
  quietly within_reason "$HOOK" <"$T/payload"
  eventually is_held
  archive_is_empty
  release
  eventually copy_is_current
}

@test "nothing that the agent waits for touches the transcript" {
  strace -o /dev/null true || skip "needs strace"
  strace -ff -e trace=%file,setsid,%process -o "$T/trace" "$HOOK" <"$T/payload" 3>&-
  copy_is_current
  # Follows the forks from the hook's own process, and stops at the one that starts a new session.
  waited=$(grep -l "^execve(\"$HOOK\"" "$T"/trace.*)
  count=0
  while [ -n "$waited" ]; do
    children=""
    for trace in $waited; do
      if grep -q '^setsid' "$trace"; then continue; fi
      run -1 grep -F "$SESSION.jsonl" "$trace"
      children+=$(sed -En "s|^(clone3?\|v?fork)\(.* = ([0-9]+)$| $T/trace.\2|p" "$trace")
      count=$((count + 1))
    done
    waited=$children
  done
  [ "$count" -ge 3 ]
}

@test "stdout, stderr and other descriptors reach end-of-file while the worker waits" {
  hold_after 0
  run -0 within_reason bash -c '"$0" 2>&1 3>&1 9>&1 200>&1 | cat >"$1"' "$HOOK" "$T/said" <"$T/payload" 3>&-
  [ ! -s "$T/said" ]
  eventually is_held
  archive_is_empty
  release
  eventually copy_is_current
}

@test "the work survives a kill of the hook's process group" {
  hold_after 0
  # The shell stays, as the agent's would, so that there is a group to kill.
  start_group sh -c '"$0"; : >"$1"; sleep 120' "$HOOK" "$T/returned"
  eventually test -e "$T/returned"
  eventually is_held
  kill -KILL -- "-$GROUP"
  wait "$GROUP" || same $? 137
  archive_is_empty
  release
  eventually copy_is_current
}

@test "a hook that is told to stop exits 0" {
  hold_after 0
  start_group "$HOOK" --wait
  eventually is_held
  kill -TERM -- "-$GROUP"
  wait "$GROUP"
  [ ! -s "$T/stdout" ]
  archive_is_empty
}

@test "with no setsid or flock on PATH, many hooks at once detach and double no line" {
  mkdir "$T/few"
  for program in sh cat ps tr mv sleep; do ln -s "$(command -v $program)" "$T/few"; done
  payload Stop >"$T/payload"
  hold_after 2 # past the begin line: each of the first pipelines has read the same cursor
  for turn in 1 2 3 4 5 6 7 8; do
    say "turn $turn"
    quietly within_reason env PATH="$T/few" "$HOOK" <"$T/payload"
  done
  eventually is_held
  archive_is_empty
  settle
  copy_is_current
  same "$(jq -r .hook_event_name "${COPY%/*}/_claude_Stop.jsonl" | grep -c Stop)" 8
  [ ! -e "${COPY%/*}/versions" ]
  run -0 afterlog verify
}

@test "an empty PATH" {
  quietly env PATH= "$HOOK" <"$T/payload"
  eventually copy_is_current
}
