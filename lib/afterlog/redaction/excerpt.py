"""The rows of a text in which a trigger occurs. No cue crosses a row's end, so no other row need be searched."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate

from .patterns import regex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .triggers import Triggers

_WORTH_CUTTING = range(1024, 1 << 22)  # beyond that, a list of rows could take too much memory
_WINDOW, _OVERLAP = 4096, 1024  # a cue that is longer than the overlap may be missed in a longer row
SHORT_ROW = 240  # a verdict on a row is remembered only up to this size
_AFTER_A_NUMBER = (b"\t", b"\\t", "→".encode())


class Excerpt:
    def __init__(self, starts: list[int], rows: list[bytes]) -> None:
        """Joins the rows. starts says where each stands in the whole text, in order."""
        self.starts = starts
        self.text = b"\n".join(rows)
        self._offsets = list(accumulate((len(row) + 1 for row in rows), initial=0))

    def search(self, cue: str, position: int) -> int | None:
        """Finds where the cue next occurs. Both position and the result are offsets in the whole text."""
        row = bisect_right(self.starts, position) - 1
        offset = min(self._offsets[row] + position - self.starts[row], self._offsets[row + 1]) if row >= 0 else 0
        if (start := _first(cue, self.text, offset)) is None:
            return None
        row = bisect_right(self._offsets, start) - 1
        return self.starts[row] + start - self._offsets[row]


def _first(cue: str, text: bytes, offset: int) -> int | None:
    """Finds the cue's first match from offset on.

    It searches a window at a time, or each of a giant row's hits could cost a search to the row's end.
    """
    while offset < len(text):
        if (stop := offset + _WINDOW) >= len(text):
            following = len(text)
        elif (row_end := text.rfind(b"\n", offset, stop + 1)) >= 0:
            stop, following = row_end, row_end + 1
        else:
            following = stop - _OVERLAP
        hit = regex(cue).search(text, offset, stop)
        if hit and hit.start() < following:
            return hit.start()
        offset = following
    return None


def unnumbered(row: bytes) -> bytes:
    """Replaces the row's line number, if it has one, with 1."""
    numbered = row.lstrip(b" ")
    rest = numbered.lstrip(b"0123456789")
    is_numbered = 0 < len(numbered) - len(rest) <= 7 and len(row) - len(numbered) <= 12
    return b"1" + rest if is_numbered and rest.startswith(_AFTER_A_NUMBER) else row


def whole(text: bytes) -> Excerpt:
    return Excerpt([0], [text])


def triggered_in(text: bytes, triggers: Triggers) -> tuple[set[int], Excerpt]:
    """Gives the numbers of the triggers in text, and its rows that show them. A short or giant text stays whole."""
    if not triggers.locates or len(text) not in _WORTH_CUTTING:
        return triggers.which(text), whole(text)
    hits = triggers.lines(text)
    starts = sorted(hits)
    ends = [text.find(b"\n", start) for start in starts]
    rows = [text[start : end if end >= 0 else None] for start, end in zip(starts, ends, strict=True)]
    return hits.numbers, Excerpt(starts, rows)
