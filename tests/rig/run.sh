#!/usr/bin/env bash
# Run a command beside the real Claude Code and a mock API, cut off from the network.
#
#   RIG_CLAUDE=/path/to/claude run.sh HOME COMMAND [ARG...]
#
# RIG_OTHER may name one more client's program, such as codex.
# HOME is a throwaway directory; use it again to resume its sessions. COMMAND starts in
# ~/project, a git repository, with a cleared environment and in fresh network, mount and
# PID namespaces. Whatever still runs when it ends is killed. Needs Linux, unshare and ip:
# without isolation nothing runs.
set -euo pipefail
rig=$(cd "$(dirname "$0")" && pwd)

die() {
  echo "run.sh: $*" >&2
  exit 2
}

start_mock() {
  python3 "$rig/mock_api.py" "${ANTHROPIC_BASE_URL##*:}" >"$HOME/.rig/mock.log" 2>&1 &
  for _ in {1..200}; do
    (: <"/dev/tcp/127.0.0.1/${ANTHROPIC_BASE_URL##*:}") 2>/dev/null && return
    sleep 0.05
  done
  die "the mock API did not start: $(cat "$HOME/.rig/mock.log")"
}

if [[ ${1:-} == --inside ]]; then
  shift
  [[ $$ == 1 ]] || die "not in a namespace of its own"
  ip link set lo up
  python3 "$rig/seed_home.py"
  start_mock
  cd "$HOME/project"
  # Not exec: as process 1, this shell reaps the detached workers.
  "$@"
  exit
fi

[[ $# -gt 1 ]] || die "usage: run.sh HOME COMMAND [ARG...]"
[[ -x ${RIG_CLAUDE:-} ]] || die "RIG_CLAUDE does not name the client: run make e2e"
home=$(realpath -m "$1")
shift
[[ -d $home/.rig || -z $(ls -A "$home" 2>/dev/null) ]] || die "$home: not empty, and not made by this rig"

isolate=(unshare --net --pid --fork --kill-child --mount-proc)
[[ $EUID == 0 ]] || isolate+=(--map-root-user)
"${isolate[@]}" true || die "cannot make namespaces here, and the client never runs without them"

mkdir -p "$home/.rig/bin" "$home/.rig/tmp"
ln -sf "$(python3 -c 'import sys; print(sys.executable)')" "$home/.rig/bin/python3"
ln -sf "$(node -p process.execPath)" "$home/.rig/bin/node"
ln -sf "$(realpath "$RIG_CLAUDE")" "$home/.rig/bin/claude"
[[ -z ${RIG_OTHER:-} ]] || ln -sf "$(realpath "$RIG_OTHER")" "$home/.rig/bin/${RIG_OTHER##*/}"

exec env -i HOME="$home" USER=alice LANG=C.UTF-8 TERM=dumb SHELL=/bin/bash \
  PATH="$home/.rig/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
  TMPDIR="$home/.rig/tmp" CLAUDE_CODE_TMPDIR="$home/.rig/tmp" \
  ANTHROPIC_BASE_URL=http://127.0.0.1:8787 ANTHROPIC_API_KEY=made-up-key-for-the-mock-server \
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1 \
  PI_OFFLINE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 npm_config_offline=true \
  "${isolate[@]}" bash "$rig/run.sh" --inside "$@"
