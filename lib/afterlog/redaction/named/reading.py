"""Calls each reader whose cues a text shows, and carries their states from row to row.

A reader has `read_at(page, position)`, called at each cue, if what it reads lies within a row. Otherwise it has
`read_row(page, start, end, state)`, called for a row with a cue and then for each row until the state that it returns
is empty. A state is made of fixed words and numbers, never of input, since a cursor keeps it between passes.
"""

from __future__ import annotations

from importlib import import_module

from ..patterns import regex
from ..spans import Span
from .cues import IN_ENGLISH, Cues
from .page import Page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

ACROSS_ROWS = ("announcements", "tables", "inserts", "documents", "commands")
_ROWS_ABOVE = {"documents": 4}  # a value may come before the sibling that tells of it


def read(
    text: bytes, cued: Cues, carry: str, label: Callable[[bytes, str], str], across_rows_only: bool
) -> tuple[list[Span], str]:
    """The findings, and what the next row needs to know."""
    page = Page(text, label)
    states = dict(state.partition("=")[::2] for state in carry.split("|") if state)
    carried = []
    for name in IN_ENGLISH:
        cues, state = cued.get(name, []), states.get(name, "")
        if not (cues or state) or (across_rows_only and name not in ACROSS_ROWS):
            continue
        reader = import_module(f"{__package__}.{name}")  # most inputs need none of them
        if name not in ACROSS_ROWS:
            _read_at_cues(page, cues, reader.read_at)
        elif state := _read_rows(page, cues, state, reader.read_row, _ROWS_ABOVE.get(name, 0)):
            carried.append(f"{name}={state}")
    return page.spans, "|".join(carried)


def _read_at_cues(page: Page, cues: list[str], read_at: Callable[[Page, int], int]) -> None:
    for cue in cues:
        position = 0
        while position < len(page.text) and (hit := regex(cue).search(page.text, position)):
            position = max(read_at(page, hit.start()), hit.start() + 1)


def _read_rows(
    page: Page, cues: list[str], state: str, read_row: Callable[[Page, int, int, str], str], rows_above: int
) -> str:
    text, position, cued_to = page.text, 0, -1
    hits = dict.fromkeys(cues, -1)
    while position < len(text) or position == 0:
        if not state and position > cued_to:
            for cue, start in hits.items():
                if start < position:
                    hit = regex(cue).search(text, position)
                    hits[cue] = hit.start() if hit else len(text)
            start = cued_to = min(hits.values(), default=len(text))
            if start == len(text):
                break
            for _ in range(rows_above + 1):
                start = max(text.rfind(b"\n", position, max(start, position)), position - 1)
            position = start + 1
        end = page.row_end(position)
        state = read_row(page, position, end - 1 if text.endswith(b"\r", position, end) else end, state)
        position = end + 1
    return state
