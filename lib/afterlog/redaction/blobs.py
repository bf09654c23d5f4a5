"""Finds the base64 that holds text, also where it is wrapped into rows."""

from __future__ import annotations

import re

from .layers import ONCE
from .margins import MARGIN
from .patterns import regex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Four characters of base64 that can stand for three of ASCII text. Random base64 passes about one time in nine.
_TEXT_QUAD = "[CDI-Za-f][AC-HQS-Xgi-nwy-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][A-Za-z0-9+/_-]"
_REST = "[A-Za-z0-9+/]{0,3}"
TRIGGER = rf"(?m)(?:{_TEXT_QUAD}){{5}}(?:(?:{_TEXT_QUAD}|{_REST}[^A-Za-z0-9+/_\n-]){ONCE}|{_REST}$)"
TEXT_RUN = TRIGGER.replace(ONCE, "")

DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_MAX_LEAD = 4096
_STANDARD = bytes.maketrans(b"-_", b"+/")
_RUN = rb"[A-Za-z0-9+/_-]+={0,2}"
# A row may stand behind a margin, an indent, or the sign of a diff, a quotation or a comment.
BEFORE_A_ROW = rb"(?:%b|[ \t]*[0-9]+:)?[ \t]*(?:[-+>#][ \t]+)?" % MARGIN
_NEXT_ROW = rb" *\r?\n%b(%b)" % (BEFORE_A_ROW, _RUN)
# Rows may also be joined by a space, or be literals of code, or stand in a frame. A short word is no row there.
_FRAME = rb"""(?:[ \t"'+,\\/|]|\xe2\x94\x82){0,16}?"""
_NEXT_FRAMED_ROW = rb"(?: |%b(?:\r?\n){1,2}%b%b)(?=\w[\w+/-]{15}|[\w+/-]{2,}=+(?!\S{2}))(%b)" % (
    _FRAME,
    BEFORE_A_ROW,
    _FRAME,
    _RUN,
)
WRAPPED_AT = frozenset((*range(40, 129, 4), 70))


def decoded(run: bytes) -> bytes:
    from binascii import a2b_base64

    digits = run.translate(_STANDARD, b"=")
    return a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==")


def texts(text: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yields the range and the content of each blob of base64 that holds text."""
    position = 0
    while hit := regex(TEXT_RUN).search(text, position):
        # What comes just before may be the blob's own start, such as a BOM or an accent, or may be a path.
        before = text[max(position, hit.start() - _MAX_LEAD) : hit.start()]
        lead = (len(before) - len(before.rstrip(DIGITS))) // 4 * 4
        for start in {hit.start() - lead, hit.start()}:
            rows, end = _blob(text, start)
            yield start, end, decoded(rows)
            position = max(position, end)


def _blob(text: bytes, start: int) -> tuple[bytes, int]:
    """Gives the digits from start on, through every row that a full row leads to, and where they end."""
    match = re.compile(_RUN).match(text, start)
    assert match
    rows, width, end = [match[0]], len(match[0]), match.end()
    has_signs = text[start - 1 : start] in (b"+", b"-")  # a diff's, which could pass for digits
    while width in WRAPPED_AT and len(rows[-1]) == width and rows[-1][-1] != ord("="):
        if not (match := re.compile(_NEXT_ROW).match(text, end) or re.compile(_NEXT_FRAMED_ROW).match(text, end)):
            break
        row = match[1]
        if has_signs and match[0].lstrip(b"\r\n") == row and row[0] == text[start - 1]:
            row = row[1:]
        if len(row) > width or text[match.end() : match.end() + 1] == b":":  # the next member of a YAML map
            break
        rows.append(row)
        end = match.end()
    return b"".join(rows), end
