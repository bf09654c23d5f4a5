"""Tables of any kind, read by row (a name, then its value) and by column (a name in the header).

The state is a _Table, written out.
"""

from __future__ import annotations

import re

from .. import names, vocabulary
from ..styles import ARGUMENT, LOOSE, SETTING
from . import values
from .page import Page

Cell = tuple[int, int]

# In the order in which they are tried. A bar with no space beside it may be part of a value.
_DELIMITERS = {
    "drawn": rb"\xe2\x94[\x82\x83\x86]|\xe2\x95\x91|(?<![^ ])\|++|(?<!\\)\|++(?![^ ])",
    "wiki": rb"\|\|?",  # Jira doubles the bars of a header
    "bar": rb"\|",
    "html": rb"</(?:t[dh]|dt|dd)>(?:[ ]?<(?:t[dh]|dd|/tr)[^<>]{0,80}>)?|(?:<tr>)?<(?:t[dh]|dt)\b[^<>]{0,80}>",
    # As code prints a row. Its brackets make an empty cell at each end.
    "list": rb""""[^"]*+"|'[^']*+'|(?P<delimiter>\A[-+> \t]*[(\[]|,(?!\Z)|[)\]],?\Z)""",
    "tab": rb"\t",
    "spaces": rb"[ ]{2,}",
    "dots": rb"\.{4,}",
    "comma": rb'"(?>[^"]|"")*+"|(?P<delimiter>,)',
    "semicolon": rb'"(?>[^"]|"")*+"|(?P<delimiter>;)',
}
_LABEL = rb"\(?[A-Za-z_\x80-\xff#/](?:[\w\x80-\xff./()#-]|[ ](?![ ])){0,63}:?"
_BLANK = rb" *[-+>]? *"  # also in a diff, or quoted
_RULE = rb"(?!%b\Z)(?:[-=+|:#> \t]|//|\xe2[\x94\x95][\x80-\xbf]|</?t(?:head|body)>)+" % _BLANK
_BEFORE_A_TABLE = rb"""\A(?:[^"'`]{0,200}[=( ]b?["'`]{1,3}(?=[^"'`]*\Z))?(?:[-+#> "]|//)*"""
_CROSSING = "─┼─".encode()
_FLAG = rb"[ \t]*(?:-\w, )?--[a-z]"
_TYPE = rb"(?i)(?:secure)?string|str|REG_SZ"
_ACCOUNT = rb"(?i)user|login|mail|account"
# A value after its user, or before a remark or a tick.
_IN_COMPANY = rb"(?:`?[a-z][\w.@+-]*`? / )?`?([^\s`]+)`?(?: \(([^()]*)\)| [\x80-\xff]{3,7})?"
_LIST_OF_LABELS = rb"""[-+> \t]*[(\[](?:["'][\w -]+["'](?:, ?)?){2,}[)\]],?"""
_COPY = rb"COPY [^\s(]+ \(([^()]*)\) FROM stdin;"
_DIGEST = "digest"  # as the kind of a column: a list of secrets shows these in place of their values
_FLUSH = " flush"
_LONGEST_ROW = 16384
_MOST_ODD_ROWS = 2  # in a run: a remark, a cell's second row, or a note that output was cut
_LOWER_OR_ID = rb"[a-z0-9_.@-]+"
_TIGHT_START = rb'[-+]?(?:"[^"]*"|[\w@.+-]*)[,;][^ ]'  # of a row of CSV, unlike a sentence or code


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
    if not (table and _read_columns(page, start, end, table)):
        table = _read_first_row(page, start, end) or (table and _past_an_odd_row(page, start, end, table))
    return str(table or "")


def _past_an_odd_row(page: Page, start: int, end: int, table: _Table) -> _Table | None:
    """Lets a table outlast a row that does not fit. A rule ends it, and a blank row ends any but CSV."""
    row = page.text[min(page.after_margin(start), end) : end]
    is_last = table.delimiter != "comma" if re.fullmatch(_BLANK, row) else re.fullmatch(_RULE, row)
    if is_last or not table.is_certain or table.delimiter == "spaces" or table.odd_rows == _MOST_ODD_ROWS:
        return None
    table.odd_rows += 1
    return table


