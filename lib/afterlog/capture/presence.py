"""Lets a command wait for the detached workers, which a container or a CI job would end before they are done.

Each worker holds, until it ends, a lock on one byte of an empty file, at an offset that is the time of its start.
So a command can wait for those that came before it, however many a busy agent starts meanwhile.
"""

from __future__ import annotations

import fcntl
import os
import time

from ..base import dirs

_POLL_SECONDS = 0.05


def now() -> int:
    return time.monotonic_ns() // 1000


def _open(flags: int = 0) -> int:
    return os.open(os.path.join(dirs.state(), "workers.lock"), os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK | flags, 0o600)


def announce() -> None:
    try:
        fcntl.lockf(_open(os.O_CREAT), fcntl.LOCK_SH | fcntl.LOCK_NB, 1, now())
    except OSError:
        pass  # the work is still done, but nobody can wait for it


def have_ended(begun_before: int, within: float) -> bool:
    """Waits some seconds at most for the workers that began before that moment."""
    deadline = time.monotonic() + within
    while _is_any_left(begun_before):
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _is_any_left(begun_before: int) -> bool:
    try:
        descriptor = _open()
    except OSError:
        return False
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, begun_before, 0)
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)  # any other: this disk has no locks
    finally:
        os.close(descriptor)
    return False
