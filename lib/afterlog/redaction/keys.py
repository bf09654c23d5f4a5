"""The body of a private key, known by its header or footer in another row.

The first row that differs from key to key is the finding's value. The state between two rows is "key" from the header
to that row, and "key body" after it.

A key may be written in ways that no list could hold: as code, in a log, with any sign for its line ends. So where
something unknown comes between, the search goes on a little further, but only for what is plainly a key's row. The
state then ends in the number of such odd rows.
"""

from __future__ import annotations

import re

from . import words
from .carry import is_in_doubt
from .margins import MARGIN
from .patterns import regex
from .spans import Span

KEY_RULE = "private-key"
_KEY_RANK = -100
_LABEL = "[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_HEADER = rf"-{{4,5}} ?BEGIN {_LABEL}|Private-Lines: [0-9]+"
_FOOTER = rf"-{{4,5}} ?END {_LABEL}"

TRIGGER = r"PRIVATE KEY(?: BLOCK)? ?----|Private-Lines: "
_OPENER = rf"{_HEADER}|{_FOOTER}"
# The first row of an OpenSSH key with no passphrase only names the format and the key's type.
_COMMON_ROW = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU[A-Za-z0-9+/]{0,45}"

_MARGIN = rb"(?:%b|[ \t]*[0-9]+[:-])?[-+>#*/ \t]*" % MARGIN  # also the signs of a diff or a comment
_RUN = rb"[A-Za-z0-9+/]{20,}={0,2}|\0+"
_LAST_ROW = _MARGIN + rb"""["']?(=?[A-Za-z0-9+/]{2,19}={0,2})(?:\\[rn])*["',;+\\\s]*"""
# One follows an encrypted key's preamble, and each row where line ends were doubled.
_BLANK_ROW = _MARGIN + rb"""["']?(?:\\[rn])*["',+\s]*"""
_PREAMBLE = _MARGIN + rb"""["']?(?:(?:Proc-Type|DEK-Info|Version|Comment): .*|[0-9]*)(?:\\[rn])*["',\s]*"""
_CIPHER = rb"DEK-Info: [\w-]+,[0-9A-F]+\s*\Z"  # its vector is public, and no row of the key
_REST_OF_ROW = rb"""(?:[ \0]|\\[rn])*[^\w\n]{0,8}(?:\n|\Z)"""  # if it is only punctuation
_NEXT_BLOCK = rb"-{4} ?BEGIN |Private-Lines: "
_MOST_ODD_ROWS = 4
_SAME_ROW = rb"[ ]?((?:[A-Za-z0-9+/=]{16,}[ ]?)+(?:[A-Za-z0-9+/=]{1,15}(?=[ ]?-----END))?)"


def is_common(row: bytes) -> bool:
    """Says whether a row stands in every key file of its kind."""
    return bool(re.fullmatch(f"{_OPENER}|{_COMMON_ROW}".encode(), row))


def find(text: bytes, state: str) -> tuple[list[Span], str]:
    """Finds the keys' rows in text, and gives the state after the last row. Markers have been blanked with NULs."""
    spans: list[Span] = []
    position = searched_to = 0
    while position < len(text):
        if state:
            row_end, count = _row_end(text, position), len(spans)
            state = _key_row(text, position, row_end, state, spans)
            if state:
                position = row_end + 1
                if not is_in_doubt(state) or len(spans) > count:  # otherwise a footer may yet tell of the row
                    searched_to = position
                continue
        opener = regex(_OPENER).search(text, position)
        if not opener:
            break
        position = opener.end()
        if b"END " in opener[0]:
            spans += _body_above(text, searched_to, opener.start())
        else:
            state, position = _open_key(text, position, spans)
        searched_to = position
    for above, below in zip(spans, spans[1:], strict=False):
        # What is decided about a value holds for the rows after it, so it goes with the first.
        if below.value and not above.value and is_common(text[above.start : above.end].lstrip(b"+")):
            above.value, below.value = below.value, b""
    return spans, state


def open_header(text: bytes) -> bytes:
    """Gives the last header, if no footer has followed it."""
    openers = regex(_OPENER).findall(text) if b"-----" in text else []
    return openers[-1] if openers and b"END " not in openers[-1] else b""


def _row_end(text: bytes, position: int) -> int:
    end = text.find(b"\n", position)
    return len(text) if end < 0 else end


