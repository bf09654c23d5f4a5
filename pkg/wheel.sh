# shellcheck shell=sh disable=SC2034  # launch.sh uses these
# The wheel's lib/installed.sh. No installer tells a shell script which Python it ran under, but its record shows that.

advice="install afterlog again, with uv tool or pipx"
for record in "${top:?}"/../python3.*/*-packages/afterlog-*.dist-info; do
  packages=${record%/*}
  version=${packages%/*}
  # Beside our programs in a virtual environment; the system's or pyenv's after pip install --user.
  for folder in "$top/../../bin" /usr/local/bin /usr/bin /opt/homebrew/bin \
    "${HOME:-}/.pyenv/versions/${version##*/python}".*/bin; do
    python=$folder/${version##*/}
    [ -x "$python" ] && break 2
  done
done
