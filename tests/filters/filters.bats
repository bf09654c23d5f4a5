#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # inner shells expand; each test is a subshell; run sets $stderr
# Each filter alone, as a Unix filter.

load ../helper

FILTERS=(payload-parse guarded-read redact store)

@test "--help and --version go to stdout" {
  for filter in "${FILTERS[@]}"; do
    run -0 --separate-stderr "$filter" --help
    has "${lines[0]}" "usage: $filter "
    same "$stderr" ""
    run -0 --separate-stderr "$filter" --version
    same "$output" "$filter (afterlog) $(afterlog --version | cut -d ' ' -f 2)"
  done
}

@test "misuse exits 2, with the filter's name and the reason on stderr" {
  for command in "${FILTERS[@]/%/ --nonsense}" "payload-parse --field" "payload-parse operand" "guarded-read a b" \
    "guarded-read --max-bytes lots a" "guarded-read --session a" "guarded-read --session ../a b" \
    "redact --check=yes" "redact --mask shoes" "store operand"; do
    run -2 --separate-stderr sh -c "$command" </dev/null
    same "$output" ""
    same "${stderr%%: *}" "${command%% *}"
    has "$stderr" "--help"
  done
}

@test "a refusal exits 1, with the filter's name and the reason on stderr" {
  for command in payload-parse "guarded-read absent" "redact absent" store; do
    run -1 --separate-stderr sh -c "$command" <<<"plain text"
    same "$output" ""
    same "${stderr%%: *}" "${command%% *}"
    same "${#stderr_lines[@]}" 1
  done
  run -1 --separate-stderr guarded-read <<<"not a job"
  has "$stderr" "guarded-read: job 1"
}

@test "a closed pipe is quiet" {
  say "my key is $TOKEN"
  payload >"$T/payload"
  payload-parse <"$T/payload" >"$T/job"
  guarded-read <"$T/job" >"$T/stream"
  redact <"$T/stream" >"$T/sealed"
  mkfifo "$T/pipe"
  # shellcheck disable=SC2094
  exec 7<>"$T/pipe" 8>"$T/pipe" 7<&-
  for command in "payload-parse <payload" "guarded-read <job" "guarded-read job" "redact <stream" "redact job" \
    "redact --list-rules" "store --report <sealed" "afterlog list" "afterlog list --json" "afterlog list --jq ." \
    "afterlog show $SESSION --raw" "${FILTERS[@]/%/ --help}"; do
    run -0 sh -c "cd \"\$0\" && $command >&8" "$T"
    same "$output" ""
  done
}

@test "a full stdout is a failure" {
  [ -w /dev/full ] || skip "needs /dev/full"
  payload >"$T/payload"
  for command in payload-parse "guarded-read -" redact; do
    run -1 sh -c "$command >/dev/full" <"$T/payload"
    has "$output" "No space left"
  done
}

@test "payload-parse prints one job, stamped" {
  payload Stop | jq . >"$T/payload"
  run -0 payload-parse <"$T/payload"
  same "${#lines[@]}" 1
  same "$(jq -r '.session, .event, .agent, .transcript' <<<"$output")" "$(printf '%s\n' "$SESSION" Stop claude "$TRANSCRIPT")"
  jq -e '.at | test("^20[0-9-]{8}T[0-9:.]{12}Z$")' <<<"$output"
  same "$(jq -c .payload <<<"$output")" "$(payload Stop)"
}

@test "payload-parse --field prints one field, of a valid payload only" {
  payload Stop '.extra = {a: [1]}' >"$T/payload"
  same "$(payload-parse --field transcript_path <"$T/payload")" "$TRANSCRIPT"
  same "$(payload-parse --field=extra <"$T/payload")" '{"a":[1]}'
  run -1 payload-parse --field absent <"$T/payload"
  same "$output" "payload-parse: the payload has no absent"
  run -1 --separate-stderr payload-parse --field session_id <<<'{"session_id": "../up"}'
  same "$output" ""
  [ ! -e "$LOG" ]
}

