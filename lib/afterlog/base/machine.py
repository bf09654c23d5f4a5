"""What the system says of this machine."""

from __future__ import annotations

import os
import sys


def name() -> str:
    """Gives its short host name of the moment."""
    return os.uname().nodename.partition(".")[0]


def configured_name() -> str:
    """Gives the name that it was given for good. A Mac has none here, nor a Linux that takes its name from DHCP."""
    return _read("/etc/hostname").partition(".")[0]


def identity() -> str:
    """Gives what tells it from another with the same home, or with a copy of that. Nothing, if there is no such id."""
    if sys.platform != "darwin":
        return _read("/etc/machine-id")
    import ctypes

    uuid, one_second = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(1, 0)
    return "" if ctypes.CDLL(None).gethostuuid(uuid, one_second) else uuid.raw.hex()


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read(256).decode(errors="replace").strip()
    except OSError:
        return ""
