# shellcheck shell=sh disable=SC2034  # launch.sh uses $python and $packages
# Sourced by launch.sh in a copy that has no Python of its own: Claude Code installs none for a plugin.

# as_plugin PROGRAM [ARG...]: returns with $python set, or untouched if this copy is no plugin.
as_plugin() {
  top=$(CDPATH='' cd -P -- "${top:?}" && pwd) || return
  find_data || return
  if [ -z "${_AFTERLOG_SEARCHED:-}" ] && search installed_in; then
    # It has a Python or an installed.sh, so its launch does not come back here.
    top=$found
    # shellcheck source=/dev/null
    . "$top/lib/launch.sh"
    launch "$@"
  fi
  # The stages of a pipeline run in /, where they could not tell the project's folders from others.
  export _AFTERLOG_SEARCHED=1
  find_environment && return

  # Only the client's hooks have this variable. They stay silent, and only a session's start sets anything up.
  if [ -n "${CLAUDE_PLUGIN_ROOT:-}" ]; then
    [ "$1" = payload-parse ] && [ "$(command -p grep -c '"hook_event_name": *"SessionStart"')" != 0 ] && set_up
    exit 1
  fi
  if [ -f "$data/failure" ] && read -r reason <"$data/failure"; then
    echo "$1: $reason. The next session's start tries again" >&2
  elif ! find_python; then
    echo "$1: the plugin cannot set itself up: $(python_advice)" >&2
  else
    echo "$1: the plugin's dependencies are not set up yet; that begins when a session starts, and takes a minute" >&2
  fi
  exit 1
}

