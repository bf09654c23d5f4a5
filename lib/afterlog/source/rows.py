"""Finds the rows of a database's session that are new, or have changed, since its cursor."""

from __future__ import annotations

from .. import state
from ..agents.sources import Rows, Status
from ..archive.inventory import outline
from ..base.keyed import fingerprint
from .growth import Growth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..archive.cursor import Cursor
    from ..schema import Outline, Position


class RowGrowth(Growth):
    """The cursor holds a keyed digest of each row as it was last copied. One that has none there is a new line."""

    def __init__(self, source: Rows, cursor: Cursor | None) -> None:
        self._rows, self._key_digest = source, fingerprint(b"", state.key())
        self._digests = [fingerprint(line, state.key()) for line in source.lines]
        is_ours = cursor and "rows" in cursor.source and cursor.source["digests"][0] == self._key_digest
        last = cursor.source if cursor and is_ours else None
        self._copied = set(last["rows"].split()) if last else set()
        if last and "outline" in last and last["outline"] == self._rows_outline():  # purge has masked them
            self._copied = set(self._digests)
        new = [line for line, digest in zip(source.lines, self._digests, strict=True) if digest not in self._copied]
        super().__init__(Rows(new, Status("", 0, 0)), None, thorough=True)
        self._consumed = last["consumed"] if last else 0
        if last:
            self.resumes, self.line, self.carry = True, last["lines"], last["carry"]

    def position(self) -> Position:
        copied = " ".join(filter(self._copied.__contains__, self._digests))
        return {**super().position(), "rows": copied}

    def position_with_outline(self) -> Position:
        return self.position() if self.unread else {**self.position(), "outline": self._rows_outline()}

    def _rows_outline(self) -> Outline:
        digest, lines = outline(self._rows.lines)
        return {"digest": digest, "lines": lines, "is_ended": True}

    def _position(self, lines: int) -> Position:
        return {
            "consumed": self._consumed + self._segments.size,
            "digests": [self._key_digest],
            "lines": lines,
            "signature": self._rows.signature,
            "checked": True,
            "rows": " ".join(self._digests),
        }
