"""Opens an SQLite database that an agent owns."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from time import sleep
from typing import TypeVar

from .errors import Refused
from .files import Missing, signature

AS_IT_IS = "surrogateescape"  # text that is not UTF-8 keeps its bytes
_WAIT_SECONDS = 10  # for a running agent to end its transaction
_TRIES, _PAUSE_SECONDS = 20, 0.05

Result = TypeVar("Result")


def connect(path: str, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{Path(path).as_uri()}?{mode}", timeout=_WAIT_SECONDS, uri=True)


@contextmanager
def opened(path: str, mode: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(connect(path, mode)) as database:
            database.isolation_level = None
            database.text_factory = lambda text: text.decode(errors=AS_IT_IS)
            yield database
    except sqlite3.Error as error:  # its message may quote a row
        raise Refused(f"SQLite says {getattr(error, 'sqlite_errorname', 'that it cannot be read')}") from None


def snapshot(path: str, read: Callable[[sqlite3.Connection], Result]) -> Result:
    """Reads one consistent state, with no lock that a writer would wait for, and leaves no new file beside it.

    With a write-ahead log, a transaction gives that. Without one, a reader would either make a log or lock writers
    out, so the file is read with no locks, and again if it has changed meanwhile.
    """
    path = _resolved(path)
    if not os.path.isfile(path):
        raise Missing("no such database")
    for _ in range(_TRIES):
        if os.path.exists(path + "-wal"):
            with opened(path, "mode=ro") as database:
                database.execute("BEGIN")
                return read(database)
        before = state(path)
        try:
            with opened(path, "immutable=1") as database:
                result = read(database)
            if state(path) == before and not _is_half_written(path):
                return result
        except Refused:
            if state(path) == before and not _is_half_written(path):
                raise
        sleep(_PAUSE_SECONDS)
    raise Refused("is being written to, or was left half written; it is read again once the agent has opened it")


def state(path: str) -> list[str]:
    """Gives what changes whenever the database does."""
    found = []
    for ending in ("", "-wal", "-journal"):
        with suppress(OSError):
            found.append(ending + signature(os.stat(_resolved(path) + ending)))
    return found


@cache  # a sweep asks once for each session
def _resolved(path: str) -> str:
    """Follows links, as the journals lie beside the file and not beside a link to it."""
    return os.path.realpath(path)


def _is_half_written(path: str) -> bool:
    """Looks for the journal of an unfinished transaction.

    A journal that is kept between transactions is empty, or begins with zeros.
    """
    try:
        with open(path + "-journal", "rb") as journal:
            return any(journal.read(8))
    except OSError:
        return False
