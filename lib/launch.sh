# shellcheck shell=sh
# Sourced by each launcher, which has set $top. Uses only the shell's built-ins: a hook's PATH may hold nothing.

# launch PROGRAM [ARG...]
launch() {
  python=${top:?}/.venv/bin/python
  # -I and -S: no working directory, PYTHON* variable or site file has a say in which code runs.
  [ -x "$python" ] && exec "$python" -I -S "$top/lib/launch.py" "$@"

  reason="$1: Python is missing; run make in afterlog's folder"
  echo "$reason" >&2
  state=${XDG_STATE_HOME:-${HOME:-/nonexistent}/.local/state}/afterlog
  (
    umask 077
    command -p mkdir -p "$state"
    log=$state/afterlog.log
    [ -f "$log" ] && [ "$(command -p wc -c <"$log")" -gt 524288 ] && command -p mv -f "$log" "$log.1"
    echo "$(command -p date -u +%Y-%m-%dT%H:%M:%S.000Z) $reason" >>"$log"
  ) 2>/dev/null
  exit 1
}