@test "payload-parse runs no subprocess" {
  strace -o /dev/null true || skip "needs strace"
  payload >"$T/payload"
  strace -f -e trace=%process -o "$T/trace" payload-parse <"$T/payload"
  run -1 grep -E '^[0-9 ]*(clone3?|v?fork)\(' "$T/trace"
}

@test "payload-parse refuses a payload over 64 MiB" {
  # From a file: on a busy machine a pipe would not deliver it in the time that a payload is given.
  head -c 67108865 /dev/zero >large
  run -1 --separate-stderr payload-parse <large
  has "$stderr" "too large"
}

@test "guarded-read is a cat, byte for byte" {
  printf 'a\0b\377\r\n\036no newline' >./-file
  guarded-read -- -file | cmp - ./-file
  guarded-read - <./-file >copy
  cmp copy ./-file
  : >empty
  run -0 guarded-read empty
  same "$output" ""
}

@test "guarded-read refuses whatever is not a regular file" {
  put file hello
  ln -s file link
  mkfifo fifo
  for case in "link: is a symlink" "fifo: is a FIFO" "/dev/zero: is a device" ".: is a directory" "gone: no such file"; do
    run -1 --separate-stderr within_reason guarded-read "${case%%:*}"
    same "$output" ""
    has "$stderr" "guarded-read: $case"
  done
}

@test "guarded-read gives all or nothing, under the same cap for a file and stdin" {
  say_many 1000
  size=$(size_of "$TRANSCRIPT")
  for operand in "$TRANSCRIPT" -; do
    # shellcheck disable=SC2094
    guarded-read --max-bytes "$size" "$operand" <"$TRANSCRIPT" | cmp - "$TRANSCRIPT"
    # shellcheck disable=SC2094
    run -1 --separate-stderr guarded-read --max-bytes $((size - 1)) "$operand" <"$TRANSCRIPT"
    same "$output" ""
    has "$stderr" "too large"
  done
  AFTERLOG_MAX_BYTES=1K run -1 guarded-read "$TRANSCRIPT"
  AFTERLOG_MAX_BYTES=1K guarded-read --max-bytes 2M "$TRANSCRIPT" | cmp - "$TRANSCRIPT"
}

@test "the filters run through links to them, from any directory" {
  ln -s "$TOP/bin/redact" "$T/scrub"
  same "$("$T/scrub" <<<"$TOKEN")" "[REDACTED:github-token]"
  cd "$TOP/bin"
  same "$(sh redact <<<"$TOKEN")" "[REDACTED:github-token]"
}

@test "no working directory, PYTHON variable or PATH changes the code that runs" {
  new_repository
  mkdir afterlog
  for module in afterlog/__init__ sitecustomize usercustomize re2 hashlib json select dotenv click; do
    put "$module.py" "open('$T/ran', 'w')" "raise SystemExit(9)"
  done
  for program in python python3 git readlink sh; do
    put $program '#!/bin/sh' ": >'$T/ran'"
    chmod +x $program
  done
  put "$CONFIG/config.env" AFTERLOG_LEDGERS=1
  put .env "AFTERLOG_FILTER=touch $T/ran" "AFTERLOG_ROOT=$T/ran"
  say "my key is $TOKEN"
  payload >"$T/payload"
  hostile=(env "PATH=.::$PATH" "PYTHONPATH=$PWD" "PYTHONHOME=$PWD" "PYTHONSTARTUP=$PWD/json.py" "PYTHONUSERBASE=$PWD"
    PYTHONINSPECT=1 PYTHONVERBOSE=1 PYTHONIOENCODING=utf-16 "PYTHONPYCACHEPREFIX=$T/ran" "PYTHONEXECUTABLE=$PWD/python"
    "__PYVENV_LAUNCHER__=$PWD/python" "top=$PWD" "bin=$PWD" "python=$PWD/python")
  quietly "${hostile[@]}" "$HOOK" --wait <"$T/payload"
  same "$stderr" ""
  copy_is_current
  run -0 "${hostile[@]}" afterlog list
  has "$output" "$SESSION"
  [ ! -e "$T/ran" ]
}