# The folder that the client removes with the plugin. Its Bash tool has no CLAUDE_PLUGIN_DATA.
find_data() {
  market=${top%/*/*}
  plugins=${market%/cache/*}
  if [ "$plugins/cache/${market##*/}" = "$market" ] && [ -f "$plugins/installed_plugins.json" ]; then
    data=$plugins/data/afterlog-${market##*/}
    return
  fi
  # A plugin from a folder runs in place.
  data=${CLAUDE_PLUGIN_DATA:-}
  case $data in /*/afterlog-*) return ;; esac
  data=${CLAUDE_CONFIG_DIR:-${HOME:-}/.claude}/plugins/data/afterlog-afterlog
  case $data in /*) [ -d "$data" ] ;; *) false ;; esac
}

# search TEST: until TEST FOLDER holds, along PATH and then in the usual places, which an agent's PATH may lack.
# Nothing in the project may supply code, as an activated virtual environment would.
search() {
  tree=$PWD
  while [ "$tree" != "${tree%/*}" ] && [ ! -e "$tree/.git" ]; do tree=${tree%/*}; done
  rest=${PATH:-}:
  while [ -n "$rest" ]; do
    folder=${rest%%:*} rest=${rest#*:}
    is_in "$tree" || is_in "${CLAUDE_PROJECT_DIR:-}" || case $folder in /*) "$1" "$folder" && return ;; esac
  done
  first_of "$1" "${HOME:-}/.local/bin" "${HOME:-}/.nix-profile/bin" "/etc/profiles/per-user/${USER:-}/bin" \
    /run/current-system/sw/bin /opt/homebrew/bin /usr/local/bin /usr/bin
}

# first_of TEST FOLDER...
first_of() {
  holds=$1
  shift
  for folder; do
    case $folder in /*) "$holds" "$folder" && return ;; esac
  done
  return 1
}

# is_in PROJECT: whether $folder is. What holds the user's home is no project.
is_in() {
  case ${HOME:-}/ in "${1%/}"/*) return 1 ;; esac
  case $folder/ in "${1%/}"/*) return 0 ;; esac
  return 1
}

# An installation, or a checkout after make. A plugin's own bin is neither.
installed_in() {
  found=$1/afterlog
  [ -x "$found" ] || return
  [ -L "$found" ] && found=$(command -p readlink -f "$found")
  found=${found%/*}/..
  [ -f "$found/lib/afterlog/lib/installed.sh" ] && found=$found/lib/afterlog
  [ -f "$found/lib/launch.sh" ] && { [ -f "$found/lib/installed.sh" ] || [ -x "$found/.venv/bin/python" ]; }
}

read_pins() {
  pins=''
  while read -r line; do pins="$pins $line"; done <"$1"
}

# An environment gets its copy of the pins last, so one that has ours is whole.
find_environment() {
  read_pins "$top/requirements.txt"
  ours=$pins
  for mark in "$data"/env-*/requirements.txt; do
    if [ -f "$mark" ] && read_pins "$mark" && [ "$pins" = "$ours" ] && [ -x "${mark%/*}/bin/python" ]; then
      python=${mark%/*}/bin/python packages=${mark%/*}/packages
      return 0
    fi
  done
  return 1
}

# Sets $found to a Python for which the pins have wheels; see the platforms in docs/install.md.
find_python() {
  system=$(command -p uname -sr) newest=15
  case $system in 'Darwin 2'[0-3].*) newest=14 ;; esac # macOS 14 is Darwin 23
  search python_in && return
  share=${XDG_DATA_HOME:-${HOME:-}/.local/share}
  first_of python_in /opt/homebrew/opt/python@3*/bin /usr/local/opt/python@3*/bin /home/linuxbrew/.linuxbrew/bin \
    /Library/Frameworks/Python.framework/Versions/3*/bin /opt/local/bin \
    "${UV_PYTHON_INSTALL_DIR:-$share/uv/python}"/cpython-3*/bin \
    "${HOME:-}/Library/Application Support/uv/python"/cpython-3*/bin \
    "${PYENV_ROOT:-${HOME:-}/.pyenv}"/versions/3*/bin "$share"/mise/installs/python/3*/bin \
    "${HOME:-}"/.asdf/installs/python/3*/bin "${HOME:-}"/miniforge3/bin "${HOME:-}"/*conda3/bin
}

# Asked from /, because a version manager's python3 obeys a file in the working directory.
python_in() {
  for name in python3 python3.15 python3.14 python3.13 python3.12 python3.11; do
    [ -x "$1/$name" ] && ! may_be_apples "$1/$name" && found=$(cd / && "$1/$name" -I -S -c 'import ensurepip, os, sys
has_wheels = (3, 11) <= sys.version_info[:2] <= (3, int(sys.argv[1])) and "t" not in sys.abiflags
has_wheels and print(os.path.realpath(sys.executable))' "$newest" 2>/dev/null) && [ -n "$found" ] && return
  done
  return 1
}

# Apple's is too old, or a stub that opens a dialog. A shim falls back on it; the Pythons behind shims are searched too.
may_be_apples() {
  case $system in Darwin*) ;; *) return 1 ;; esac
  case $1 in */shims/*) return 0 ;; esac
  [ "$(command -p readlink -f "$1")" = "$(command -p readlink -f /usr/bin/python3)" ]
}

python_advice() {
  ways="install one with your package manager, or run 'uv python install 3.14'"
  [ -f /etc/debian_version ] && ways="run 'sudo apt install python3-venv', or 'uv python install 3.14'"
  case $system in
    Darwin*) ways="Apple's will not do, so run 'brew install python@3.14' or 'uv python install 3.14', or see python.org" ;;
  esac
  echo "it needs Python 3.11 or newer, up to 3.$newest, with venv; $ways"
}

set_up() {
  umask 077
  command -p mkdir -p "$data"
  [ -e "$data/first-start" ] || true >"$data/first-start"
  find_python && exec "$found" -I -S "$top/lib/launch.py" plugin-setup "$data"
  reason="the plugin's setup failed: $(python_advice)"
  echo "$reason" >"$data/failure"
  give_up "$reason" 2>/dev/null
}
