"""Bytes as blocks of whole lines. Lines end at 0x0A and nowhere else."""

from __future__ import annotations

import os
import sys

from .errors import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

BLOCK = 1 << 18  # stays in the processor's cache through the several passes that each block gets
_READ = 2 * BLOCK  # fewer reads mean fewer hand-overs between the threads of redact
_PIPE = 1 << 20
MAX_LINE = 64 << 20


class LineTooLong(Refused):
    def __init__(self) -> None:
        super().__init__("a line is longer than 64 MiB")


def count_lines(block: bytes) -> int:
    return len(block) - len(block.replace(b"\n", b""))  # twice as fast as count(), when lines are long


def line_at(block: bytes, start: int) -> bytes:
    """Gives the line that begins at start, with its newline."""
    return block[start : block.find(b"\n", start) + 1 or len(block)]


def chunks(descriptor: int) -> Iterator[bytes]:
    """Gives whatever has arrived, as soon as it has."""
    while True:
        try:
            chunk = os.read(descriptor, _READ)
        except BlockingIOError:  # the writer left the descriptor non-blocking
            import select

            select.select([descriptor], [], [])
            continue
        if not chunk:
            return
        yield chunk


def blocks(source: Iterable[bytes], longest: int = MAX_LINE) -> Iterator[bytes]:
    """Gives the same bytes, cut after newlines. Only the last block can lack one."""
    pending: list[bytes | memoryview] = []
    size = 0
    for chunk in source:
        first = chunk.find(b"\n")
        if size + (len(chunk) if first < 0 else first) > longest:
            raise LineTooLong
        if first < 0:
            pending.append(chunk)
            size += len(chunk)
            continue
        end = chunk.rfind(b"\n") + 1
        block = b"".join([*pending, memoryview(chunk)[:end]]) if pending or end < len(chunk) else chunk
        size = len(chunk) - end
        pending = [chunk[end:]] if size else []
        yield block
    if pending:
        block, pending = b"".join(pending), []
        yield block


def stored_blocks(source: Iterable[bytes]) -> Iterator[bytes]:
    """Cuts text that has passed redact into blocks. Its markers may have made a line longer."""
    return blocks(source, 16 * MAX_LINE)


def each_line(source: Iterable[bytes]) -> Iterator[bytes]:
    """Gives each line of such text, with its newline."""
    for block in stored_blocks(source):
        start = 0
        while start < len(block):
            end = block.find(b"\n", start) + 1 or len(block)
            yield block[start:end]
            start = end


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        try:
            view = view[os.write(descriptor, view) :]
        except BlockingIOError:
            import select

            select.select([], [descriptor], [])


def widen_pipe(descriptor: int) -> None:
    """Lets a stage run a few blocks ahead of the next, on Linux."""
    if sys.platform == "linux":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE)
        except OSError:
            pass
