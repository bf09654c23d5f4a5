"""A terminal's screen kept as JSON: rows of cells, each a string of its own.

A secret may run through several, so the text is put together again, scanned, and each finding dealt back out.
"""

from __future__ import annotations

import re
from bisect import bisect_right

from .layers import BACKSLASH
from .spans import Span, merge, shift

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .fields import Fields


def find(text: bytes, fields: Fields, scan: Callable[[bytes], list[Span]]) -> list[Span]:
    """Scans the screen in two readings, as nothing says whether a full row was wrapped or happened to end there."""
    cells = list(re.finditer(fields.SCREEN_CELL, text))
    rows: list[list[bytes]] = []
    for cell in cells:
        if cell[1] or not rows:
            rows.append([])
        rows[-1].append(BACKSLASH.peel(cell[2]))
    found: dict[int, list[Span]] = {}
    for screen, starts, ends in dict.fromkeys(_assembled(rows, unwraps) for unwraps in (True, False)):
        for span in scan(screen):
            value = span.value
            for number in range(bisect_right(ends, span.start), bisect_right(starts, span.end - 1)):
                start, end = max(span.start, starts[number]), min(span.end, ends[number])
                if start < end:
                    piece = Span(start - starts[number], end - starts[number], span.rule, span.rank, value)
                    found.setdefault(number, []).append(piece)
                    value = b""
    lifted = (shift(BACKSLASH.lift(cells[n][2], merge(spans)), cells[n].start(2)) for n, spans in found.items())
    return [span for spans in lifted for span in spans]


def _assembled(rows: list[list[bytes]], unwraps: bool) -> tuple[bytes, tuple[int, ...], tuple[int, ...]]:
    """Joins the rows without their padding, and gives where in that text each cell starts and ends."""
    screen, starts, ends = bytearray(), [], []
    for row in rows:
        whole = b"".join(row)
        goes_on = unwraps and not whole.endswith(b"  ")
        position = len(screen)
        screen += whole if goes_on else whole.rstrip(b" ")
        for cell in row:
            starts.append(min(position, len(screen)))
            ends.append(min(position := position + len(cell), len(screen)))
        screen += b"" if goes_on else b"\n"
    return bytes(screen), tuple(starts), tuple(ends)
