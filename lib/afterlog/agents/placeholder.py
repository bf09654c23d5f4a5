"""What stands in for a line that cannot be stored."""

from __future__ import annotations

from ..base import jsonio

_LINKS = ("parentUuid", "uuid", "sessionId", "timestamp")
_EDGE = 8192


def placeholder(line: bytes, reason: str) -> bytes:
    """A record with the line's place in the conversation and nothing else. line may be just its two ends."""
    withheld = {"type": "system", "subtype": "afterlog_withheld", "content": f"A line was withheld: {reason}"}
    return jsonio.dumps({"parentUuid": None, **links(line), **withheld})


def links(line: bytes) -> jsonio.Json:
    import re

    record = jsonio.record(line)
    if record is None:
        edges = line[:_EDGE] + line[-_EDGE:]
        found = {name: re.findall(rb'"%b": ?"([\w.:-]+)"' % name.encode(), edges) for name in _LINKS}
        # The parent is named before the message, the others after it.
        record = {name: values[0 if name == "parentUuid" else -1].decode() for name, values in found.items() if values}
    return {name: record[name] for name in _LINKS if re.fullmatch(r"[\w.:-]{1,64}", str(record.get(name) or ""))}
