# Gives each test its own HOME, archive and project, and none of the caller's settings.
# shellcheck shell=bash disable=SC2034,SC2154  # the tests use these variables, and bats sets $status and $stderr

bats_require_minimum_version 1.5.0

CHECKOUT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
PYTHON=$CHECKOUT/.venv/bin/python
SESSION=0a1b2c3d-1111-4222-8333-444455556666
RS=$'\x1e'

setup() { isolate; }
teardown() { settle; }

isolate() {
  local name
  for name in $(compgen -e); do
    case $name in BATS_* | PATH | TMPDIR | TERM) ;; *) unset "$name" ;; esac
  done
  T=$(cd "$BATS_TEST_TMPDIR" && pwd -P)
  # Through this link a detached worker has the test's own folder in its argv: see is_idle.
  TOP=$T/afterlog
  ln -s "$CHECKOUT" "$TOP"
  HOOK=$TOP/hooks/capture
  export PATH=$TOP/bin:$PATH LANG=C.UTF-8 USER=alice XDG_CACHE_HOME=$BATS_SUITE_TMPDIR/cache GIT_CONFIG_NOSYSTEM=1
  export _AFTERLOG_SYSTEM_ROOT=$T/system
  live_in "$T/home" "$T/archive"
  TOKEN=$(fake 'ghp_{alnum:36}')
}

# live_in HOME ROOT
live_in() {
  export HOME=$1 AFTERLOG_ROOT=$2
  PROJECT=$HOME/project
  CONFIG=$HOME/.config/afterlog
  LOG=$HOME/.local/state/afterlog/afterlog.log
  mkdir -p "$PROJECT"
  cd "$PROJECT" || return
  use_session "$SESSION"
}

use_session() {
  SESSION=$1
  TRANSCRIPT=$HOME/.claude/projects/-project/$SESSION.jsonl
  COPY=$AFTERLOG_ROOT/$SESSION/_transcript_final.jsonl
}

fake() { "$PYTHON" -I -S "$CHECKOUT/tests/fakes.py" "$1"; }

# put FILE [LINE...]
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >"$1"
}

# record TEXT [TIMESTAMP]
record() {
  printf '{"type":"user","timestamp":"%s","message":{"role":"user","content":"%s"}}\n' \
    "${2:-2026-01-02T03:04:05.000Z}" "$1"
}

# say TEXT [TIMESTAMP]: the session gains a line.
say() {
  mkdir -p "${TRANSCRIPT%/*}"
  record "$@" >>"$TRANSCRIPT"
}

# say_many COUNT: lines of about a kilobyte, each different.
say_many() {
  mkdir -p "${TRANSCRIPT%/*}"
  awk -v count="$1" 'BEGIN {
    for (i = 0; i < 100; i++) text = text "some words "
    for (i = 1; i <= count; i++) printf "{\"type\":\"user\",\"message\":{\"content\":\"%d %s\"}}\n", i, text
  }' >>"$TRANSCRIPT"
}

# payload [EVENT [JQ-FILTER]]
payload() {
  jq -nc --arg id "$SESSION" --arg path "$TRANSCRIPT" --arg cwd "$PWD" --arg event "${1:-Stop}" \
    "{session_id: \$id, transcript_path: \$path, cwd: \$cwd, hook_event_name: \$event} | ${2:-.}"
}

# quietly COMMAND...: the hook's first promise, checked wherever a test calls it.
quietly() {
  run --separate-stderr "$@"
  same "$status" 0
  same "$output" ""
}

# fire [EVENT [JQ-FILTER]]: leaves the hook's reasons in $stderr.
fire() {
  payload "$@" >"$T/payload"
  quietly within_reason "$HOOK" --wait <"$T/payload"
}

# Turns a hang into a failure. It is no measure of speed.
within_reason() {
  "$PYTHON" -I -S -c 'import os, signal as s, sys
s.signal(s.SIGPIPE, s.SIG_DFL), s.alarm(60), os.execvp(sys.argv[1], sys.argv[1:])' "$@"
}

