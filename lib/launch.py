"""Runs one of afterlog's programs from a checkout: python -I -S launch.py PROGRAM [ARG...]"""

import os
import sys

# Our path holds "bin/..", which leads elsewhere once it is tidied up, if bin was reached through a link.
_lib = os.path.dirname(os.path.realpath(__file__))
sys.path.insert(0, _lib)
sys.path.append(f"{_lib}/../.venv/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages")

from afterlog.program import launch  # noqa: E402

launch(sys.argv[1], sys.argv[2:])
