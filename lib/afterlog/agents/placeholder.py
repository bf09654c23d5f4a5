"""A record's place in its conversation, and the placeholder that keeps it when the line cannot be stored."""

from __future__ import annotations

from ..base import jsonio

_LINKS = ("parentUuid", "uuid", "sessionId", "timestamp")
_EDGE = 8192


def placeholder(line: bytes, reason: str) -> bytes:
    """Makes a record with the line's place in the conversation and nothing else. line may be just its two ends.

    Its shape is part of the archive's format, and so the same for every agent.
    """
    withheld = {"type": "system", "subtype": "afterlog_withheld", "content": f"A line was withheld: {reason}"}
    return jsonio.dumps({"parentUuid": None, **_links(line), **withheld})


def landmarks(line: bytes) -> list[str]:
    """Gives a record's id and time, of whichever agent. Pushed manifests hold a digest of them, so they are fixed."""
    return [str(value) for name, value in _links(line).items() if name in ("uuid", "timestamp")]


def _links(line: bytes) -> jsonio.Json:
    import re

    record = jsonio.record(line)
    if record is None:
        edges = line[:_EDGE] + line[-_EDGE:]
        found = {name: re.findall(rb'"%b": ?"([\w.:-]+)"' % name.encode(), edges) for name in _LINKS}
        # The parent is named before the message, the others after it.
        record = {name: values[0 if name == "parentUuid" else -1].decode() for name, values in found.items() if values}
    return {name: record[name] for name in _LINKS if re.fullmatch(r"[\w.:-]{1,64}", str(record.get(name) or ""))}
