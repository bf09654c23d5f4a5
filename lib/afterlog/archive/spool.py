"""Holds redacted bytes until their seal arrives, so that no lock is held while waiting on a pipe."""

from __future__ import annotations

import os
import sys
from bisect import bisect_right

from .. import config
from ..base import atomic
from ..base.files import Readable
from ..base.lines import write_all
from .permissions import Permissions

_IN_MEMORY = 2 << 20
_WRITE_BACK = 4 << 20


class Spool(Readable):
    """Bytes in memory or, once they are many, in a nameless file that the kernel removes however we end."""

    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[bytes] = []
        self._offsets: list[int] = []
        self._file, self._written_back = -1, 0

    def write(self, block: bytes) -> None:
        if self._file < 0 and self.size + len(block) > _IN_MEMORY:
            self._file = _unnamed_file(config.root())
            for held in self._blocks:
                write_all(self._file, held)
            self._blocks = []
        if self._file >= 0:
            write_all(self._file, block)
        elif block:
            self._blocks.append(block)
            self._offsets.append(self.size)
        self.size += len(block)
        if sys.platform == "linux" and self._file >= 0 and self.size - self._written_back > _WRITE_BACK:
            # Starts the disk on these bytes now, so that the commit's fsync finds little left to do.
            os.posix_fadvise(self._file, self._written_back, 0, os.POSIX_FADV_DONTNEED)
            self._written_back = self.size

    def read(self, offset: int, count: int) -> bytes:
        count = min(count, self.size - offset)
        if count <= 0:
            return b""
        if self._file >= 0:
            return os.pread(self._file, count, offset)
        index = bisect_right(self._offsets, offset) - 1
        start = offset - self._offsets[index]
        return self._blocks[index][start : start + count]

    def link_as(self, path: str) -> bool:
        """Gives the file a name instead of copying it, where the system can."""
        if self._file < 0:
            return False
        os.ftruncate(self._file, self.size)
        atomic.sync(self._file)
        try:
            # Naming a directory makes this linkat(2), which alone can follow the descriptor's link.
            os.link(f"/proc/self/fd/{self._file}", path, src_dir_fd=self._file, follow_symlinks=True)
        except OSError:
            return False
        return True

    def __del__(self) -> None:
        if self._file >= 0:
            os.close(self._file)


def _unnamed_file(root: str) -> int:
    if sys.platform == "linux":
        permissions = Permissions(root)
        try:
            descriptor = os.open(root, os.O_TMPFILE | os.O_RDWR, 0o600)
        except OSError:
            pass  # not every file system can
        else:
            permissions.grant_file(descriptor)
            return descriptor
    import tempfile

    with tempfile.TemporaryFile(dir=root, prefix=".spool-") as file:
        return os.dup(file.fileno())
