#!/usr/bin/env bash
# What the tests do inside the rig: steps.bash STEP [ARG...]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
client=(claude --plugin-dir "$checkout" --permission-mode manual --allowedTools "Bash,Read,Edit,Agent")

wait_until() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    if ((SECONDS > deadline)); then
      echo "timed out waiting until: $*" >&2
      ps -ef >&2
      return 1
    fi
    sleep 0.1
  done
}

# A detached process is a child of the namespace's init with a session of its own.
# The rig's own session began outside the namespace, and so reads 0.
workers_are_done() {
  ps -e -o ppid=,sid=,stat= | awk '$1 == 1 && $2 != 0 && $3 !~ /^Z/ { found = 1 } END { exit found }'
}

last_tool_is_recorded() {
  grep -q '"type":"tool_use".*last-tool' ~/.claude/projects/*/*.jsonl
}

# session TOKEN PROMPT [CLIENT-ARG...]
session() {
  echo "$1" >~/token
  timeout 120 "${client[@]}" -p "${@:2}" </dev/null
  wait_until workers_are_done
}

# killed_session TOKEN ID
killed_session() {
  echo "$1" >~/token
  "${client[@]}" -p RIG:paused --session-id "$2" </dev/null &
  local pid=$!
  # SessionStart's worker must be gone before the last lines are written, or it might copy them.
  wait_until test -e ~/first-tool
  wait_until workers_are_done
  rm ~/first-tool
  wait_until test -e ~/last-tool
  wait_until last_tool_is_recorded
  kill -KILL "$pid"
  wait "$pid" || [[ $? == 137 ]]
}

"$@"
