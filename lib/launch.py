"""Runs one of afterlog's programs from a checkout: python -I -S launch.py PROGRAM [ARG...]"""

import sys

_lib = __file__.rpartition("/")[0]
sys.path.insert(0, _lib)
sys.path.append(f"{_lib}/../.venv/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages")

from afterlog.program import launch  # noqa: E402

launch(sys.argv[1], sys.argv[2:])
