"""OpenCode's database. It also holds credentials, in tables that are not named here."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ... import config
from ...base import dirs
from ...base.jsonio import Json, members
from ..databases import DatabaseSources, Table, directory, record
from ..records import count

_TIMES = "time_created time_updated"
_UPDATED = "time_updated / 1000.0"
_CHANGES = "total(time_updated % 1000000000)"  # small enough for the sum to be exact
_SESSION_JSON = ("permission", "model", "metadata", "revert", "summary_diffs")


class OpenCodeSources(DatabaseSources):
    tables = (
        Table("session", "id", f"directory title parent_id {_TIMES}", _UPDATED, "title, directory"),
        Table("message", "session_id", f"id data {_TIMES}", _UPDATED, _CHANGES),
        Table("part", "session_id", f"id message_id data {_TIMES}", _UPDATED, _CHANGES),
        Table("session_message", "session_id", f"id data {_TIMES}", _UPDATED, _CHANGES, is_optional=True),
    )

    def databases(self) -> list[str]:
        """Lists them all, as a build from another channel than the usual has a database of its own."""
        home = self.agent.home()
        own = sorted(e.path for e in dirs.entries(home) if e.name.startswith("opencode") and e.name.endswith(".db"))
        named = config.AGENT_HOMES[self.agent.name].text()
        return [*own, os.path.join(home, named)] if named else own

    def records_of(self, rows: dict[str, list[Json]]) -> Iterator[Json]:
        """Puts each part after its message, and has it say whose it is, so that a line can be read alone.

        A deleted row leaves no other trace, so a message says which it follows. The first names the session.
        """
        for row in rows["session"]:
            yield record("session", row, _created(row), _SESSION_JSON, cwd=directory(row.get("directory")))
        parts: dict[object, list[Json]] = {}
        for row in sorted(rows["part"], key=lambda row: str(row.get("id"))):
            parts.setdefault(row.get("message_id"), []).append(row)
        last = None
        for row in sorted(rows["message"], key=_order):
            key, created = row.get("id"), _created(row)
            yield (message := record("message", row, created, ("data",), follows=last or row.get("session_id")))
            last, role = key, members(message["row"].get("data")).get("role")
            yield from (_part(part, created, role) for part in parts.pop(key, ()))
        yield from (_part(part, _created(part), None) for orphans in parts.values() for part in orphans)
        for row in sorted(rows["session_message"], key=_order):
            yield record("session_message", row, _created(row), ("data",))


def _part(row: Json, seconds: float, role: object) -> Json:
    """Goes by its message's time, since a part's own is that of the import or the fork that wrote it."""
    return record("part", row, seconds, ("data",), role=role)


def _created(row: Json) -> float:
    return count(row.get("time_created")) / 1000


def _order(row: Json) -> tuple[float, str]:
    return _created(row), str(row.get("id"))
