"""Tables of any kind, read by column: a name in the header tells of the cells below. `rows` reads each across.

The state is a _Table, written out.
"""

from __future__ import annotations

import re

from .. import vocabulary
from ..styles import LOOSE, SETTING
from . import rows
from .page import Page
from .rows import Cell

_RULE = rb"(?:[-=+|:#> \t]|//|\xe2[\x94\x95][\x80-\xbf]|</?t(?:head|body)>)+"
_BEGINS_OTHER_OUTPUT = rb"[$%] |\w+[=>#]{1,2} |==> |#{2,} |\\\.\Z"  # a prompt, a heading, or the end of a COPY
_CROSSING = "─┼─".encode()
_FLAG = rb"[ \t]*(?:-\w, )?--[a-z]"
_ACCOUNT = rb"(?i)user|login|mail|account"
_LIST_OF_LABELS = rb"""[-+> \t]*[(\[](?:["'][\w -]+["'](?:, ?)?){2,}[)\]],?"""
_COPY = rb"COPY [^\s(]+ \(([^()]*)\) FROM stdin;"
_FLUSH = " flush"
_LONGEST_ROW = 16384
_MOST_ODD_ROWS = 2  # in a run: a remark, a cell's second row, or a note that output was cut
_TIGHT_START = rb'[-+]?(?:"[^"]*"|[\w\x80-\xff@.+ -]*)[,;][^ ]'  # of a row of CSV, unlike a sentence or code


class _Table:
    def __init__(self, delimiter: str, style: str, count: int, columns: list[list[str]]) -> None:
        """Describes a table of count columns. Each telling one has its index, its kind, and its offset in the row."""
        self.delimiter, self.style, self.count, self.columns = delimiter, style, count, columns
        self.is_flush = False  # an aligned header has no margin, so its rows have none either
        self.is_certain = style == SETTING  # or once a row has held a secret; only then does it outlast an odd row
        self.odd_rows = 0  # since the last that belonged to it

    @staticmethod
    def of(state: str) -> _Table:
        delimiter, style, numbers, *fields = state.removesuffix(_FLUSH).split()
        count, is_certain, odd_rows = map(int, (*numbers.split(":"), "0", "0")[:3])  # an older carry has only the count
        table = _Table(delimiter, style, count, [field.split(":") for field in fields])
        table.is_flush, table.is_certain, table.odd_rows = state.endswith(_FLUSH), bool(is_certain), odd_rows
        return table

    def __str__(self) -> str:
        numbers = f"{self.count}:{self.is_certain:d}:{self.odd_rows}"
        return " ".join([self.delimiter, self.style, numbers, *map(":".join, self.columns)]) + _FLUSH * self.is_flush


def read_row(page: Page, start: int, end: int, state: str) -> str:
    if end - start > _LONGEST_ROW:
        return ""
    table = _Table.of(state) if state else None
    if not (table and not table.odd_rows and _read_columns(page, start, end, table)):
        table = _read_first_row(page, start, end) or (table and _read_doubtful_row(page, start, end, table))
    return str(table or "")


def _read_doubtful_row(page: Page, start: int, end: int, table: _Table) -> _Table | None:
    """Reads a row that does not fit the table, or follows such a one. Gives the table, if it may still go on.

    The row may be the table's, or the start of something else. It counts as the table's only if it holds a secret.
    """
    if table.delimiter == "spaces":  # any text has gaps
        return None
    content = min(page.after_margin(start), end)
    row, cells = page.text[content:end], rows.split(page, start, content, end, table.delimiter)
    cells = _with_margin(page, start, content, end, table, cells)
    if len(cells) > 1 and _may_go_on(page, content, cells, table) and _offer_columns(page, cells, table, LOOSE):
        return table
    is_over = re.fullmatch(_RULE, row) or re.match(_BEGINS_OTHER_OUTPUT, row) or (table.odd_rows and len(cells) > 1)
    if is_over or (not row and table.delimiter != "comma"):  # CSV may have a blank row after each
        return None
    table.odd_rows += 1
    return table if table.is_certain and table.odd_rows <= _MOST_ODD_ROWS else None


def _read_first_row(page: Page, start: int, end: int) -> _Table | None:
    """Reads a row that belongs to no table so far. Gives the table that it is the header of, if any."""
    content = min(page.after_margin(start), end)
    if copy := re.compile(_COPY).match(page.text, min(page.after_indent(content), end), end):
        labels = [b"#"] * page.text.count(b"\t", start, content) + copy[1].replace(b'"', b"").split(b", ")
        return _header("tab", labels, [0] * len(labels))
    for delimiter in rows.DELIMITERS:
        if delimiter == "wiki" and not page.text.startswith(b"||", page.after_indent(content)):
            continue
        if delimiter == "list" and not re.compile(_LIST_OF_LABELS).fullmatch(page.text, content, end):
            continue
        cells = rows.split(page, start, content, end, delimiter)
        labels = rows.labels_of(page, cells)
        if len(cells) > 1 and any(map(rows.kind_of_column, labels)):
            # In a program's help no row is a header.
            if rows.read_across(page, cells, labels, delimiter) or re.compile(_FLAG).match(page.text, content, end):
                return None
            if table := _header(delimiter, labels, [cell[0] - content for cell in cells]):
                table.is_flush = delimiter == "spaces" and content == start
            return table
    return None