def _read_first_row(page: Page, start: int, end: int) -> _Table | None:
    """Reads a row that belongs to no table so far. Gives the table that it is the header of, if any."""
    content = min(page.after_margin(start), end)
    if copy := re.compile(_COPY).match(page.text, min(page.after_indent(content), end), end):
        labels = [b"#"] * page.text.count(b"\t", start, content) + copy[1].replace(b'"', b"").split(b", ")
        return _header("tab", labels, [0] * len(labels))
    for delimiter in _DELIMITERS:
        if delimiter == "wiki" and not page.text.startswith(b"||", page.after_indent(content)):
            continue
        if delimiter == "list" and not re.compile(_LIST_OF_LABELS).fullmatch(page.text, content, end):
            continue
        cells = _cells(page, start, content, end, delimiter)
        labels = _labels(page, cells)
        if len(cells) > 1 and any(map(_kind_of_column, labels)):
            # In a program's help no row is a header.
            if _read_across(page, cells, labels, delimiter) or re.compile(_FLAG).match(page.text, content, end):
                return None
            if table := _header(delimiter, labels, [cell[0] - content for cell in cells]):
                table.is_flush = delimiter == "spaces" and content == start
            return table
    return None


def _labels(page: Page, cells: list[Cell]) -> list[bytes]:
    """Gives the cells' texts. The first may stand behind an opening quote, or the sign of a diff or a comment."""
    first, *others = (page.text[start:end] for start, end in cells)
    return [_without_remark(label) for label in (re.sub(_BEFORE_A_TABLE, b"", first).rstrip(b'"'), *others)]


def _without_remark(label: bytes) -> bytes:
    parts = re.fullmatch(rb"(.{1,80}) [(\[]([^()\[\]]{1,60})[)\]]", label) if label.endswith((b")", b"]")) else None
    if not parts or not names.is_aside(parts[2]):
        return label
    return label if names.kind_of(parts[2]) in names.TELLING else parts[1]  # as in Stripe (API key)


def _kind_of(label: bytes) -> str | None:
    if b"...." in label:  # as in a list of contents
        return None
    return (
        names.kind_of(label) if re.fullmatch(_LABEL, label) and label.partition(b" for ")[0].count(b" ") < 4 else None
    )


def _kind_of_column(label: bytes) -> str | None:
    return _DIGEST if label.lower() == b"digest" else _kind_of(label)


def _cells(page: Page, start: int, content: int, end: int, delimiter: str) -> list[Cell]:
    """Splits a row into cells at the delimiter. content is where the row's margin ends."""
    text = page.text
    if delimiter == "spaces":
        content = min(page.after_indent(content), end)
    # A line number and its tab cannot be told from a first column, so there they count as one.
    if delimiter != "tab" or not text.endswith(b"\t", start, content):
        start = content
    if text.startswith(b"> ", start, end):  # a quotation
        start += 2
    pattern, edges = re.compile(_DELIMITERS[delimiter]), [0]
    for match in pattern.finditer(text[start:end]):
        if not pattern.groups or match["delimiter"]:
            edges += match.span()
    edges.append(end - start)
    return [_content(text, start + first, start + last) for first, last in zip(edges[::2], edges[1::2], strict=True)]


def _content(text: bytes, start: int, end: int) -> Cell:
    """Narrows a cell to what is within its padding, quotes and markup."""
    cell = text[start:end]
    start, end = start + len(cell) - len(cell.lstrip()), start + len(cell.rstrip())
    for _ in range(2):
        if wrapped := re.compile(rb"""(\*\*|[`"'])(?P<a>.*)\1|<(?:code|b)>(?P<b>.*)</\w+>""").fullmatch(
            text, start, end
        ):
            start, end = wrapped.span(wrapped.lastgroup or 0)
    return start, max(start, end)


def _read_across(page: Page, cells: list[Cell], labels: list[bytes], delimiter: str) -> bool:
    """Offers what follows each name. A type may come between them, and in a drawn table also a remark."""
    style = ARGUMENT if delimiter == "spaces" and len(cells) == 2 else LOOSE
    found = False
    for index, label in enumerate(labels):
        if kind := _kind_of(label):
            is_typed = bool(re.fullmatch(_TYPE, b"".join(labels[index + 1 : index + 2])))
            reach = 3 if delimiter == "drawn" else 2 if is_typed else 1
            for first, cell in enumerate(cells[index + 1 : index + 1 + reach], index + 1):
                if _offer(page, cell, kind, style, label):
                    _read_alike(page, cells[first:], kind, label)
                    found = True
                    break
    return found


