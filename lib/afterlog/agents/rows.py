"""What the records of a session that was read from a database have in common. See afterlog-archive(5)."""

from __future__ import annotations

from ..base.jsonio import Json, members
from .records import Message, Records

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
        return super().conversation(self.latest(entries))


def row_of(record: Json) -> Json:
    return members(record.get("row"))
