"""Lets a worker wait for a session's folder before it starts a pipeline. Every event does, so it imports little."""

from __future__ import annotations

import os

from ..base.locks import Lock
from . import layout


def wait_until_free(folder: str) -> None:
    """Waits until no writer holds a folder."""
    try:
        with Lock(os.open(f"{folder}/{layout.LOCK}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)) as lock:
            lock.take()
    except OSError:
        pass  # none ever has, or the pipeline will say what is wrong
