# shellcheck shell=sh
# Sourced by each launcher, which has set $top. Uses only the shell's built-ins: a hook's PATH may hold nothing.

# launch PROGRAM [ARG...]
# A plugin of another version may call this, so its name and arguments must stay as they are.
launch() {
  python=${top:?}/.venv/bin/python packages='' advice="run make in afterlog's folder"
  if [ -f "$top/lib/installed.sh" ]; then
    # shellcheck source=../pkg/wheel.sh
    . "$top/lib/installed.sh"
  elif [ ! -x "$python" ]; then
    # shellcheck source=afterlog/agents/claude/plugin.sh
    . "$top/lib/afterlog/agents/claude/plugin.sh"
    as_plugin "$@"
  fi
  # -I and -S: no working directory, PYTHON* variable or site file has a say in which code runs.
  [ -x "$python" ] && exec "$python" -I -S -X "packages=$packages" "$top/lib/launch.py" "$@"
  give_up "$1: Python is missing; $advice"
}

give_up() {
  echo "$1" >&2
  add_line afterlog.log "$1"
  exit 1
}

# add_line FILE TEXT: with the time, to a bounded file in the state folder.
add_line() {
  state=${XDG_STATE_HOME:-${HOME:-/nonexistent}/.local/state}/afterlog
  (
    umask 077
    command -p mkdir -p "$state"
    log=$state/$1
    [ -f "$log" ] && [ "$(command -p wc -c <"$log")" -gt 524288 ] && command -p mv -f "$log" "$log.1"
    printf '%s %s\n' "$(command -p date -u +%Y-%m-%dT%H:%M:%S.000Z)" "$2" >>"$log"
  ) 2>/dev/null
}