def _read_alike(page: Page, cells: list[Cell], kind: str, name: bytes) -> None:
    """Offers the cells after a value, as there may be a column for each stage.

    They must be as long as it is. A password need not be, if it is unlike a user's name and an id.
    """
    size = cells[0][1] - cells[0][0]
    for start, end in cells[1:]:
        may_differ = kind == names.PASSWORD and not re.compile(_LOWER_OR_ID).fullmatch(page.text, start, end)
        if not ((may_differ or end - start == size) and _offer(page, (start, end), kind, LOOSE, name)):
            break


def _offer(page: Page, cell: Cell, kind: str, style: str, name: bytes = b"") -> bool:
    """Offers a cell, unless it is a digest or has a loose quote or an escape, as a piece of something else has."""
    if kind == _DIGEST and re.compile(rb"[0-9a-f]+").fullmatch(page.text, *cell):
        page.digests.add(cell)
    if kind == _DIGEST or cell in page.digests:
        return False
    content = page.text[cell[0] : cell[1]]
    if values.has_loose_quote(content) or re.search(rb"\\[nrtu\\]|\\\Z", content):
        return False
    if page.offer(*cell, kind, style, name):
        return True
    value = re.compile(_IN_COMPANY).fullmatch(page.text, *cell)
    return bool(value and not names.is_other_thing(value[2] or b"") and page.offer(*value.span(1), kind, LOOSE, name))


def _header(delimiter: str, labels: list[bytes], offsets: list[int]) -> _Table | None:
    is_framed = delimiter == "drawn" and len(labels) > 3 and not re.search(rb"\w", labels[-1])
    within = labels[1:-1] if is_framed else labels  # outside may stand the code that prints the table
    named = [label for label in within if label.strip(b"+- ") and not label.isdigit()]
    if len(named) < 2 or not all(re.fullmatch(_LABEL, label) for label in named):
        return None
    kinds = enumerate(map(_kind_of_column, labels))
    columns = [[str(index), kind, str(offsets[index])] for index, kind in kinds if kind]
    has_accounts = any(re.search(_ACCOUNT, label) and not _kind_of(label) for label in named)
    if not columns or (delimiter == "list" and len(named) == 2 and not has_accounts):  # a choice, and its label
        return None
    # Beside a column of accounts even a plain word is a password, unless this is a row of types, or may be code.
    is_data = has_accounts and delimiter not in ("spaces", "list") and vocabulary.ORDINARY.isdisjoint(named)
    return _Table(delimiter, SETTING if is_data else LOOSE, len(labels), columns[:16])


def _read_columns(page: Page, start: int, end: int, table: _Table) -> bool:
    """Offers the row's cells in the telling columns. Says whether the row belongs to the table."""
    delimiter, count = table.delimiter, table.count
    content = start if table.is_flush else min(page.after_margin(start), end)
    if re.compile(_RULE).fullmatch(page.text, content, end) or page.text.find(_CROSSING, content, end) >= 0:
        return not table.odd_rows
    cells = _cells(page, start, content, end, delimiter)
    is_aligned = delimiter == "spaces" and len(cells) < count and _read_under_labels(page, content, end, table.columns)
    if content > start and len(cells) < count <= len(unabridged := _cells(page, start, start, end, delimiter)):
        cells = unabridged  # what looked like a margin is the first column: an id, or a time
    if len(cells) < 2:
        return is_aligned
    if table.odd_rows or (len(cells) != count and delimiter != "spaces"):
        # It may as well be the next table's header, or no table's row. It belongs only if it goes on with a secret.
        if not (_may_go_on(page, content, cells, table) and _offer_columns(page, cells, table, LOOSE)):
            table.is_certain &= len(cells) != count  # one that fits, and does not go on, begins something else
            return False
    else:
        _offer_columns(page, cells, table, table.style)
    _read_across(page, cells, _labels(page, cells), delimiter)
    return True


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
            found |= is_masked or _offer(page, (start, end), kind, style)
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
            _offer(page, word.span(), kind, LOOSE)
            is_aligned = True
    return is_aligned
