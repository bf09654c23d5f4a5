"""Picks out the rows of a private key among unknown text, by their width and their look."""

from __future__ import annotations

import re

from . import words

_LINE_END = rb"\\(?:[nrt]|u00..|x..)|%0[ADad]|&#?\w{2,4};"  # its letters are no part of a row
_PIECE = rb"%b|(?P<edge>-{4,5} ?(?:END|BEGIN) )|(?P<run>[A-Za-z0-9+/]{8,}={0,2})|(?P<marker>\0+)" % _LINE_END
_WIDTHS = (64, 70, 76)  # of a full row, as keys are written
_UNWRAPPED = 128  # a run this long is a whole body
_MOST_BETWEEN, _MOST_BEFORE_LAST = 300, 10  # bytes, within one row


def rest_of_row(text: bytes, position: int) -> bytes:
    """Gives the row from position on, as far as the next piece of a key may be."""
    return text[position : position + _MOST_BETWEEN].partition(b"\n")[0]


def next_in_row(text: bytes, position: int, has_body: bool) -> re.Match[bytes] | None:
    """Finds the next row of a key, or its end, a little further on in this row of the text."""
    limit = position + len(rest_of_row(text, position))
    for found in re.compile(_PIECE).finditer(text, position, limit):
        piece = re.compile(_PIECE).match(text, found.start()) or found  # it may go on beyond the limit
        run = piece["run"] or b""
        if piece["edge"] or piece["marker"] or is_full_row(run) or (len(run) >= _UNWRAPPED and _is_drawn(run)):
            return piece
        if has_body and piece.start() - position <= _MOST_BEFORE_LAST and _may_be_last(piece):
            return piece
    return None


def is_full_row(run: bytes) -> bool:
    """Says whether a run is a key's full row, perhaps with the + of a diff or of psql."""
    width = len(run) - 1 if b"+" in (run[:1], run[-1:]) and len(run) not in _WIDTHS else len(run)
    return width in _WIDTHS and _is_drawn(run)


def last_row(text: bytes, start: int, end: int, needs_padding: bool) -> tuple[int, int] | None:
    """Finds a key's last row, which may be short, within a row of the text."""
    pieces = filter(_may_be_last, re.compile(_PIECE).finditer(text, start, end))
    return next((piece.span() for piece in pieces if piece[0].endswith(b"=") or not needs_padding), None)


def _may_be_last(piece: re.Match[bytes]) -> bool:
    """Says whether a run could end a key: it is whole groups of four, and no part of a longer word."""
    run = piece["run"] or b""
    is_whole = len(run) % 4 == 0 and not re.compile(rb"[A-Za-z0-9.:@/\0]|-\w").match(piece.string, piece.end())
    return is_whole and (run.endswith(b"=") or (len(run) >= 12 and _is_drawn(run)))


def _is_drawn(run: bytes) -> bool:
    """Says whether a run is drawn from all of base64, unlike a digest, a path or a name."""
    return not (run.islower() or run.isupper() or run.isdigit() or words.reads_as_words(run[:256]))
