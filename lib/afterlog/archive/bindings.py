"""Keeps a session's binding lines: every start and end, and of the rest only what is news."""

from __future__ import annotations

from ..base import clock, jsonio
from ..base.files import Readable
from . import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..schema import Binding
    from .books import Books
    from .folder import Folder
    from .schema import Labels


def parse(line: bytes) -> Binding:
    """Gives no fields for a damaged line."""
    return jsonio.record(line) or {}  # type: ignore[return-value]  # a cast would load `typing`


def read(folder: Folder) -> list[Binding]:
    """Reads a session's lines, oldest first."""
    records = map(parse, folder.lines(layout.BINDINGS))
    return sorted(filter(None, records), key=lambda record: str(record.get("at")))


def write(books: Books, record: Binding) -> bytes:
    """Adds a line if it is news, and gives what was added. Names are compared here, where both are redacted."""
    if record["event"] == "session.observed" and (known := read(books.folder)):
        last = known[-1]
        if record["at"] < str(last.get("at")) <= clock.stamp():  # unless the clock has been set back
            return b""
        if last.get("event") != "session.end" and last.get("pid") in (None, record["pid"] or last.get("pid")):
            if _name(record) in (None, _name(last)):
                return b""
            record["event"] = "session.rename"
    if record["event"] == "session.end" and (known := read(books.folder)):
        last = known[-1]
        if last.get("event") == "session.end" and last.get("pid") and record["pid"] in (None, last["pid"]):
            return b""  # Gemini CLI says it three times, the last as it goes
    line = jsonio.dumps(record) + b"\n"
    books.append(layout.BINDINGS, Readable(line))
    return line


def _name(record: Binding) -> object:
    return jsonio.members(record.get("name")).get("name")


def label(labelled: Labels, records: Iterable[Binding]) -> None:
    """Notes the session's team and episode: the last of each that it had."""
    for record in records:
        if isinstance(team := jsonio.members(record.get("team")).get("id"), str):
            labelled["team"] = team
        if isinstance(episode := jsonio.members(record.get("episode")).get("id"), str):
            labelled["episode"] = episode
