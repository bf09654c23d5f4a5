# shellcheck shell=sh
# Sourced by the hooks that the user turns on. Uses only the shell's built-ins: while off, they start no other program.

# setting NAME VALUE: sets $word to the first word of VALUE, the environment's, or else of NAME in config.env.
setting() {
  word=$2
  case ${XDG_CONFIG_HOME:-} in /*) settings=$XDG_CONFIG_HOME ;; *) settings=${HOME:-}/.config ;; esac
  settings=$settings/afterlog/config.env
  if [ -z "$word" ] && [ -f "$settings" ] && [ -r "$settings" ]; then
    while read -r line || [ -n "$line" ]; do
      line=${line%%#*}
      name=${line%%=*}
      case ${name%"${name##*[[:alnum:]]}"} in "$1" | *[![:alnum:]_]"$1") word=${line#*=} ;; esac
    done <"$settings"
  fi
  word=${word#"${word%%[[:alnum:]]*}"}
  word=${word%%[![:alnum:]]*}
}

# is_on NAME VALUE
is_on() {
  setting "$@"
  case $word in 1 | [Yy][Ee][Ss] | [Tt][Rr][Uu][Ee] | [Oo][Nn]) ;; *) false ;; esac
}
