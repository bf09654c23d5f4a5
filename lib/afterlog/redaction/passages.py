"""Tells a false alarm from the text around it, so that its record, often a whole file, need not be scanned.

Nothing is masked from a passage. If one is in any doubt, the record is scanned after all.
"""

from __future__ import annotations

from functools import cache, lru_cache

from ..base.lines import line_at
from .excerpt import SHORT_ROW, unnumbered
from .jsonwalk import decoded, stands_alone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .catalog import Catalog
    from .fields import Fields
    from .scanner import Scanner
    from .triggers import Hits, Report, Triggers

# How far around a trigger its rule or reader may look. To go on below that, a reader carries a state from row to row.
_REACH, _ROWS_ABOVE = 512, 5
_MOST_ROWS = 8192
_MOST_NEW_ROWS = 32  # in a record; one scan of it all costs less than more

Range = tuple[int, int]


class Passages:
    def __init__(self, catalog: Catalog, triggers: Triggers, scanner: Scanner, fields: Fields) -> None:
        self._catalog, self._triggers, self._scanner, self._fields = catalog, triggers, scanner, fields
        self._starts_in_row, self._looking_up = cache(catalog.starts_in_row), catalog.cuing("documents")
        # A session shows the same code again and again.
        self._row_is_idle = lru_cache(_MOST_ROWS)(scanner.is_idle)
        self._row_explains = lru_cache(_MOST_ROWS)(self._explains)

    def false_alarms(self, block: bytes, hits: Hits) -> set[int]:
        """Gives the offsets of the records whose triggers all lead to nothing."""
        return {start for start, reports in hits.reports.items() if self._are_idle(line_at(block, start), reports)}

    def _are_idle(self, line: bytes, reports: list[Report]) -> bool:
        is_record = line.startswith(b'{"') and b"}" in line[-3:]
        if not is_record or not all(self._catalog.is_local(number) for _, number in reports):
            return False
        plain = line.replace(b"\\\\", b"__").replace(b'\\"', b"__")  # each quote and \n that is left is what it seems
        passages: list[Range] = []
        string, most_misses = (0, -1), self._row_is_idle.cache_info().misses + _MOST_NEW_ROWS
        for end, number in sorted(reports):
            position = _before_what_ends_a_row(plain, end)
            if not string[0] <= position <= string[1]:
                string = plain.rfind(b'"', 0, position) + 1, plain.find(b'"', position)
                if string[1] < 0 or not stands_alone(line, *string):
                    return False
            if self._row_is_idle.cache_info().misses > most_misses:
                return False
            if self._is_settled_by(line, _short_row(plain, string, position), end, number):
                continue
            if not self._explains(line[max(string[0], end - _REACH) : end + 1], number):
                return False
            _cover(passages, plain, string, position)
        return all(self._scanner.is_idle(line[start:stop]) for start, stop in passages)

    def _is_settled_by(self, line: bytes, row: Range, end: int, number: int) -> bool:
        start, stop = row
        return (
            stop - start <= SHORT_ROW
            and self._starts_in_row(number)
            and self._row_explains(unnumbered(line[start : end + 1]), number)
            and self._row_is_idle(raw := unnumbered(line[start:stop]))
            and not (number in self._looking_up and _tells_of_rows_above(raw, self._fields))
        )

    def _explains(self, raw: bytes, number: int) -> bool:
        """Says whether the trigger ends just before raw's last byte.

        One that began before raw, as in a member's name, does not.
        """
        return (len(raw) - 1, number) in self._triggers.reports(raw)


@lru_cache(_MOST_ROWS)
def _tells_of_rows_above(raw: bytes, fields: Fields) -> bool:
    from .named.documents import tells

    return tells(decoded(raw), fields)


def _before_what_ends_a_row(plain: bytes, end: int) -> int:
    """Moves a trigger's end back over what it may take in: an escaped newline, or a string's quote and brackets."""
    last = plain[max(0, end - 8) : end]
    return end - len(last) + len(last.rstrip(b'"}],').removesuffix(b"\\n"))


def _short_row(plain: bytes, string: Range, position: int) -> Range:
    """Gives the range of the row at position, or of enough of it to show that it is not short."""
    first, last = max(string[0], position - SHORT_ROW - 1), min(string[1], position + SHORT_ROW + 1)
    before, after = plain.rfind(b"\\n", first, position), plain.find(b"\\n", position, last)
    return first if before < 0 else before + 2, last if after < 0 else after


def _cover(passages: list[Range], plain: bytes, string: Range, position: int) -> None:
    """Adds the string's rows that are within reach of position, or lengthens the last passage to take them in."""
    opening, closing = string
    covered = passages[-1][1] if passages else -1
    if covered >= min(position + _REACH, closing):
        return
    start, floor = position - _REACH, max(opening, covered)
    for _ in range(_ROWS_ABOVE):
        start = plain.rfind(b"\\n", floor, max(floor, start))
    if start < 0:
        start = passages.pop()[0] if covered >= opening else opening
    else:
        start += 2
    stop = plain.find(b"\\n", position + _REACH, closing)
    passages.append((start, closing if stop < 0 else stop))
