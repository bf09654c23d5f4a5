"""What one push or pull works with: its turn, a scratch folder, and somewhere to tell of its progress."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .. import caches
from ..base import dirs

Progress = Callable[[str, int, int], None]  # a stage, how much of it is done, and of how much; 0 if that is not known


class Workspace:
    def __init__(self, lock: int, progress: Progress) -> None:
        self.lock, self.progress = lock, progress

    def path(self, name: str) -> str:
        return f"{caches.scratch()}/{name}"

    def empty(self, name: str) -> str:
        shutil.rmtree(self.path(name), ignore_errors=True)
        dirs.make(self.path(name))
        return self.path(name)


@contextmanager
def opened(progress: Progress, on_wait: Callable[[], None]) -> Iterator[Workspace]:
    """Waits for this user's other transfers to end, and clears the scratch folder before and after."""
    with caches.scratch_lock() as lock:
        lock.take(on_wait)
        workspace = Workspace(lock.descriptor, progress)
        try:
            workspace.empty("")
            yield workspace
        finally:
            shutil.rmtree(caches.scratch(), ignore_errors=True)
