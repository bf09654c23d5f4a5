"""Times as the archive writes them: UTC, with milliseconds and Z. They sort as text."""

from __future__ import annotations

import time


def stamp(seconds: float | None = None) -> str:
    seconds = time.time() if seconds is None else seconds
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1000):03}Z"
