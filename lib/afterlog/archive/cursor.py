"""How far a growing copy has got: `CONSUMED SIZE {our own fields}` on one line."""

from __future__ import annotations

from ..base import jsonio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..schema import Facts, Position
    from .schema import Entry


class Cursor:
    def __init__(self, size: int, source: Position, entry: Entry, facts: Facts) -> None:
        self.size = size  # of the copy
        self.source = source  # what guarded-read goes on from
        self.entry, self.facts = entry, facts  # enough to rebuild the manifest

    @classmethod
    def parse(cls, line: bytes) -> Cursor | None:
        """Reads a cursor. Gives None for another tool's offset, which is never trusted."""
        parts = line.split(b" ", 2)
        fields = jsonio.record(parts[2]) if len(parts) == 3 and parts[0].isdigit() and parts[1].isdigit() else None
        if not fields or not all(isinstance(fields.get(name), dict) for name in ("source", "entry", "facts")):
            return None
        return cls(int(parts[1]), fields["source"] | {"consumed": int(parts[0])}, fields["entry"], fields["facts"])

    def line(self) -> bytes:
        source = {name: value for name, value in self.source.items() if name != "consumed"}
        fields = jsonio.dumps({"source": source, "entry": self.entry, "facts": self.facts})
        return b"%d %d %b\n" % (self.source["consumed"], self.size, fields)


def token(cursor: Cursor | None) -> str:
    """Gives the name by which an item refers to the cursor that it started from."""
    if not cursor:
        return ""
    digests = cursor.source["digests"]
    return f"{cursor.source['consumed']}:{cursor.size}:{digests[0]}:{digests[-1]}"
