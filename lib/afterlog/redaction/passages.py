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
    from .scanner import Scanner
    from .triggers import Hits, Report, Triggers

# No rule looks further from its trigger, but by carrying a state on from row to row.
_REACH = 512
_MOST_ROWS = 8192

Range = tuple[int, int]


class Passages:
    def __init__(self, catalog: Catalog, triggers: Triggers, scanner: Scanner) -> None:
        self._triggers, self._scanner = triggers, scanner
        self._stays_in_row, self._abroad = cache(catalog.stays_in_row), catalog.abroad
        self._looking_up = catalog.cuing("documents")
        # A session shows the same code again and again.
        self._row_is_idle = lru_cache(_MOST_ROWS)(scanner.is_idle)
        self._row_explains = lru_cache(_MOST_ROWS)(self._explains)

    def false_alarms(self, block: bytes, hits: Hits) -> set[int]:
        """The offsets of the records whose triggers all lead to nothing."""
        return {start for start, reports in hits.reports.items() if self._are_idle(line_at(block, start), reports)}

    def _are_idle(self, line: bytes, reports: list[Report]) -> bool:
        if not (line.startswith(b'{"') and b"}" in line[-3:]):
            return False
        plain = line.replace(b"\\\\", b"__").replace(b'\\"', b"__")  # each quote and \n that is left is what it seems
        passages: list[Range] = []
        string = 0, -1
        for end, number in sorted(reports):
            if number == self._abroad:  # such a word makes its glued forms count, anywhere in the string
                return False
            position = _before_what_ends_a_row(plain, end)
            if not string[0] <= position <= string[1]:
                string = plain.rfind(b'"', 0, position) + 1, plain.find(b'"', position)
                if string[1] < 0 or not stands_alone(line, *string):
                    return False
            near = max(string[0], position - SHORT_ROW - 1), min(string[1], position + SHORT_ROW + 1)
            if self._is_settled_by(line, _rows(plain, near, position, 0), end, number):
                continue
            start, stop = passages[-1] if passages else (0, -1)
            if stop < min(position + _REACH, string[1]):
                start, stop = _rows(plain, (max(start, string[0]), string[1]), position, _REACH)
            if end - start < _REACH and not self._explains(line[start : end + 1], number):
                return False
            if passages and start <= passages[-1][1]:
                start = passages.pop()[0]
            passages.append((start, stop))
        return all(self._scanner.is_idle(line[start:stop]) for start, stop in passages)

    def _is_settled_by(self, line: bytes, row: Range, end: int, number: int) -> bool:
        start, stop = row
        return (
            stop - start <= SHORT_ROW
            and self._stays_in_row(number)
            and self._row_explains(unnumbered(line[start : end + 1]), number)
            and self._row_is_idle(raw := unnumbered(line[start:stop]))
            and not (number in self._looking_up and _tells_of_rows_above(raw))
        )

    def _explains(self, raw: bytes, number: int) -> bool:
        """Does the trigger end just before raw's last byte? One that began earlier, as in a member's name, does not."""
        return (len(raw) - 1, number) in self._triggers.reports(raw)


@lru_cache(_MOST_ROWS)
def _tells_of_rows_above(raw: bytes) -> bool:
    from .named.documents import tells

    return tells(decoded(raw))


def _before_what_ends_a_row(plain: bytes, end: int) -> int:
    """A trigger may take in an escaped newline, or the quote and brackets after its string."""
    last = plain[max(0, end - 8) : end]
    return end - len(last) + len(last.rstrip(b'"}],').removesuffix(b"\\n"))


def _rows(plain: bytes, string: Range, position: int, reach: int) -> Range:
    """The rows of the string that come within reach of position."""
    opening, closing = string
    before = plain.rfind(b"\\n", opening, max(opening, position - reach))
    after = plain.find(b"\\n", position + reach, closing)
    return opening if before < 0 else before + 2, closing if after < 0 else after
