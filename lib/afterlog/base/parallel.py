"""Spreads reading over the cores."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_PROCESSES = 64
_MAX_PROCESSES = 8
_task: tuple[Callable[[Any], Any], Sequence[Any]]  # forked workers inherit it, so nothing but results is pickled


def results(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Maps work over the items, in their order."""
    width = min(os.cpu_count() or 1, _MAX_PROCESSES)
    if len(items) < _WORTH_PROCESSES or width == 1:
        yield from map(work, items)
        return
    import multiprocessing

    global _task
    _task = work, items
    with multiprocessing.get_context("fork").Pool(width, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(_one, range(len(items)), chunksize=_WORTH_PROCESSES // 2)


def _one(index: int) -> Any:
    return _task[0](_task[1][index])
