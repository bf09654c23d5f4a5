"""python -m fuzz TARGET [libFuzzer's flags]. Exits with an error at the first input that breaks a property."""

import importlib
import sys

import atheris

from . import TARGETS

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"fuzz: name one of {', '.join(TARGETS)}")
with atheris.instrument_imports(include=["afterlog", "fuzz"]):
    target = importlib.import_module(f".{sys.argv.pop(1)}", __package__)
atheris.Setup(sys.argv, target.check)
atheris.Fuzz()
