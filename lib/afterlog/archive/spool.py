"""Holds redacted bytes until their seal arrives, so that no lock is held while waiting on a pipe."""

from __future__ import annotations

import os
from bisect import bisect_right

from .. import config
from ..guarded import Readable
from ..lines import write_all
from .access import Access

_IN_MEMORY = 40 << 20


class Spool(Readable):
    """Large ones move to a file with no name, which the kernel removes however the process ends."""

    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[bytes] = []
        self._offsets: list[int] = []
        self._file = -1

    def write(self, block: bytes) -> None:
        if self._file < 0 and self.size + len(block) > _IN_MEMORY:
            self._move_to_disk()
        if self._file >= 0:
            write_all(self._file, block)
        elif block:
            self._blocks.append(block)
            self._offsets.append(self.size)
        self.size += len(block)

    def _move_to_disk(self) -> None:
        import tempfile

        Access(config.root())
        with tempfile.TemporaryFile(dir=config.root(), prefix=".spool-") as file:
            self._file = os.dup(file.fileno())
        for block in self._blocks:
            write_all(self._file, block)
        self._blocks = []

    def read(self, offset: int, count: int) -> bytes:
        count = min(count, self.size - offset)
        if count <= 0:
            return b""
        if self._file >= 0:
            return os.pread(self._file, count, offset)
        index = bisect_right(self._offsets, offset) - 1
        start = offset - self._offsets[index]
        return self._blocks[index][start : start + count]

    def __del__(self) -> None:
        if self._file >= 0:
            os.close(self._file)
