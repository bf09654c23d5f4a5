"""An SQLite cache of the archive's words, changed files and commits, which catches up whenever it is opened.

FTS5 keeps no text here, and so cannot take a row out. A session that has grown gets a new row, and the old one is
passed over. When anything has left the archive, or the old rows weigh too much, the whole file is made anew.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from hashlib import sha256
from typing import TypeVar

from ... import caches
from ...agents import edition
from ...base import clock, dirs, parallel, program
from ...base.errors import Refused
from ...base.locks import Lock
from ..catalog import Catalog
from . import entry, words

Answer = TypeVar("Answer")

_SCHEMA = f"""
CREATE TABLE sessions (id INTEGER PRIMARY KEY, name TEXT UNIQUE, mark TEXT, lineage TEXT, size INTEGER);
CREATE TABLE speech (name TEXT PRIMARY KEY, packed BLOB);
CREATE TABLE changes (session INTEGER, path TEXT);
CREATE TABLE commits (session INTEGER, began REAL, ended REAL, sha TEXT, subject TEXT, is_likely INTEGER);
CREATE VIRTUAL TABLE said USING fts5(opening, prompts, replies, content = '', {words.TOKENIZER});
CREATE VIRTUAL TABLE ran USING fts5(words, content = '', columnsize = 0, {words.TOKENIZER});
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(said, row);
INSERT INTO said (said, rank) VALUES ('hashsize', 16000000);
INSERT INTO ran (ran, rank) VALUES ('hashsize', 16000000);
"""
_BATCH = 500  # sessions to a commit, so that a run that is cut off has not been in vain
_MOST_WASTE = 0.25


class _Outdated(Exception):
    """The file holds what it must not, or too much that is of no use."""


def consult(
    root: str, places: Catalog, question: Callable[[sqlite3.Connection], Answer], on_fault: Callable[[str, str], None]
) -> Answer:
    """Brings the index up to date, and puts a question to it. Where it cannot be kept, one in memory serves."""
    folder = os.path.join(caches.path(caches.INDEX), sha256(os.fsencode(root)).hexdigest()[:16])

    def answer(path: str) -> Answer:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA temp_store = MEMORY")
            faults = _catch_up(database, places)
            found = question(database)
        for name, reason in faults.items():
            on_fault(name, reason)
        return found

    try:
        with Lock.at(caches.path(caches.INDEX) + ".lock") as lock:
            lock.take(lambda: program.warn("waiting for another afterlog, which is using the index"))
            path = f"{folder}/{edition.of_everything()}.sqlite"
            if os.path.exists(path):
                with suppress(_Outdated, sqlite3.DatabaseError):
                    return answer(path)
            caches.remove(folder)
            dirs.make(folder)
            return answer(path)
    except (_Outdated, OSError, sqlite3.DatabaseError) as error:
        if "fts5" in str(error):
            raise Refused(
                "this Python's SQLite lacks FTS5; install afterlog with another Python, or use grep"
            ) from None
        with suppress(OSError):
            caches.remove(folder)
        program.warn(f"the index cannot be kept in {dirs.contract(folder)}, so it is made each time: {error}")
        return answer(":memory:")


def _catch_up(database: sqlite3.Connection, places: Catalog) -> dict[str, str]:
    """Gives the reason for each session that could not be read."""
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        database.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
    known = dict(database.execute("SELECT name, mark FROM sessions WHERE name NOT NULL"))
    if known.keys() - places.keys():
        raise _Outdated
    due = [(name, mark) for name in places if (mark := entry.mark(places.members(name))) != known.get(name)]
    if not due:
        return {}
    wasted, whole = database.execute("SELECT total(size * (name ISNULL)), total(size) FROM sessions").fetchone()
    if wasted > _MOST_WASTE * whole:
        raise _Outdated
    if len(due) > _BATCH and os.isatty(2):
        program.warn(f"indexing {len(due):,} sessions; next time only new ones will be read")
    faults = {}
    entries = parallel.results(lambda name: entry.read(name, places), [name for name, _ in due])
    for count, ((name, mark), found) in enumerate(zip(due, entries, strict=True), 1):
        if isinstance(found, str):
            faults[name] = found
            if name in known:  # its words may be of what is no longer there
                raise _Outdated
        else:
            _add(database, name, mark, found)
        if count % _BATCH == 0:
            database.commit()
    database.commit()
    return faults


def _add(database: sqlite3.Connection, name: str, mark: str, found: entry.IndexEntry) -> None:
    if database.execute("SELECT 1 FROM sessions WHERE name = ? AND lineage != ?", (name, found.lineage)).fetchone():
        raise _Outdated
    database.execute("UPDATE sessions SET name = NULL WHERE name = ?", (name,))
    size = sum(map(len, (*found.said, found.ran)))
    row = database.execute(
        "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?)", (name, mark, found.lineage, size)
    ).lastrowid
    said = row, found.opening, *found.said
    database.execute("INSERT INTO said (rowid, opening, prompts, replies) VALUES (?, ?, ?, ?)", said)
    database.execute("INSERT INTO ran (rowid, words) VALUES (?, ?)", (row, found.ran))
    database.execute("REPLACE INTO speech VALUES (?, ?)", (name, found.speech))
    database.executemany("INSERT INTO changes VALUES (?, ?)", ((row, path) for path in found.changes))
    for commit in found.commits:
        made = row, clock.seconds(commit.began), clock.seconds(commit.ended), commit.sha, commit.subject
        database.execute("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?)", (*made, commit.is_likely))
