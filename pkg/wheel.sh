# shellcheck shell=sh disable=SC2034  # launch.sh uses these
# The wheel's lib/installed.sh. No installer tells a shell script which Python it ran under, but its record shows that.

advice="install afterlog again, with uv tool or pipx"
for record in "${top:?}"/../python3.*/*-packages/afterlog-*.dist-info "$top"/../python/site-packages/afterlog-*.dist-info; do
  [ -d "$record" ] || continue
  packages=${record%/*}
  version=${packages%/*}
  version=${version##*/python}
  # After pip install --user, a framework build on macOS has its version further up: ~/Library/Python/3.N/lib/python.
  [ -n "$version" ] || { version=$(CDPATH='' cd -P -- "$top/../.." && pwd) && version=${version##*/}; }
  # Beside our programs in a virtual environment; elsewhere after pip install --user.
  for folder in "$top/../../bin" /usr/local/bin /usr/bin /opt/homebrew/bin /opt/local/bin \
    "/Library/Frameworks/Python.framework/Versions/$version/bin" "${HOME:-}/.pyenv/versions/$version".*/bin; do
    python=$folder/python$version
    [ -x "$python" ] && break 2
  done
done
