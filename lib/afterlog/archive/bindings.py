"""Keeps a session's binding lines: every start and end, and of the rest only what is news."""

from __future__ import annotations

from ..base import jsonio
from ..base.files import Readable
from ..base.jsonio import Json
from . import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .books import Books
    from .folder import Folder


def read(folder: Folder) -> list[Json]:
    """Oldest first."""
    records = map(jsonio.record, folder.lines(layout.BINDINGS))
    return sorted(filter(None, records), key=lambda record: str(record.get("at")))


def write(books: Books, record: Json) -> bytes:
    """The line that was added, if any. Names are compared here, where both sides are redacted."""
    if record["event"] == "session.observed" and (known := read(books.folder)):
        last = known[-1]
        if str(last.get("at")) > record["at"]:
            return b""
        if last.get("event") != "session.end" and last.get("pid") in (None, record["pid"] or last.get("pid")):
            if _name(record) in (None, _name(last)):
                return b""
            record["event"] = "session.rename"
    for last in read(books.folder)[-1:] if record["event"] == "session.end" else ():
        if last.get("event") == "session.end" and last.get("pid") and record["pid"] in (None, last["pid"]):
            return b""  # Gemini CLI says it three times, the last as it goes
    line = jsonio.dumps(record) + b"\n"
    books.append(layout.BINDINGS, Readable(line))
    return line


def _name(record: Json) -> object:
    return record["name"].get("name") if isinstance(record.get("name"), dict) else None


def labels(records: Iterable[Json]) -> Json:
    """The session's team and episode: the last of each that it had."""
    return {
        field: record[field]["id"]
        for record in records
        for field in ("team", "episode")
        if isinstance(record.get(field), dict) and isinstance(record[field].get("id"), str)
    }
