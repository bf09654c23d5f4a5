"""Times as the archive writes them: UTC, with milliseconds and Z. They sort as text."""

from __future__ import annotations

import time


def stamp(seconds: float | None = None) -> str:
    whole, milliseconds = divmod(round((time.time() if seconds is None else seconds) * 1e6) // 1000, 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(whole)) + f".{milliseconds:03}Z"


def seconds(text: object) -> float | None:
    """Reads a time. Gives None if text is none."""
    from datetime import datetime

    try:
        return datetime.fromisoformat(text).timestamp() if isinstance(text, str) else None
    except (ValueError, OverflowError):
        return None


def after(earlier: object) -> str:
    """Stamps the present, or just after earlier if the clock has been put back."""
    return stamp(max(time.time(), (seconds(earlier) or 0) + 0.001))


def local(text: str, pattern: str) -> str:
    return time.strftime(pattern, time.localtime(seconds(text)))
