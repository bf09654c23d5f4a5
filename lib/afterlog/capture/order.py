"""Has one agent's detached workers run in the order of their events, as readers of the ledgers expect.

A worker's place is a lock on one byte of an empty file, at an offset that grows with time. To wait for all that came
before it, it asks for the range below. The kernel frees a dead worker's place.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import enum, for every event
import fcntl
import os
import time

from ..base import dirs

_QUEUES, _QUEUE_BITS = 1021, 50  # 2**50 microseconds are 35 years of uptime
_PATIENCE_SECONDS = 5  # order is worth less than getting past a worker that is stuck


class PlaceInLine:
    """A worker's place in its agent's line."""

    def __init__(self, owner: int) -> None:
        self._head, self._time = owner % _QUEUES << _QUEUE_BITS, time.monotonic_ns() // 1000
        self._file: int | None = None
        path = os.path.join(dirs.state(), "order.lock")
        try:
            if not os.path.isdir(dirs.state()):
                os.makedirs(dirs.state(), exist_ok=True)
            self._file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, self._head + self._time)
        except OSError:
            pass  # the work is still done, in any order

    def wait(self) -> None:
        if self._file is None:
            return
        _signal.signal(_signal.SIGALRM, _give_up)
        try:
            _signal.alarm(_PATIENCE_SECONDS)
            fcntl.lockf(self._file, fcntl.LOCK_SH, self._time, self._head)
            _signal.alarm(0)
        except OSError:
            _signal.alarm(0)

    def leave(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._file = None


def _give_up(*_: object) -> None:
    raise TimeoutError