# start_group COMMAND...: runs it on the payload in a process group of its own, whose id is left in $GROUP.
start_group() {
  "$PYTHON" -I -S -c 'import os, signal as s, sys
s.signal(s.SIGPIPE, s.SIG_DFL), os.setsid(), os.execvp(sys.argv[1], sys.argv[1:])' "$@" \
    <"$T/payload" >"$T/stdout" 2>"$T/stderr" 3>&- &
  GROUP=$!
}

# hold_after LINES: pipelines stop before redact, after that many lines, until release.
hold_after() {
  rm -f "$T/held" "$T/released"
  cat >"$T/gate" <<'END'
count=$2
while [ "$count" -gt 0 ] && IFS= read -r line; do printf '%s\n' "$line"; count=$((count - 1)); done
ps -o pgid= -p $$ | tr -d ' ' >"$1/held.$$" && mv "$1/held.$$" "$1/held"
while [ -d "$1" ] && [ ! -e "$1/released" ]; do sleep 0.05; done
exec cat
END
  export AFTERLOG_FILTER="sh '$T/gate' '$T' $1"
}

is_held() { [ -e "$T/held" ]; }
release() { : >"$T/released"; }

eventually() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "never came true: $*" || return
    sleep 0.05
  done
}

is_idle() {
  local processes
  processes=$(ps -Aww -o args=) || return
  [[ $processes != *"$TOP/"* ]]
}

# Waits for detached work, which must not outlive the test's folder.
settle() {
  release
  eventually is_idle
}

# new_repository [DIRECTORY]: no two have the same root commit.
new_repository() {
  git init -q "${1:-.}"
  commit "${1:-.}" "first of ${1:-$PWD}"
}

commit() { git -C "$1" -c user.name=Tester -c user.email=tester@example.com commit -q --allow-empty -m "$2"; }

# rule FILE NAME REGEX [SEVERITY]
rule() {
  put "$1" "$(jq -nc --arg name "$2" --arg regex "$3" --arg severity "${4:-hard_fail}" \
    '{patterns: {($name): {regex: $regex, severity: $severity}}}')"
}

# A checkout that a test may break, with no .venv.
copy_checkout() {
  mkdir -p "$1"
  cp -R "$CHECKOUT/bin" "$CHECKOUT/hooks" "$CHECKOUT/lib" "$1"
}

size_of() { echo $(($(wc -c <"$1"))); }
listed() { afterlog list --json | jq -r ".${1:-session_id}"; }

fail() {
  printf '%s\n' "$@" >&2
  return 1
}

# Functions, because bash 3.2 lets a failed [[ ]] pass under set -e.
same() { [ "$1" = "$2" ] || fail "expected: $2" "     got: $1" "  stderr: ${stderr:-}"; }
has() { [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"; }
lacks() { [[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"; }

archive_is_empty() { [ ! -e "$AFTERLOG_ROOT" ] || same "$(find "$AFTERLOG_ROOT" -mindepth 1)" ""; }

# gave_reason TEXT: on stderr and in the log.
gave_reason() { has "$stderr" "$1" && has "$(cat "$LOG")" "$1"; }
refused() { archive_is_empty && gave_reason "$1"; }

# never_written TEXT: it is in no file, and no file's name, where the product writes.
never_written() {
  local place
  for place in "$AFTERLOG_ROOT" "$HOME/.local" "$XDG_CACHE_HOME"; do
    [ -d "$place" ] || continue
    same "$(grep -rlaF -e "$1" "$place")" "" || return
    lacks "$(cd "$place" && find .)" "$1" || return
  done
}

# The copy is the transcript, whole and once, with the token masked.
copy_is_current() { sed "s/$TOKEN/[REDACTED:github-token]/g" "$TRANSCRIPT" | cmp -s - "$COPY"; }
