"""Searches and masks an SQLite database: its rows, its text indexes, and what deleted rows left in its files."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Container, Iterator
from dataclasses import dataclass

from ..base.errors import Refused
from ..base.files import File
from ..base.lines import BLOCK
from ..base.sqlite import AS_IT_IS, opened
from .editor import Editor

COMPANIONS = ("-wal", "-shm", "-journal")
_MAGIC = b"SQLite format 3\0"
_SHORTEST_CELL = 6
_INNER_TABLES = ("data", "idx", "content", "docsize", "config", "segments", "segdir", "stat")  # of a text index
_OVERLAP = 4096  # so that no value falls between two reads

_Row = tuple[object, ...]


@dataclass
class _Table:
    name: str
    keys: list[str]  # which tell its rows apart
    columns: list[str]  # the others
    is_text_index: bool
    has_own_rows: bool  # a text index may only refer to another table's


def is_database(path: str) -> bool:
    """Goes by the name for one that is still empty, whose content may all be in its log."""
    with File(path) as file:
        return file.read(0, len(_MAGIC)) == _MAGIC or (not file.size and os.path.exists(path + "-wal"))


def search(editor: Editor) -> None:
    """Notes the secrets in the rows; or, if there are none, those that linger in free pages and in the journals."""
    path, credentials = editor.place.path, b""
    # Merely reading would make a log, where there is none.
    has_journal = any(os.path.exists(path + ending) for ending in COMPANIONS)
    with opened(path, "mode=ro" if has_journal else "immutable=1") as database:
        for table in _tables(database):
            if table.name in editor.place.purging.credential_tables:
                cells = (cell for row in _rows(database, table) for cell in row)
                credentials += b"\n".join(filter(None, map(_as_bytes, cells))) + b"\n"
            elif table.has_own_rows:
                for _ in _changes(database, table, editor, ()):
                    pass
    if not editor.found.secrets:
        lingering = {digest for raw in _raw(path) for digest in editor.remains(raw, but_not_in=credentials)}
        editor.found.secrets.update(lingering)


def rewrite(editor: Editor, left_alone: Container[str]) -> None:
    """Masks the rows in one transaction, and then has SQLite write its files anew. left_alone: sessions, by id."""
    with opened(editor.place.path, "mode=rw") as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("PRAGMA temp_store = MEMORY")
        database.execute("BEGIN IMMEDIATE")
        tables = [t for t in _tables(database) if t.name not in editor.place.purging.credential_tables]
        for table in (table for table in tables if table.has_own_rows):
            where = " AND ".join(f"{key} IS ?" for key in table.keys)
            for keys, column, cell in list(_changes(database, table, editor, left_alone)):
                new = "?" if isinstance(cell, bytes) else "CAST(? AS TEXT)"
                statement = f"UPDATE {_quoted(table.name)} SET {column} = {new} WHERE {where}"
                database.execute(statement, (_as_bytes(cell), *keys))
        for index in (_quoted(table.name) for table in tables if table.is_text_index):
            database.execute(f"INSERT INTO {index}({index}) VALUES ('rebuild')")
        database.execute("COMMIT")
        database.execute("VACUUM")
        if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise Refused("its rows are masked, but another process is reading it, which keeps its log")


def _tables(database: sqlite3.Connection) -> Iterator[_Table]:
    query = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'"
    statements = dict(database.execute(query).fetchall())
    virtual = [name for name, sql in statements.items() if re.match(r"(?i)CREATE\s+VIRTUAL", sql)]
    inner = {f"{name}_{part}" for name in virtual for part in _INNER_TABLES}
    for name, sql in statements.items():
        is_text_index = name in virtual and bool(re.search(r"(?i)USING\s+fts[345]\b", sql))
        if (name in virtual and not is_text_index) or name in inner:
            continue
        described = database.execute("SELECT name, pk FROM pragma_table_info(?)", (name,)).fetchall()
        has_rowid = not re.search(r"(?i)WITHOUT\s+ROWID[\s,A-Z]*$", sql)
        keys = (["_rowid_"] if has_rowid else []) + [_quoted(column) for column, is_key in described if is_key]
        columns = [_quoted(column) for column, is_key in described if not is_key]
        has_own_rows = not (is_text_index and re.search(r"(?i)[(,]\s*content\s*=", sql))
        yield _Table(name, keys, columns, is_text_index, has_own_rows)


def _rows(database: sqlite3.Connection, table: _Table) -> Iterator[_Row]:
    return database.execute(f"SELECT {', '.join(table.keys + table.columns)} FROM {_quoted(table.name)}")


def _changes(
    database: sqlite3.Connection, table: _Table, editor: Editor, left_alone: Container[str]
) -> Iterator[tuple[_Row, str, str | bytes]]:
    """Gives each cell that holds a secret, masked, with its row's keys and its column."""
    rows, first, is_text = _rows(database, table), len(table.keys), editor.place.purging.is_text
    for batch in _batches(row for row in rows if not any(isinstance(cell, str) and cell in left_alone for cell in row)):
        texts = {_as_bytes(cell) for row in batch for cell in row[first:]}
        changed = editor.cells([text for text in texts if len(text) >= _SHORTEST_CELL and is_text(text)])
        for row in batch if changed else ():
            for column, cell in zip(table.columns, row[first:], strict=True):
                if masked := changed.get(_as_bytes(cell)):
                    editor.found.sessions.update(c for c in row if isinstance(c, str) and c in editor.sessions)
                    yield row[:first], column, masked if isinstance(cell, bytes) else masked.decode(errors=AS_IT_IS)


def _batches(rows: Iterator[_Row]) -> Iterator[list[_Row]]:
    """Gives about a block's worth at a time, as the engine is slow to start and quick to pass over text."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(len(cell) if isinstance(cell, str | bytes) else 1 for cell in row)
        if size >= BLOCK:
            yield batch
            batch, size = [], 0
    yield batch


def _raw(path: str) -> Iterator[bytes]:
    for name in (path, *(path + ending for ending in COMPANIONS)):
        if os.path.exists(name):
            with File(name) as file:
                yield from (file.read(offset, BLOCK + _OVERLAP) for offset in range(0, file.size, BLOCK))


def _as_bytes(cell: object) -> bytes:
    if isinstance(cell, str):
        return cell.encode(errors=AS_IT_IS)
    return cell if isinstance(cell, bytes) else b""


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
