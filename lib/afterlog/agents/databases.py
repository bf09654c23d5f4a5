"""Sources that are rows in SQLite. A session is read as JSON Lines, one line for each row."""

from __future__ import annotations

import os
from collections import defaultdict

from ..base import clock, ids, jsonio
from ..base.errors import Refused
from ..base.files import Missing, Readable, TooLarge
from ..base.jsonio import Json
from ..base.keyed import hashed
from .files import FileSource
from .sources import Rows, Source, Sources, Status, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from sqlite3 import Connection

    from .sources import Strays

_SEPARATOR = "#"  # in a source's id, between the database's path and the session's id
_LONGEST_PATH = 4096
_LAST_SECOND = 253_402_300_799  # of the year 9999


class Table:
    """One of the tables that hold sessions. No other is ever read."""

    def __init__(self, name: str, owner: str, needs: str, time: str, changes: str, is_optional: bool = False) -> None:
        """owner: the column with the session's id. needs: the other columns without which its rows mean nothing to us.

        time: SQL for when a row last changed, in seconds. changes: SQL aggregates that move with a session's rows.
        """
        self.name, self.owner, self.needs = name, owner, {owner, *needs.split()}
        self.time, self.changes, self.is_optional = time, changes, is_optional


class DatabaseSources(Sources):
    """A subclass names the databases and their tables, and makes records of a session's rows."""

    tables: tuple[Table, ...]  # the first has one row for each session

    def databases(self) -> list[str]:
        raise NotImplementedError

    def records_of(self, rows: dict[str, list[Json]]) -> Iterable[Json]:
        """Gives the session's own record first. rows: by table, each without its nulls."""
        raise NotImplementedError

    def every(self, strays: Strays | None = None) -> dict[str, list[Source]]:
        found: dict[str, list[Source]] = {}
        for path in self._present():
            try:
                for session, source in self._listed(path).items():
                    found.setdefault(session, []).append(source)
            except Refused as error:
                if strays is not None:
                    strays[path] = Unreadable(error)
        return found

    def of(self, session: str, hint: str = "") -> list[Source]:
        return [source for source in self._candidates(session) if source.status()]

    def of_event(self, session: str, named: str) -> list[Source]:
        """Takes one that cannot be read too, so that it is refused with the reason."""
        return self.of(session) or [source for source in self._candidates(session) if source.fault()]

    def at(self, source_id: str) -> Source:
        """Takes any other id for a file of such lines, which someone captures by hand."""
        path, _, session = source_id.rpartition(_SEPARATOR)
        return _Session(self, path, session) if path and not os.path.lexists(source_id) else FileSource(source_id)

    def session_of(self, source_id: str) -> str | None:
        _, separator, session = source_id.rpartition(_SEPARATOR)
        return session if separator and ids.is_valid(session) else None

    def transcripts(self, found: Iterable[Source], named: str = "") -> list[Source]:
        distinct = {source.id: source for source in found}.values()
        return sorted(distinct, key=lambda source: -status.modified if (status := source.status()) else 0)

    def directories_in(self, content: Readable, source_id: str = "", start: int = 0) -> list[str]:
        return super().directories_in(content, source_id)  # rows have no fixed places

    def _present(self) -> list[str]:
        return list({os.path.realpath(path): path for path in self.databases() if os.path.isfile(path)}.values())

    def _candidates(self, session: str) -> list[_Session]:
        return [_Session(self, path, session) for path in self._present()]

    def _listed(self, path: str) -> dict[str, _Session]:
        from ..base import sqlite

        state = sqlite.state(path)
        statuses = sqlite.snapshot(path, lambda database: _statuses(database, _known(database, self.tables)))
        return {name: _Session(self, path, name, state, statuses[name]) for name in filter(ids.is_valid, statuses)}


