"""Tables for people. rich's would take several times as long as all the rest of `list`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from ..base.program import printable
from . import fitting, output

_GAP = "  "
_LEGIBLE, _NARROWEST = 16, 8  # of a column that is cut: before spare ones go, and after


@dataclass
class Column:
    """A table's column. Its other fields say how it gives way where the table is too wide."""

    heading: str
    is_number: bool = False
    brief: Callable[[str], str] | None = None
    cut: Callable[[str, int], str] | None = None
    is_spare: bool = False


def print_table(
    columns: Sequence[Column],
    rows: Iterable[Sequence[object]],
    notes: Sequence[str | None] = (),
    footer: Sequence[str] = (),
) -> None:
    """Leaves out each column that is empty throughout. A row's note goes below it, whole, since it may be a command."""
    filled = [
        _Filled(column, [printable(str("-" if cell is None else cell)) for cell in cells])
        for column, cells in zip(columns, zip(*rows, strict=True), strict=True)
        if any(cell not in (None, "") for cell in cells)
    ]
    if fitting.is_wanted():
        filled = _fitted(filled, fitting.columns())
        footer = [line[start:end] for line in footer for start, end in fitting.breaks(line, fitting.columns())]
    output.page(chain(_lines(filled, notes), ["", *footer] if footer else []))


class _Filled:
    def __init__(self, column: Column, cells: list[str]) -> None:
        self.column, self.cells = column, cells
        self._widths = list(map(fitting.width, (column.heading, *cells)))
        self.width = max(self._widths)

    def padded(self) -> Iterator[str]:
        column = self.column
        for text, width in zip((column.heading, *self.cells), self._widths, strict=True):
            if width > self.width and column.cut:
                text = column.cut(text, self.width)
                width = fitting.width(text)
            padding = " " * (self.width - width)
            yield padding + text if column.is_number else text + padding


def _fitted(filled: list[_Filled], room: int) -> list[_Filled]:
    def excess(longest_cut: int = sys.maxsize) -> int:
        widths = (min(each.width, longest_cut) if each.column.cut else each.width for each in filled)
        return sum(widths) + len(_GAP) * (len(filled) - 1) - room

    if excess() > 0:
        filled = [_Filled(f.column, list(map(f.column.brief, f.cells))) if f.column.brief else f for f in filled]
    while excess(_LEGIBLE) > 0 and (spare := [each for each in filled if each.column.is_spare]):
        filled.remove(spare[-1])
    yielding = [each for each in filled if each.column.cut]
    while yielding and excess() > 0 and (widest := max(yielding, key=lambda each: each.width)).width > _NARROWEST:
        widest.width -= 1
    return filled


def _lines(filled: list[_Filled], notes: Sequence[str | None]) -> Iterator[str]:
    for number, cells in enumerate(zip(*(each.padded() for each in filled), strict=True)):
        line = _GAP.join(cells).rstrip()
        yield line if number else output.styled(line, bold=True)
        if 0 < number <= len(notes) and (note := notes[number - 1]):
            yield f"    {printable(note)}"
