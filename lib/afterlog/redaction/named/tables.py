"""Tables of any kind, read by row (a name, then its value) and by column (a name in the header).

The state is the delimiter's name, the style of the cells, the number of columns and of odd rows that may still come,
and each telling column with its kind and its offset in the row. It ends in "flush" if an aligned header has no margin,
so that its rows have none either.
"""

from __future__ import annotations

import re

from .. import names, vocabulary
from ..styles import ARGUMENT, LOOSE, SETTING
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
_RULE = rb"(?:[-=+|:#> \t]|//|\xe2[\x94\x95][\x80-\xbf]|</?t(?:head|body)>)+"
_BEFORE_A_TABLE = rb"""\A(?:[^"'`]{0,200}[=( ]b?["'`]{1,3}(?=[^"'`]*\Z))?(?:[-+#> "]|//)*"""
_CROSSING = "─┼─".encode()
_FLAG = rb"[ \t]*(?:-\w, )?--[a-z]"
_TYPE = rb"(?i)(?:secure)?string|str|REG_SZ"
_ACCOUNT = rb"(?i)user|login|mail|account"
# A value after its user, or before a remark or a tick.
_IN_COMPANY = rb"(?:`?[a-z][\w.@+-]*`? / )?`?([^\s`]+)`?(?: \(([^()]*)\)| [\x80-\xff]{3,7})?"
_LIST_OF_LABELS = rb"""[-+> \t]*[(\[](?:["'][\w -]+["'](?:, ?)?){2,}[)\]],?"""
_COPY = rb"COPY [^\s(]+ \(([^()]*)\) FROM stdin;"
_TELLING = (names.PASSWORD, names.SECRET, names.TOKEN)
_DIGEST = "digest"  # as the kind of a column: a list of secrets shows these in place of their values
_FLUSH = " flush"
_LONGEST_ROW = 16384
_ODD_ROWS = 2  # in a run: a remark, a cell's second row, or a note that output was cut
_ID = rb"[0-9a-f-]+"


class _Table:
    def __init__(self, state: str) -> None:
        self.is_flush = state.endswith(_FLUSH)
        self.delimiter, self.style, size, *fields = state.removesuffix(_FLUSH).split()
        count, _, patience = size.partition(":")
        self.count, self.patience = int(count), int(patience or 0)
        self.columns = [field.split(":") for field in fields]

    def __str__(self) -> str:
        parts = [self.delimiter, self.style, f"{self.count}:{self.patience}", *map(":".join, self.columns)]
        return " ".join(parts) + _FLUSH * self.is_flush


def read_row(page: Page, start: int, end: int, state: str) -> str:
    if end - start > _LONGEST_ROW:
        return ""
    if not state:
        return _read_first_row(page, start, end)
    table, found = _Table(state), len(page.spans)
    if _read_columns(page, start, end, table):
        if len(page.spans) > found:  # so it is a table, and an odd row must not leave the rest in the clear
            table.patience = _ODD_ROWS
        return str(table)
    return _read_first_row(page, start, end) or _after_an_odd_row(table, min(page.after_margin(start), end) == end)


def _after_an_odd_row(table: _Table, is_blank: bool) -> str:
    """Gives the state after a row that does not fit. A blank one ends any table but CSV."""
    if not table.patience or table.delimiter == "spaces" or (is_blank and table.delimiter != "comma"):
        return ""
    table.style, table.patience = LOOSE, table.patience - 1
    return str(table)


def _read_first_row(page: Page, start: int, end: int) -> str:
    """Reads a row that belongs to no table so far. If it is a header, gives the state for the rows below."""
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
            offsets = [cell[0] - content for cell in cells]
            if _read_across(page, cells, labels, delimiter) or not (state := _header(delimiter, labels, offsets)):
                return ""
            if re.compile(_FLAG).match(page.text, content, end):  # a program's help, in which no row is a header
                return ""
            return state + _FLUSH if delimiter == "spaces" and content == start else state
    return ""


def _labels(page: Page, cells: list[Cell]) -> list[bytes]:
    """Gives the cells' texts. The first may stand behind an opening quote, or the sign of a diff or a comment."""
    first, *others = (page.text[start:end] for start, end in cells)
    return [_without_remark(label) for label in (re.sub(_BEFORE_A_TABLE, b"", first).rstrip(b'"'), *others)]