class _Session(Source):
    """One session's rows. What was read holds for as long as the database stays as it was."""

    is_packed = True

    def __init__(
        self, sources: DatabaseSources, path: str, name: str, state: object = None, status: Status | None = None
    ) -> None:
        super().__init__(f"{path}{_SEPARATOR}{name}")
        self._sources, self._path, self._name = sources, path, name
        self._state, self._status, self._fault = state, status, ""
        self._rows, self._rows_state = Readable(), list[str]()

    def status(self) -> Status | None:
        from ..base import sqlite

        if (state := sqlite.state(self._path)) != self._state:
            self._state, self._status, self._fault = state, None, ""
            try:
                self._status = sqlite.snapshot(self._path, self._status_in)
            except Refused as error:
                self._fault = str(error)
        return self._status

    def fault(self) -> str:
        self.status()
        return self._fault

    def open(self, limit: int, remedy: str = "") -> Readable:
        from ..base import sqlite

        if not (state := sqlite.state(self._path)) or state != self._rows_state:
            self._rows, self._rows_state = Readable(), []  # so that two are never held at once
            status, rows = sqlite.snapshot(self._path, lambda database: self._read(database, limit, remedy))
            self._rows, self._rows_state = Rows(self._lines(rows), status), state
        return self._rows

    def head(self) -> bytes:
        """Gives the session's own row."""
        from ..base import sqlite

        def read(database: Connection) -> dict[str, list[Json]]:
            return {table.name: list(self._select(database, table)) for table in _known(database, tables)[:1]}

        tables = self._sources.tables
        return b"".join(self._lines(sqlite.snapshot(self._path, read)))

    def _lines(self, rows: dict[str, list[Json]]) -> list[bytes]:
        return list(map(_line, self._sources.records_of(defaultdict(list, rows))))

    def _select(self, database: Connection, table: Table) -> Iterator[Json]:
        found = database.execute(f"SELECT * FROM {table.name} WHERE {table.owner} = ?", (self._name,))
        columns = [column[0] for column in found.description]
        for cells in found:
            yield {name: _plain(cell) for name, cell in zip(columns, cells, strict=True) if cell is not None}

    def _status_in(self, database: Connection) -> Status | None:
        return _statuses(database, _known(database, self._sources.tables), self._name).get(self._name)

    def _read(self, database: Connection, limit: int, remedy: str) -> tuple[Status, dict[str, list[Json]]]:
        tables = _known(database, self._sources.tables)
        if not (status := _statuses(database, tables, self._name).get(self._name)):
            raise Missing("the database has no such session")
        rows: dict[str, list[Json]] = {table.name: [] for table in tables}
        size = 0
        for table in tables:
            for row in self._select(database, table):
                rows[table.name].append(row)
                size += sum(len(cell) for cell in row.values() if isinstance(cell, str))
                if size > limit:
                    raise TooLarge(limit, remedy)
        return status, rows


def _known(database: Connection, tables: tuple[Table, ...]) -> list[Table]:
    """Gives the tables that it has, and refuses a schema that lacks what we go by."""
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        return []  # it has only just been made
    found = []
    for table in tables:
        columns = {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table.name,))}
        if not columns and table.is_optional:
            continue
        if missing := table.needs - columns:
            what = f"table {table.name} has no column {min(missing)}" if columns else f"there is no table {table.name}"
            raise Refused(f"has a schema that afterlog does not know ({what}); update afterlog")
        found.append(table)
    return found


def _statuses(database: Connection, tables: list[Table], only: str = "") -> dict[str, Status]:
    """Sums up each session's rows without reading their text. A row counts as one byte."""
    found: dict[str, list[tuple[int, object, object]]] = {}
    for table in tables:
        where = f"WHERE {table.owner} = :only" if only else ""
        query = f"SELECT {table.owner}, count(*), max({table.time}), {table.changes} FROM {table.name} {where}"
        for name, count, time, *changes in database.execute(f"{query} GROUP BY 1", {"only": only}):
            if table is tables[0] or name in found:
                found.setdefault(name, []).append((count, time, changes))
    return {
        name: Status(
            f"rows:{hashed(repr(sums), 12)}",
            sum(count for count, *_ in sums),
            max(_seconds(time) for _, time, _ in sums),
        )
        for name, sums in found.items()
    }


def _plain(cell: object) -> object:
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else cell


def _line(record: Json) -> bytes:
    line = jsonio.dumps(record)
    if b"Infinity" in line or b"NaN" in line:  # JSON has no such numbers, so they become strings
        import json

        line = jsonio.dumps(json.loads(line, parse_constant=str))
    return line + b"\n"


def directory(cell: object) -> str:
    """Gives a cell that can be a directory's path."""
    return cell if isinstance(cell, str) and "\0" not in cell and len(cell) < _LONGEST_PATH else ""


def _seconds(value: object) -> float:
    return value if isinstance(value, int | float) and 0 < value < _LAST_SECOND else 0


def record(table: str, row: Json, seconds: object, json_columns: tuple[str, ...] = (), **more: object) -> Json:
    """Makes a row's record. JSON in a cell is written as JSON, so that it can be read and redacted as such.

    It empties the row, so that a long session is not held in memory twice.
    """
    at = {"timestamp": clock.stamp(time)} if (time := _seconds(seconds)) else {}
    cells = {name: _unpacked(cell) if name in json_columns else cell for name, cell in row.items()}
    row.clear()
    return {"table": table, **at, **{name: value for name, value in more.items() if value}, "row": cells}


def _unpacked(cell: object) -> object:
    try:
        return jsonio.loads(cell.encode(errors="surrogateescape")) if isinstance(cell, str) else cell
    except ValueError:
        return cell
