"""Runs one of afterlog's programs: python -I -S [-X packages=FOLDER] launch.py PROGRAM [ARG...]

FOLDER holds the dependencies. Without it they are in the checkout's .venv.
"""

import os
import sys

# Our path holds "bin/..", which leads elsewhere once it is tidied up, if bin was reached through a link.
_lib = os.path.dirname(os.path.realpath(__file__))
sys.path.insert(0, _lib)
if _packages := sys._xoptions.get("packages"):
    import site

    # pip leaves out a dependency that the system's Python already has.
    sys.path += [os.path.realpath(_packages), *site.getsitepackages([sys.base_prefix])]
else:
    sys.path.append(f"{_lib}/../.venv/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages")

from afterlog.launch import launch  # noqa: E402

launch(sys.argv[1], sys.argv[2:])