def _without_remark(label: bytes) -> bytes:
    parts = re.fullmatch(rb"(.{1,80}) [(\[]([^()\[\]]{1,60})[)\]]", label) if label.endswith((b")", b"]")) else None
    if not parts or not names.is_aside(parts[2]):
        return label
    return label if names.kind_of(parts[2]) in _TELLING else parts[1]  # as in Stripe (API key)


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
    """Offers what follows each name. A type or a remark may come between them, and in a drawn table any two cells."""
    style = ARGUMENT if delimiter == "spaces" and len(cells) == 2 else LOOSE
    found = False
    for index, label in enumerate(labels):
        if kind := _kind_of(label):
            is_typed = bool(re.fullmatch(_TYPE, b"".join(labels[index + 1 : index + 2])))
            is_remark = delimiter != "spaces" and b" " in b"".join(labels[index + 1 : index + 2])
            reach = 3 if delimiter == "drawn" else 2 if is_typed or is_remark else 1
            for first, cell in enumerate(cells[index + 1 : index + 1 + reach], index + 1):
                if _offer(page, cell, kind, style, label):
                    _read_alike(page, cells[first:], kind, label)
                    found = True
                    break
    return found


def _read_alike(page: Page, cells: list[Cell], kind: str, name: bytes) -> None:
    """Offers the cells after a value while they are like it, as when there is a column for each stage."""
    size = cells[0][1] - cells[0][0]
    for start, end in cells[1:]:
        may_differ = kind == names.PASSWORD and not re.compile(_ID).fullmatch(page.text, start, end)
        if not ((may_differ or end - start == size) and _offer(page, (start, end), kind, LOOSE, name)):
            break


def _offer(page: Page, cell: Cell, kind: str, style: str, name: bytes = b"") -> bool:
    """Offers a cell, unless it is a digest or has a quote or an escape: then it is likely a piece of something else."""
    if kind == _DIGEST and re.compile(rb"[0-9a-f]+").fullmatch(page.text, *cell):
        page.digests.add(cell)
    if kind == _DIGEST or cell in page.digests:
        return False
    if re.search(rb'"|\\[nrtu\\]|\\\Z', page.text[cell[0] : cell[1]]):
        return False
    if page.offer(*cell, kind, style, name):
        return True
    value = re.compile(_IN_COMPANY).fullmatch(page.text, *cell)
    return bool(value and not names.is_other_thing(value[2] or b"") and page.offer(*value.span(1), kind, LOOSE, name))


def _header(delimiter: str, labels: list[bytes], offsets: list[int]) -> str:
    is_framed = delimiter == "drawn" and len(labels) > 3 and not re.search(rb"\w", labels[-1])
    within = labels[1:-1] if is_framed else labels  # outside may stand the code that prints the table
    named = [label for label in within if label.strip(b"+- ") and not label.isdigit()]
    if len(named) < 2 or not all(re.fullmatch(_LABEL, label) for label in named):
        return ""
    columns = [f"{index}:{kind}:{offsets[index]}" for index, kind in enumerate(map(_kind_of_column, labels)) if kind]
    # Beside a column of accounts even a plain word is a password, unless this is a row of types.
    has_accounts = any(re.search(_ACCOUNT, label) and not _kind_of(label) for label in named)
    is_data = delimiter not in ("spaces", "list")  # those are as often code
    style = SETTING if has_accounts and is_data and vocabulary.ORDINARY.isdisjoint(named) else LOOSE
    size = f"{len(labels)}:{_ODD_ROWS if style == SETTING else 0}"
    return " ".join([delimiter, style, size, *columns[:16]]) if columns else ""


def _read_columns(page: Page, start: int, end: int, table: _Table) -> bool:
    """Offers the row's cells in the telling columns. Says whether the row belongs to the table."""
    delimiter, count, columns = table.delimiter, table.count, table.columns
    content = start if table.is_flush else min(page.after_margin(start), end)
    if re.compile(_RULE).fullmatch(page.text, content, end) or page.text.find(_CROSSING, content, end) >= 0:
        return True
    cells = _cells(page, start, content, end, delimiter)
    is_aligned = delimiter == "spaces" and len(cells) < count and _read_under_labels(page, content, end, columns)
    if content > start and len(cells) < count <= len(unabridged := _cells(page, start, start, end, delimiter)):
        cells = unabridged  # what looked like a margin is the first column: an id, or a time
    is_ragged = len(cells) != count and delimiter != "spaces"
    if len(cells) < 2 or (is_ragged and not _may_be_ragged(page, cells, table)):
        return is_aligned
    surplus = 0 if is_ragged else max(0, len(cells) - count)  # an index with no label, or a cell with a gap in it
    for index, kind, *_ in columns:
        for cell in cells[int(index) : int(index) + surplus + 1]:
            _offer(page, cell, kind, LOOSE if is_ragged else table.style)
    _read_across(page, cells, _labels(page, cells), delimiter)
    return True


def _may_be_ragged(page: Page, cells: list[Cell], table: _Table) -> bool:
    """Says whether a row belongs to the table although it has too few or too many cells."""
    first = page.text[cells[0][0] : cells[0][1]]
    if table.delimiter == "drawn":
        return not re.search(rb"\w", first) and len(cells) > 2  # it has the table's frame
    is_tight = cells[1][0] - cells[0][1] == 1 and b" " not in first  # unlike a sentence or code
    return table.delimiter == "comma" and table.patience > 0 and len(cells) < table.count and is_tight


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
