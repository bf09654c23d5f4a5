"""Calls each reader whose cues a text shows, and carries their states from row to row.

A reader has `read_at(page, position)`, called at each cue, if what it reads lies within a row. Otherwise it has
`read_row(page, start, end, state)`, called for a row with a cue and then for each row until the state that it returns
is empty. A state is made of fixed words and numbers, never of input, since a cursor keeps it between passes.
"""

from __future__ import annotations

from importlib import import_module

from ..carry import rows_of, states_in
from ..excerpt import SHORT_ROW, Excerpt, unnumbered, whole
from ..spans import Span
from .cues import IN_ENGLISH, Cues
from .cues_abroad import ABROAD
from .page import Page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

    from ..fields import Fields

ACROSS_ROWS = ("announcements", "continuations", "tables", "inserts", "documents", "commands")
# A value may come before the sibling that tells of it. Such a reader's `tells` says if going back is worthwhile.
_ROWS_ABOVE = {"documents": 4}
_MOST_IDLE = 4096

# Rows in which a cue led to nothing. A session shows the same code again and again, under other line numbers.
_idle: set[tuple[str, bytes]] = set()


def read(
    text: bytes,
    excerpt: Excerpt,
    cued: Cues,
    carry: str,
    label: Callable[[bytes, str], str],
    fields: Fields,
    across_rows_only: bool,
) -> tuple[list[Span], str]:
    """Runs the readers that are cued or under way. Gives their findings, and what the next row needs to know."""
    page = Page(text, label, fields)
    states, carried = states_in(carry), {}
    for name in IN_ENGLISH:
        cues, state = cued.get(name, []), states.get(name, "")
        if not (cues or state) or (across_rows_only and name not in ACROSS_ROWS):
            continue
        reader = import_module(f"{__package__}.{name}")  # most inputs need none of them
        # Cues abroad also match a word that is glued to another, where their trigger does not.
        is_abroad = any(cue.removeprefix("(?m)") in ABROAD.get(name, ()) for cue in cues)
        rows = whole(text) if is_abroad else excerpt
        if name not in ACROSS_ROWS:
            _read_at_cues(page, rows, cues, reader.read_at)
        elif state := _read_rows(page, rows, cues, state, reader, _ROWS_ABOVE.get(name, 0)):
            carried[name] = state
    return [span for span in page.spans if (span.start, span.end) not in page.digests], rows_of(carried)


def _read_at_cues(page: Page, excerpt: Excerpt, cues: list[str], read_at: Callable[[Page, int], int]) -> None:
    for cue in cues:
        position, found = 0, len(page.spans)
        seen: set[tuple[str, bytes]] = set()
        while (start := excerpt.search(cue, position)) is not None:
            if (row := _short_row(page.text, start)) and (cue, row) in _idle:
                position = page.row_end(start) + 1
                continue
            position = max(read_at(page, start), start + 1)
            if row and len(seen) < _MOST_IDLE:
                seen.add((cue, row))
        if len(page.spans) == found:
            if len(_idle) > _MOST_IDLE:
                _idle.clear()
            _idle.update(seen)


def _short_row(text: bytes, position: int) -> bytes:
    """Gives the row at position with 1 for any line number, or nothing if it is long."""
    floor = max(0, position - SHORT_ROW - 1)
    start, end = text.rfind(b"\n", floor, position) + 1 or floor, text.find(b"\n", position, position + SHORT_ROW + 1)
    end = len(text) if end < 0 else end
    return unnumbered(text[start:end]) if end - start <= SHORT_ROW else b""


def _read_rows(page: Page, excerpt: Excerpt, cues: list[str], state: str, reader: ModuleType, rows_above: int) -> str:
    text, position, cued_to = page.text, 0, -1
    hits = dict.fromkeys(cues, -1)
    while position < len(text) or position == 0:
        if not state and position > cued_to:
            for cue, start in hits.items():
                if start < position:
                    hit = excerpt.search(cue, position)
                    while hit is not None and rows_above and not _may_tell(page, hit, reader.tells):
                        hit = excerpt.search(cue, page.row_end(hit) + 1)
                    hits[cue] = len(text) if hit is None else hit
            start = cued_to = min(hits.values(), default=len(text))
            if start == len(text):
                break
            for _ in range(rows_above + 1):
                start = max(text.rfind(b"\n", position, max(start, position)), position - 1)
            position = start + 1
        end = page.row_end(position)
        state = reader.read_row(page, position, position + len(text[position:end].rstrip(b" \r")), state)
        position = end + 1
    return state


def _may_tell(page: Page, position: int, tells: Callable[[bytes, Fields], bool]) -> bool:
    """Says whether the row at position may tell of others. A long one is taken to, without asking `tells`."""
    row = _short_row(page.text, position)
    return not row or tells(row.removesuffix(b"\r"), page.fields)
