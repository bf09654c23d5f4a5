"""One row of a table: its cells, which of them are telling labels, and the values that follow those in the row."""

from __future__ import annotations

import re

from .. import names
from ..styles import ARGUMENT, LOOSE
from . import values
from .page import Page

Cell = tuple[int, int]

# In the order in which they are tried. A bar with no space beside it may be part of a value.
DELIMITERS = {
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
LABEL = rb"\(?[A-Za-z_\x80-\xff#/](?:[\w\x80-\xff./()#-]|[ ](?![ ])){0,63}:?"
_BEFORE_A_TABLE = rb"""\A(?:[^"'`]{0,200}[=( ]b?["'`]{1,3}(?=[^"'`]*\Z))?(?:[-+#> "]|//)*"""
_TYPE = rb"(?i)(?:secure)?string|str|REG_SZ"
# A value after its user, or before a remark or a tick.
_IN_COMPANY = rb"(?:`?[a-z][\w.@+-]*`? / )?`?([^\s`]+)`?(?: \(([^()]*)\)| [\x80-\xff]{3,7})?"
_DIGEST = "digest"  # as the kind of a column: a list of secrets shows these in place of their values
_LOWER_OR_ID = rb"[a-z0-9_.@-]+"


def labels_of(page: Page, cells: list[Cell]) -> list[bytes]:
    """Gives the cells' texts. The first may stand behind an opening quote, or the sign of a diff or a comment."""
    first, *others = (page.text[start:end] for start, end in cells)
    return [_without_remark(label) for label in (re.sub(_BEFORE_A_TABLE, b"", first).rstrip(b'"'), *others)]


def _without_remark(label: bytes) -> bytes:
    parts = re.fullmatch(rb"(.{1,80}) [(\[]([^()\[\]]{1,60})[)\]]", label) if label.endswith((b")", b"]")) else None
    if not parts or not names.is_aside(parts[2]):
        return label
    return label if names.kind_of(parts[2]) in names.TELLING else parts[1]  # as in Stripe (API key)


def kind_of(label: bytes) -> str | None:
    if b"...." in label:  # as in a list of contents
        return None
    return names.kind_of(label) if re.fullmatch(LABEL, label) and label.partition(b" for ")[0].count(b" ") < 4 else None


def kind_of_column(label: bytes) -> str | None:
    return _DIGEST if label.lower() == b"digest" else kind_of(label)


def split(page: Page, start: int, content: int, end: int, delimiter: str) -> list[Cell]:
    """Splits a row into cells at the delimiter. content is where the row's margin ends."""
    text = page.text
    if delimiter == "spaces":
        content = min(page.after_indent(content), end)
    # A line number and its tab cannot be told from a first column, so there they count as one.
    if delimiter != "tab" or not text.endswith(b"\t", start, content):
        start = content
    if text.startswith(b"> ", start, end):  # a quotation
        start += 2
    pattern, edges = re.compile(DELIMITERS[delimiter]), [0]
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


def read_across(page: Page, cells: list[Cell], labels: list[bytes], delimiter: str) -> bool:
    """Offers what follows each name. A type may come between them, and in a drawn table also a remark."""
    style = ARGUMENT if delimiter == "spaces" and len(cells) == 2 else LOOSE
    found = False
    for index, label in enumerate(labels):
        if kind := kind_of(label):
            is_typed = bool(re.fullmatch(_TYPE, b"".join(labels[index + 1 : index + 2])))
            reach = 3 if delimiter == "drawn" else 2 if is_typed else 1
            for first, cell in enumerate(cells[index + 1 : index + 1 + reach], index + 1):
                if offer(page, cell, kind, style, label):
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
        if not ((may_differ or end - start == size) and offer(page, (start, end), kind, LOOSE, name)):
            break


def offer(page: Page, cell: Cell, kind: str, style: str, name: bytes = b"") -> bool:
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
