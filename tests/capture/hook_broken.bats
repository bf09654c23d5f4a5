#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # inner shells expand; each test is a subshell; run sets $stderr
# On a broken machine the hook still exits 0 and prints nothing on stdout.

load ../helper

setup() {
  isolate
  say "my key is $TOKEN"
  payload SessionEnd >"$T/payload"
}

# both_ways COMMAND...: detached, then in the foreground.
both_ways() {
  quietly "$@" <"$T/payload"
  settle
  [ -s "$LOG" ]
  rm "$LOG"
  quietly "$@" --wait <"$T/payload"
}

# Replaces the link to the checkout with a copy that has every installed package but these.
install_without() {
  rm "$TOP"
  copy_checkout "$TOP"
  local packages=("$CHECKOUT"/.venv/lib/python*/site-packages) name
  local ours=$TOP/${packages[0]#"$CHECKOUT"/}
  mkdir -p "$ours" "$TOP/.venv/bin"
  ln -s "$PYTHON" "$TOP/.venv/bin/python"
  ln -s "${packages[0]}"/* "$ours"
  for name in "$@"; do rm -f "$ours/$name"; done
}

@test "no event prints anything on stdout" {
  for sample in "$CHECKOUT"/tests/samples/payloads/{SessionStart-startup,UserPromptSubmit,PreToolUse-Bash,Setup}.json; do
    jq --slurpfile ours "$T/payload" '. + ($ours[0] | del(.hook_event_name))' "$sample" >"$T/event"
    quietly "$HOOK" --wait <"$T/event"
  done
  never_written "$TOKEN"
}

@test "nor does any argument" {
  for argument in --help --version --agent --agent=../x --agent=unknown --nonsense; do
    quietly "$HOOK" --wait "$argument" <"$T/payload"
  done
}

@test "closed standard descriptors" {
  quietly sh -c '"$0" --wait <&-' "$HOOK"
  quietly sh -c '"$0" --wait >&- 2>&-' "$HOOK" <"$T/payload"
  copy_is_current
}

@test "a working directory that is gone" {
  mkdir gone && cd gone && rmdir ../gone
  quietly "$HOOK" --wait <"$T/payload"
  copy_is_current
}

@test "Python is missing" {
  rm "$TOP"
  copy_checkout "$TOP"
  both_ways "$HOOK"
  refused "Python is missing"
}

@test "Python is there but does not start" {
  rm "$TOP"
  copy_checkout "$TOP"
  put "$TOP/.venv/bin/python" '#!/bin/sh' 'echo noise; exit 2'
  chmod +x "$TOP/.venv/bin/python"
  quietly "$HOOK" --wait <"$T/payload"
  archive_is_empty
}

@test "RE2 is missing" {
  install_without re2
  both_ways "$HOOK"
  refused "re2"
}

@test "python-dotenv is missing, and there is a config.env" {
  install_without dotenv
  put "$CONFIG/config.env" "AFTERLOG_EXCLUDE=$PROJECT"
  both_ways "$HOOK"
  refused "dotenv"
}

@test "capture needs neither hyperscan, click nor rich" {
  install_without hyperscan click rich
  fire
  same "$stderr" ""
  copy_is_current
}

@test "a root that cannot be made" {
  : >"$T/file"
  AFTERLOG_ROOT=$T/file/archive
  both_ways "$HOOK"
  gave_reason "Not a directory"
}

@test "an unwritable root" {
  mkdir -m 500 "$AFTERLOG_ROOT"
  as_user=(env)
  [ "$(id -u)" != 0 ] || as_user=(setpriv --inh-caps=-dac_override --bounding-set=-dac_override)
  "${as_user[@]}" test ! -w "$AFTERLOG_ROOT" || skip "root cannot give up its right to write here"
  both_ways "${as_user[@]}" "$HOOK"
  refused "Permission denied"
}

@test "a full root" {
  say_many 300
  mkdir "$AFTERLOG_ROOT"
  unshare -rm mount -t tmpfs none "$AFTERLOG_ROOT" || skip "needs the right to mount a small file system"
  quietly unshare -rm sh -c 'mount -t tmpfs -o size=64k,mode=700 none "$AFTERLOG_ROOT" && "$0" --wait &&
    find "$AFTERLOG_ROOT" -name _transcript_final.jsonl -size +0' "$HOOK" <"$T/payload"
  gave_reason "No space left"
}

@test "a write that fails halfway leaves the copy as it was, and the next event catches up" {
  fire
  cp "$COPY" "$T/before"
  say_many 300
  both_ways sh -c 'ulimit -f 100 && exec "$0" "$@"' "$HOOK"
  gave_reason "File too large"
  cmp "$COPY" "$T/before"
  fire
  copy_is_current
}

@test "a state folder that cannot be made does not stop capture" {
  : >"$T/file"
  XDG_STATE_HOME=$T/file fire
  copy_is_current
}