def _open_key(text: bytes, position: int, spans: list[Span]) -> tuple[str, int]:
    has_body = False
    if (body := re.compile(_SAME_ROW).match(text, position)) and not words.reads_as_words(body[1]):
        value = body[1].rstrip()
        spans.append(Span(body.start(1), body.start(1) + len(value), KEY_RULE, _KEY_RANK, value[:128]))
        position, has_body = body.end(), True
    if rest := re.compile(_REST_OF_ROW).match(text, position):
        return "key", rest.end()
    return _read_on_in_row(text, position, spans, has_body)


def _read_on_in_row(text: bytes, position: int, spans: list[Span], has_body: bool) -> tuple[str, int]:
    """Finds a key's rows in the rest of its header's row. Gives the state, and where reading may go on."""
    from . import key_pieces  # late, as most inputs hold no key

    while piece := key_pieces.next_in_row(text, position, has_body):
        if piece["edge"]:
            return "", piece.start()
        if piece["run"]:
            value = b"" if has_body or is_common(piece[0]) else piece[0][:128]
            spans.append(Span(*piece.span(), KEY_RULE, _KEY_RANK, value))
            has_body = has_body or bool(value)
        position = piece.end()
    phase = "key body" if has_body else "key"
    if rest := re.compile(_REST_OF_ROW).match(text, position):
        return phase, rest.end()
    end = position + len(key_pieces.rest_of_row(text, position))
    return (f"{phase} 1", end + 1) if text[end : end + 1] in (b"", b"\n") else ("", position)


def _key_row(text: bytes, start: int, end: int, state: str, spans: list[Span]) -> str:
    from . import key_pieces

    row, phase = text[start:end], state.rstrip(" 0123456789")
    odd_rows = int(state[len(phase) :] or 0)
    if row.startswith(b'{"') or re.search(_NEXT_BLOCK, row):
        return ""
    if phase == "key" and re.search(_CIPHER, row):
        return state
    run = max(re.finditer(_RUN, row[:65536]), key=lambda match: len(match[0]), default=None)
    if run and run.start() <= 200 and (key_pieces.is_full_row(run[0]) if odd_rows else _may_be_a_row(run[0])):
        if b"\0" not in run[0]:
            # The first row of every RSA key is much the same at its start, but not to its end.
            first = run[0].lstrip(b"+") if phase == "key" else b""
            value = b"" if first and is_common(first) else first
            spans.append(Span(start + run.start(), start + run.end(), KEY_RULE, _KEY_RANK, value))
            if value != first:
                return phase
        return "" if b"-----END" in row else "key body"
    if len(row) > 200:
        return ""
    if phase == "key" and re.fullmatch(_PREAMBLE, row):
        return state
    if state == "key body" and (last := _alone_in_row(text, start, end)):
        spans.append(Span(*last, KEY_RULE, _KEY_RANK, b""))
        return state
    if re.fullmatch(_BLANK_ROW, row):
        return f"{phase} {odd_rows or 1}"
    if phase == "key body" and odd_rows < 2 and (last := key_pieces.last_row(text, start, end, odd_rows > 0)):
        spans.append(Span(*last, KEY_RULE, _KEY_RANK, b""))
    return f"{phase} {odd_rows + 1}" if odd_rows < _MOST_ODD_ROWS and b"-END " not in row else ""


def _may_be_a_row(run: bytes) -> bool:
    return b"\0" in run or not words.reads_as_words(run)


def _alone_in_row(text: bytes, start: int, end: int) -> tuple[int, int] | None:
    """Finds a key's last row, which may be short, if the text's row holds nothing else."""
    last = re.compile(_LAST_ROW).fullmatch(text, start, end)
    return last.span(1) if last and _is_last_row(last[1]) else None


def _is_last_row(run: bytes) -> bool:
    return b"=" in run or not (run.isdigit() or (run.isalpha() and (run[1:].islower() or run.isupper())))


def _body_above(text: bytes, floor: int, footer: int) -> list[Span]:
    """Finds a key's rows above a footer whose header was cut off, as by tail(1)."""
    spans: list[Span] = []
    end = text.rfind(b"\n", floor, footer)
    while end > floor:
        start = max(floor, text.rfind(b"\n", floor, end) + 1)
        count = len(spans)
        _key_row(text, start, end, "key", spans)
        if not spans and (last := _alone_in_row(text, start, end)):
            spans.append(Span(*last, KEY_RULE, _KEY_RANK, b""))
        if len(spans) == count:
            break
        end = start - 1
    for span in [span for span in spans if span.value][:-1]:
        span.value = b""
    return spans[::-1]