def _header(delimiter: str, labels: list[bytes], offsets: list[int]) -> _Table | None:
    is_framed = delimiter == "drawn" and len(labels) > 3 and not re.search(rb"\w", labels[-1])
    within = labels[1:-1] if is_framed else labels  # outside may stand the code that prints the table
    named = [label for label in within if label.strip(b"+- ") and not label.isdigit()]
    if len(named) < 2 or not all(re.fullmatch(rows.LABEL, label) for label in named):
        return None
    kinds = enumerate(map(rows.kind_of_column, labels))
    columns = [[str(index), kind, str(offsets[index])] for index, kind in kinds if kind]
    has_accounts = any(re.search(_ACCOUNT, label) and not rows.kind_of(label) for label in named)
    if not columns or (delimiter == "list" and len(named) == 2 and not has_accounts):  # a choice, and its label
        return None
    # Beside a column of accounts even a plain word is a password, unless this is a row of types, or may be code.
    is_data = has_accounts and delimiter not in ("spaces", "list") and vocabulary.ORDINARY.isdisjoint(named)
    return _Table(delimiter, SETTING if is_data else LOOSE, len(labels), columns[:16])


def _read_columns(page: Page, start: int, end: int, table: _Table) -> bool:
    """Offers the row's cells in the telling columns, if the row fits the table. Says whether it does."""
    content = start if table.is_flush else min(page.after_margin(start), end)
    if re.compile(_RULE).fullmatch(page.text, content, end) or page.text.find(_CROSSING, content, end) >= 0:
        return True
    is_aligned, cells = table.delimiter == "spaces", rows.split(page, start, content, end, table.delimiter)
    is_short = is_aligned and len(cells) < table.count
    has_a_word_below = is_short and _read_under_labels(page, content, end, table.columns)
    cells = _with_margin(page, start, content, end, table, cells)
    if len(cells) < 2 or (len(cells) != table.count and not is_aligned):
        return has_a_word_below
    _offer_columns(page, cells, table, table.style)
    rows.read_across(page, cells, rows.labels_of(page, cells), table.delimiter)
    return True


def _with_margin(page: Page, start: int, content: int, end: int, table: _Table, cells: list[Cell]) -> list[Cell]:
    """Splits the row again from its very start, if its cells are too few without the margin."""
    if content > start and len(cells) < table.count:
        unabridged = rows.split(page, start, start, end, table.delimiter)
        if len(unabridged) >= table.count:  # what looked like a margin is the first column: an id, or a time
            return unabridged
    return cells


def _may_go_on(page: Page, content: int, cells: list[Cell], table: _Table) -> bool:
    """Says whether a row that is ragged, or follows an odd one, is written as the table's rows are."""
    if table.delimiter in ("comma", "semicolon"):
        is_tight = re.compile(_TIGHT_START).match(page.text, page.after_indent(content))
        return table.is_certain and len(cells) <= table.count and bool(is_tight)
    has_frame = table.delimiter == "drawn" and not re.compile(rb"\w").search(page.text, *cells[0])
    return len(cells) == table.count or (has_frame and not table.odd_rows)


def _offer_columns(page: Page, cells: list[Cell], table: _Table, style: str) -> bool:
    # An aligned row may have more cells: an index with no label, or a cell with a gap in it.
    surplus = max(0, len(cells) - table.count) if table.delimiter == "spaces" else 0
    found = False
    for index, kind, *_ in table.columns:
        for start, end in cells[int(index) : int(index) + surplus + 1]:
            is_masked = page.text.startswith(b"\0", start, end)  # a second pass must walk the same way
            found |= is_masked or rows.offer(page, (start, end), kind, style)
    if found:
        table.is_certain, table.odd_rows = True, 0
    return found


def _read_under_labels(page: Page, start: int, end: int, columns: list[list[str]]) -> bool:
    """Offers each word that starts right under a telling label, and says whether there is one.

    A cell that fills its column stands only one space from the next.
    """
    is_aligned = False
    for _, kind, offset in (column for column in columns if len(column) == 3):  # an older carry has no offsets
        if word := re.compile(rb"(?<![^ ])\S+").match(page.text, start + int(offset), end):
            rows.offer(page, word.span(), kind, LOOSE)
            is_aligned = True
    return is_aligned
