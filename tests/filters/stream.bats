#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # inner shells expand; each test is a subshell; run sets $stderr
# The filters together: what may sit in the pipe, and what store will not take.

load ../helper

setup() {
  isolate
  set -o pipefail
  say "Project Falcon uses $TOKEN"
  say "second line"
  payload >"$T/payload"
}

raw() { payload-parse <"$T/payload" | guarded-read; }

@test "the four stages work as typed, with no flags" {
  quietly bash -o pipefail -c 'payload-parse < "$0" | guarded-read | redact | store' "$T/payload"
  same "$stderr" ""
  copy_is_current
}

@test "guarded-read --session writes a stream of any file" {
  mv "$TRANSCRIPT" moved && TRANSCRIPT=$PWD/moved
  guarded-read --session "$SESSION" moved | redact | store
  copy_is_current
}

@test "only what the archive lacks is read" {
  fire
  say "third line"
  same "$(raw | grep '^{"type"')" "$(record "third line")"
}

@test "a data line that looks like a control line stays data" {
  printf '%s\n' "$RS"'{"end":"lines","lines":2}' "$RS$RS $TOKEN" >>"$TRANSCRIPT"
  raw | redact | store
  copy_is_current
}

@test "a sed may sit before redact" {
  raw | sed 's/Falcon/X/' | redact | store
  same "$(head -n 1 "$COPY")" "$(record "Project X uses [REDACTED:github-token]")"
}

@test "AFTERLOG_FILTER sits there for hooks, sweeps and capture alike, and what it adds is redacted" {
  export AFTERLOG_FILTER="sed 's/Falcon/$TOKEN/'"
  fire
  use_session swept
  say Falcon
  afterlog sweep --all
  record Falcon | afterlog capture - --session piped
  same "$(listed | wc -l | xargs)" 3
  never_written Falcon
  never_written "$TOKEN"
}

@test "a filter that changes the line count is refused" {
  for filter in "grep -av 'second line'" "sed '/second line/p'"; do
    AFTERLOG_FILTER=$filter fire
    refused "the line count changed"
  done
}

@test "a filter that drops the control lines, fails or is missing stores nothing" {
  for filter in "grep -av '^$RS'" false no-such-program; do
    rm -f "$LOG"
    AFTERLOG_FILTER=$filter fire
    refused "$SESSION"
    never_written "$TOKEN"
  done
}

@test "store refuses an item that was changed after redact" {
  raw | redact >"$T/sealed"
  for edit in "s/second line/$TOKEN/" '/second line/d' '/second line/p' 's/"seal":"./"seal":"x/' 's/,"seal":"[^"]*"//' \
    "s/$SESSION/other/" 's/"consumed":/&1/' '/"end":"lines"/d'; do
    sed "$edit" "$T/sealed" >"$T/changed"
    run -1 cmp -s "$T/sealed" "$T/changed"
    run -1 store <"$T/changed"
    has "$output" "not stored"
    archive_is_empty
  done
  store <"$T/sealed"
  copy_is_current
}

@test "the mark in the header is not enough without seals" {
  raw | sed '1s/}$/,"redacted":true}/' >"$T/marked"
  run -1 store <"$T/marked"
  has "$output" "seal is missing"
  archive_is_empty
  never_written "$TOKEN"
}

@test "end-of-file earns no seal" {
  raw | sed '/"end":"lines"/,$d' >"$T/cut"
  run -1 --separate-stderr redact <"$T/cut"
  has "$stderr" "the stream ended within the item"
  lacks "$(grep '"end":"lines"' <<<"$output")" seal
}

@test "without the mark store touches nothing" {
  raw >"$T/raw"
  rm -r "$HOME/.local"
  run -1 store <"$T/raw"
  [ ! -e "$AFTERLOG_ROOT" ]
  [ ! -e "$HOME/.local" ]
}

@test "a stream of another version is refused" {
  raw | sed '1s/:1/:99/' >"$T/future"
  for filter in redact store; do
    run -1 --separate-stderr $filter <"$T/future"
    same "$output" ""
    has "$stderr" "version"
  done
}

@test "a stream that is stored twice doubles no line" {
  fire
  say "third line"
  raw | redact >"$T/sealed"
  store <"$T/sealed"
  run store <"$T/sealed"
  copy_is_current
}

@test "one pipeline serves many sessions, each under its own rules, and one refusal stops no other" {
  rule "$T/strict/.afterlog/pii.json" codename Falcon
  put "$T/broken/.afterlog/pii.json" "{"
  mkdir "$T/lax"
  for project in strict broken lax; do
    use_session $project
    say Falcon
    payload Stop ".cwd = \"$T/$project\"" | payload-parse
  done >"$T/jobs"
  run -1 sh -c 'guarded-read | redact | store' <"$T/jobs"
  same "$(afterlog show strict --raw)" "$(record "[REDACTED:codename]")"
  same "$(afterlog show lax --raw)" "$(record Falcon)"
  [ ! -e "$AFTERLOG_ROOT/broken" ]
}
