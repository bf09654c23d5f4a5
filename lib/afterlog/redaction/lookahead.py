"""Reads the next blocks and picks their candidate lines on a second core, while the first masks."""

from __future__ import annotations

import _thread
import sys

from .triggers import Triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import TypeVar

    Part = TypeVar("Part")

_WORTH_A_THREAD = 1 << 15
_DEPTH = 16
_LARGE = 1 << 20  # a block this large is one long line: reading on would multiply the memory that it takes


def with_candidates(source: Iterable[Part], triggers: Triggers) -> Iterator[tuple[Part, set[int] | None]]:
    """Each part, and for a block of bytes perhaps what triggers.lines gives for it."""
    parts = iter(source)
    for part in parts:
        if isinstance(part, bytes) and len(part) >= _WORTH_A_THREAD and (twin := triggers.twin()):
            yield from _ahead(part, parts, twin)
            return
        yield part, None


def _ahead(first: Part, rest: Iterator[Part], triggers: Triggers) -> Iterator[tuple[Part, set[int] | None]]:
    from _queue import SimpleQueue  # `queue` would import threading
    from itertools import chain

    ready: SimpleQueue[tuple[Part, set[int] | None] | BaseException | None] = SimpleQueue()
    room: SimpleQueue[None] = SimpleQueue()
    for _ in range(_DEPTH):
        room.put(None)

    def read() -> None:
        try:
            for part in chain([first], rest):
                ready.put((part, triggers.lines(part) if isinstance(part, bytes) else None))
                for _ in range(_cost(part)):
                    room.get()
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    sys.setswitchinterval(0.0002)  # the scan needs the interpreter for a moment at each hit
    _thread.start_new_thread(read, ())
    while result := ready.get():
        if isinstance(result, BaseException):
            raise result
        yield result
        for _ in range(_cost(result[0])):
            room.put(None)


def _cost(part: object) -> int:
    return _DEPTH + 1 if isinstance(part, bytes) and len(part) > _LARGE else 1
