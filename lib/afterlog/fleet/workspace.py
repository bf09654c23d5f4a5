"""What one push or pull works with: its turn, a scratch folder, and somewhere to tell of its progress."""

from __future__ import annotations

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .. import config, state

Progress = Callable[[str, int, int], None]  # a stage, how much of it is done, and of how much; 0 if that is not known


class Workspace:
    def __init__(self, lock: int, progress: Progress) -> None:
        self.lock, self.progress = lock, progress

    def path(self, name: str) -> str:
        return f"{_scratch()}/{name}"

    def empty(self, name: str) -> str:
        shutil.rmtree(self.path(name), ignore_errors=True)
        state.make_dirs(self.path(name))
        return self.path(name)


def _scratch() -> str:
    """Always the same folder, so that kills leave no pile."""
    return os.path.join(config.state_dir(), "transfer")


def _take_turn(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def opened(progress: Progress, on_wait: Callable[[], None]) -> Iterator[Workspace]:
    with open(state.open_lock(_scratch() + ".lock"), "rb") as lock:
        if not _take_turn(lock.fileno()):
            on_wait()
            fcntl.flock(lock, fcntl.LOCK_EX)
        workspace = Workspace(lock.fileno(), progress)
        try:
            workspace.empty("")
            yield workspace
        finally:
            shutil.rmtree(_scratch(), ignore_errors=True)


def clear() -> None:
    """What a killed transfer left may hold what the user now wants gone. A live one clears up after itself."""
    if os.path.isdir(_scratch()):
        with open(state.open_lock(_scratch() + ".lock"), "rb") as lock:
            if _take_turn(lock.fileno()):
                shutil.rmtree(_scratch())
