"""Reads the next blocks and picks their candidate lines in other threads, while the first masks."""

from __future__ import annotations

import sys
from itertools import chain

from .triggers import Triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import TypeVar

    Part = TypeVar("Part")
    Outcome = tuple[Part, set[int] | None] | BaseException | None  # None at the end

_WORTH_A_THREAD = 1 << 15
_THREADS = 2  # the scan is most of the work, so it also takes what the masking leaves of its own core
_DEPTH = 32
_LARGE = 1 << 20  # a block this large is one long line: reading on would multiply the memory that it takes


def with_candidates(source: Iterable[Part], triggers: Triggers) -> Iterator[tuple[Part, set[int] | None]]:
    """Gives each part, and for a block of bytes perhaps what triggers.lines gives for it."""
    parts = iter(source)
    for part in parts:
        if isinstance(part, bytes) and len(part) >= _WORTH_A_THREAD:
            yield from _ahead(chain([part], parts), triggers)
            return
        yield part, None


def _ahead(parts: Iterator[Part], triggers: Triggers) -> Iterator[tuple[Part, set[int] | None]]:
    import threading  # only a large input pays for these
    from queue import SimpleQueue

    promised: SimpleQueue[SimpleQueue[Outcome[Part]]] = SimpleQueue()  # for each part, in their order
    room: SimpleQueue[None] = SimpleQueue()  # a semaphore, with none of threading.Semaphore's Python code
    for _ in range(_DEPTH):
        room.put(None)
    reading, owed = threading.Lock(), 0  # the room that the part last read has yet to take

    def scan_next(own: Triggers) -> bool:
        nonlocal owed
        promise: SimpleQueue[Outcome[Part]] = SimpleQueue()
        try:
            with reading:
                promised.put(promise)
                for _ in range(owed):
                    room.get()
                owed = 0
                part = next(parts)
                owed = _cost(part)
            promise.put((part, own.lines(part) if isinstance(part, bytes) else None))
        except BaseException as error:
            promise.put(None if isinstance(error, StopIteration) else error)
            return False
        return True

    def scan(own: Triggers) -> None:
        while scan_next(own):
            pass

    sys.setswitchinterval(0.0002)  # the scan needs the interpreter for a moment at each hit
    for _ in range(_THREADS):
        triggers = triggers.twin()
        threading.Thread(target=scan, args=[triggers], daemon=True).start()
    while result := promised.get().get():
        if isinstance(result, BaseException):
            raise result
        yield result
        for _ in range(_cost(result[0])):
            room.put(None)


def _cost(part: object) -> int:
    return _DEPTH + 1 if isinstance(part, bytes) and len(part) > _LARGE else 1
