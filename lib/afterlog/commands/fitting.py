"""Fits text to the terminal's width."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..base.prefixes import common_size

_NARROWEST = 20
SHORT_ID = 8
# All but Latin letters and punctuation; rich is slow to load.
_MAY_NOT_BE_ONE_CELL = re.compile("[^ -~\u00ae-\u02ff\u2010-\u2027]")


def terminal_size() -> os.terminal_size:
    import shutil  # it brings the compression libraries, and a pipe has no need of it

    return shutil.get_terminal_size()


def columns() -> int:
    return max(terminal_size().columns, _NARROWEST)


def is_wanted() -> bool:
    """Says whether a width is known. A file or a pipe gets whole lines, unless COLUMNS is set."""
    return sys.stdout.isatty() or os.environ.get("COLUMNS", "").isdigit()


def width(text: str) -> int:
    if text.isascii() or not _MAY_NOT_BE_ONE_CELL.search(text):
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def cut(text: str, room: int) -> str:
    return cut_end(text, max(room, _NARROWEST))


def cut_end(text: str, room: int) -> str:
    return text if width(text) <= room else text[: _fitting(text, 0, room - 1)].rstrip() + "…"


def cut_start(text: str, room: int) -> str:
    """Shortens a text at its start, as suits a path, whose end says most."""
    return cut_end(text[::-1], room)[::-1]


def _fitting(text: str, start: int, room: int) -> int:
    """Gives the end of the longest stretch from start that fits."""
    end = min(len(text), start + room)
    while (excess := width(text[start:end]) - room) > 0:
        end -= (excess + 1) // 2
    return end


def breaks(line: str, room: int) -> Iterator[tuple[int, int]]:
    """Gives the start and end of each row of a line. It breaks between words, and within one that fits no row."""
    start, room = 0, max(room, _NARROWEST)
    while (end := _fitting(line, start, room)) < len(line):
        space = line.rfind(" ", start + 1, end + 1)
        if space > 0 and line[start:space].strip():
            yield start, space
            start = space + 1
        else:
            yield start, end
            start = end
    yield start, len(line)


def short_ids(known: Iterable[str]) -> dict[str, str]:
    """Gives for each session a prefix that names it alone."""
    names = sorted({*known})
    sizes = [0, *(common_size(*pair) + 1 for pair in pairwise(names)), 0]
    return {name: name[: max(SHORT_ID, *sizes[place : place + 2])] for place, name in enumerate(names)}


def short_id(name: str, known: Iterable[str]) -> str:
    return short_ids([name, *(other for other in known if other.startswith(name[:SHORT_ID]))])[name]


def table_ids(known: Iterable[str]) -> dict[str, str]:
    """Shortens ids for a person. A file or a pipe gets them whole."""
    return short_ids(known) if is_wanted() else {name: name for name in known}
