"""Disposable files: those in the cache folder, and the scratch folder of push and pull."""

from __future__ import annotations

import marshal
import os
import sys
from binascii import crc32

from . import state
from .base import dirs
from .base.errors import Refused
from .base.files import read_whole
from .base.keyed import hashed
from .base.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

USAGE, INDEX, OWNERS, FACTS = "usage", "index", "owners", "facts"
PRICES, HOLDERS, SUMMARIES = "prices", "holders", "summaries"
RULES_FOR_HYPERSCAN, RULES_FOR_RE2 = "rules-hyperscan", "rules-re2"
_OF_THE_ARCHIVE = (USAGE, INDEX, OWNERS, FACTS, HOLDERS, SUMMARIES)
_CHECKSUM_BYTES = 4


class Cache:
    """Plain values in one file, behind a digest of what they were made by, and a checksum."""

    def __init__(self, name: str, made_by: str) -> None:
        self._path, self._made_by = path(name), hashed(f"{made_by} {sys.version}", 16).encode()

    def _head(self, content: bytes | memoryview) -> bytes:
        """Gives what stands before the content.

        The checksum is against damage only. hashlib would add a third of a start to every filter.
        """
        return self._made_by + crc32(content).to_bytes(_CHECKSUM_BYTES)

    def load(self) -> Any:
        """Gives what was saved, or None if that is missing, damaged or out of date."""
        try:
            saved = read_whole(self._path, 4 << 30)
        except Refused:
            return None
        content = memoryview(saved)[len(self._made_by) + _CHECKSUM_BYTES :]
        return marshal.loads(content) if saved.startswith(self._head(content)) else None

    def save(self, value: Any) -> None:
        content = marshal.dumps(value)
        try:
            state.replace(self._path, self._head(content) + content)
        except OSError:
            pass  # the next run is only slower


class Memo:
    """Results that are slow to work out, each kept for as long as its mark is the same."""

    def __init__(self, name: str, made_by: Callable[[], str]) -> None:
        self._name, self._made_by = name, made_by
        self._known: dict[str, Any] | None = None
        self._has_news = False

    def get(self, key: str, mark: object, work: Callable[[], Any]) -> Any:
        """Gives the result of work. None is not kept."""
        if self._known is None:
            self._known = Cache(self._name, self._made_by()).load() or {}
        if (known := self._known.get(key)) and known[0] == mark:
            return known[1]
        if (result := work()) is not None:
            self._known[key], self._has_news = (mark, result), True
        return result

    def save(self) -> None:
        if self._has_news:
            Cache(self._name, self._made_by()).save(self._known)
            self._has_news = False


def path(name: str) -> str:
    return os.path.join(dirs.cache(), name)


def remove(place: str) -> None:
    """Removes a file or a folder, if it is there. One who has it open goes on with what no name leads to."""
    from contextlib import suppress

    with suppress(FileNotFoundError, NotADirectoryError):
        if os.path.isdir(place) and not os.path.islink(place):
            for entry in os.scandir(place):
                remove(entry.path)
            with suppress(OSError):  # what has been put there since was read afresh
                os.rmdir(place)
        else:
            os.unlink(place)


def scratch() -> str:
    """Gives the folder in which a transfer lays files out. It is always the same, so that kills leave no pile."""
    return state.path("transfer")


def scratch_lock() -> Lock:
    return Lock.at(scratch() + ".lock")


def drop_archive_copies() -> None:
    """Removes all that was derived from the archive, which may hold what has just been taken out of it."""
    import shutil

    for name in _OF_THE_ARCHIVE:
        remove(path(name))
    if os.path.isdir(scratch()):
        with scratch_lock() as lock:
            if lock.try_take():  # a live transfer clears up after itself
                shutil.rmtree(scratch())
