"""What the records of a session that was read from a database have in common. See afterlog-archive(5)."""

from __future__ import annotations

from ..base.jsonio import Json, members
from .records import NOTICE, WENT_BACK, Message, Records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


class RowRecords(Records):
    revises = True
    tables: tuple[str, ...]

    def is_own(self, record: Json) -> bool:
        return record.get("table") in self.tables and "row" in record

    def record_id(self, record: Json) -> object:
        key = row_of(record).get("id")
        return None if key is None else f"{record.get('table')} {key}"

    def latest(self, entries: Iterable[Json | Message]) -> list[Json | Message]:
        """Gives each row as it was last, in the place where it first stood."""
        found: dict[object, Json | Message] = {}
        for number, entry in enumerate(entries):
            found[number if isinstance(entry, Message) else self.record_id(entry) or number] = entry
        return list(found.values())

    def conversation(self, entries: Iterable[Json | Message]) -> Iterator[Message]:
        """Gives what was undone too, and says where the session goes on without it."""
        rows = self.latest(entries)
        undone, last = self.undone([row for row in rows if isinstance(row, dict)]), None
        for row in rows:
            is_undone = isinstance(row, dict) and self.record_id(row) in undone
            for message in super().conversation([row]):
                if last and not is_undone:
                    yield Message(NOTICE, WENT_BACK, message.at, last.key)
                last = message if is_undone else None
                yield message
        if last:
            yield Message(NOTICE, WENT_BACK, last.at, last.key)

    def undone(self, latest: list[Json]) -> set[object]:
        """Gives the ids of the records that the user took back."""
        raise NotImplementedError


def row_of(record: Json) -> Json:
    return members(record.get("row"))
