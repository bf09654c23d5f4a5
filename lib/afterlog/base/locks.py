"""The kernel's file locks, which are freed however their holder ends."""

from __future__ import annotations

import fcntl
import os
import time

from . import dirs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Self


_FIRST_POLL_SECONDS, _POLL_SECONDS = 0.001, 0.05
MOMENT_SECONDS = 5  # for a lock that all sessions share, and that its holder needs only briefly


class Lock:
    """An exclusive lock on a file that is never renamed. Closing it lets go."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    @classmethod
    def at(cls, path: str) -> Self:
        """Opens a private lock file, and makes it if need be. The lock is not taken yet."""
        dirs.make(os.path.dirname(path))
        return cls(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600))

    def try_take(self) -> bool:
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def take(self, on_wait: Callable[[], None] | None = None) -> None:
        """Waits for the lock. on_wait is called first if another process holds it."""
        if on_wait:
            if self.try_take():
                return
            on_wait()
        fcntl.flock(self.descriptor, fcntl.LOCK_EX)

    def take_within(self, seconds: float) -> bool:
        """Waits for the lock, but not for a holder that is stopped or stuck."""
        deadline, pause = time.monotonic() + seconds, _FIRST_POLL_SECONDS
        while not (is_taken := self.try_take()) and time.monotonic() < deadline:
            time.sleep(pause)
            pause = min(2 * pause, _POLL_SECONDS)
        return is_taken

    def take_soon(self) -> None:
        """Waits a moment for the lock, and then fails as a write might."""
        if not self.take_within(MOMENT_SECONDS):
            raise TimeoutError("another process holds a lock, and may be stopped")

    def close(self) -> None:
        os.close(self.descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_held(path: str) -> bool:
    """Says whether another program holds the lock on a file of its own."""
    try:
        with Lock(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)) as lock:
            return not lock.try_take()
    except OSError:
        return False
