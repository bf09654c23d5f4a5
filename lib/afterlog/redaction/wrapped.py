"""Base64 that is wrapped across lines of plain text, where a secret may straddle two.

A line goes out before the next is seen. So a row is decoded together with those above it, and is masked too if a secret
may begin at its end.
"""

from __future__ import annotations

import re

from . import blobs, formats, keys
from .margins import MARGIN
from .patterns import regex
from .spans import ASSIGNMENT, CONTEXT, Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .scanner import Scanner

_LONGEST_LINE, _LONGEST_ABOVE = 400, 2048
_SHORTEST_HEAD = 6  # less of a token can be any word, and gives nothing away
_DIGITS = blobs.DIGITS + b"_-="
# Stands in for the next row: digits that most alphabets have, and then what ends a quoted value or a URL's password.
_GOES_ON = b"3f9a7c1e5b8d2a6f" * 4 + b"'@host\""


def find(line: bytes, above: bytes, scanner: Scanner) -> tuple[list[Span], bytes]:
    """Gives the row's spans if it is to be masked, and the decoded text that the next row would continue."""
    start, end = _row(line, is_first=not above)
    if start == end:
        return [], b""
    text = above + blobs.decoded(line[start:end])
    is_full = end - start in blobs.WRAPPED_AT and not line.endswith(b"=", start, end)
    found = scanner.under_base64(text + _GOES_ON if is_full else text)
    found = [span for span in found if span.end > len(above) and span.start < len(text)]
    if is_full and not found:
        found = scanner.formats_begun(text, _GOES_ON)
    found = [span for span in found if span.end <= len(text) or not _is_a_name_cut_off(span, text)]
    spans = [Span(start, end, span.rule, span.rank, span.value if span.end <= len(text) else b"") for span in found]
    return spans, _unfinished(text) if is_full else b""


def _is_a_name_cut_off(span: Span, text: bytes) -> bool:
    """Says whether a finding that runs on into the stand-in is only the start of a name.

    Many a name in code begins as some format does, and only the stand-in would make a token of it.
    """
    head = text[span.start :]
    after_prefix = re.split(rb"[_.-]", head, maxsplit=1)[-1]
    return span.rank not in (CONTEXT, ASSIGNMENT) and (len(after_prefix) < _SHORTEST_HEAD or formats.is_wordy(head))


def _unfinished(text: bytes) -> bytes:
    """Gives the last line, and before it the header of a private key that has not ended."""
    ended, newline, last = text.rpartition(b"\n")
    return keys.open_header(ended) + newline + last[-_LONGEST_ABOVE:]


def _row(line: bytes, is_first: bool) -> tuple[int, int]:
    """Gives the range of the digits that end the line. It is empty if they can be no row of a text in base64."""
    if len(line) > _LONGEST_LINE:
        return 0, 0
    end = len(line.rstrip())
    start = len(line[:end].rstrip(_DIGITS))
    if start and (margin := re.match(MARGIN, line)):  # grep's may end in a dash
        start = max(start, min(margin.end(), end))
    start += (end - start) % 4 == 1 and line[start] in b"+-"  # a diff's sign
    if is_first:
        is_row = end - start in blobs.WRAPPED_AT and regex(blobs.TEXT_RUN).search(line, start)
    else:
        is_row = re.fullmatch(blobs.BEFORE_A_ROW + b"[-+]?", line[:start])
    return (start, end) if is_row and (end - start) % 4 == 0 else (0, 0)
