"""Lays out the credentials for people, in 80 columns."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .. import config, marks
from ..archive import sessions
from ..base import markers
from ..base.program import printable
from . import fitting, output
from .output import plural, styled
from .schema import Credential

_WIDTH, _INDENT = 80, "    "
_COLUMNS = {"SECRET": 8, "KIND": 25, "NAME": 20, "LAST SEEN": 10, "ON DISK": 9}
_GUESSES = "Guesses, from the words around them:"
_CLOSING = (
    "ON DISK counts the agents' files that still hold it; to mask it there:",
    "    afterlog purge SECRET",
    "To take one off this list:",
    "    afterlog secrets --rotated SECRET    (or --not-secret SECRET)",
)
_MARKS = {marks.ROTATED: "Marked as rotated", marks.NOT_SECRET: "Marked as no secret"}


def print_entries(rows: list[Credential]) -> None:
    output.page([*lines(rows), "", *(styled(line, dim=True) for line in _CLOSING)])


def lines(rows: list[Credential]) -> Iterator[str]:
    known, room = sessions.everywhere(config.root()), min(fitting.columns(), _WIDTH) - len(_INDENT)
    yield styled(_in_columns(*_COLUMNS), bold=True)
    for number, row in enumerate(rows):
        if row["is_guess"] and not (number and rows[number - 1]["is_guess"]):
            yield from ("", styled(_GUESSES, bold=True))
        on_disk = "-" if row["held_in"] is None else plural(len(row["held_in"]), "file") if row["held_in"] else "no"
        day = (output.local_time(row["last_seen"]) or "-")[:10]
        yield _in_columns(row["fingerprint"][:8], row["kind"], row["name"] or "-", day, on_disk)
        if row["excerpt"]:
            yield _INDENT + _around_marker(printable(row["excerpt"]), row["rule"], room)
        for note in map(printable, filter(None, (_where(row, known), _advice(row)))):
            yield from (_INDENT + note[start:end] for start, end in fitting.breaks(note, room))


def _in_columns(*cells: str) -> str:
    fitted = []
    for cell, width in zip(map(printable, cells), _COLUMNS.values(), strict=True):
        cell = fitting.cut(cell, width)
        fitted.append(cell + " " * (width - fitting.width(cell)))
    return "  ".join(fitted).rstrip()


def _around_marker(excerpt: str, rule: str, room: int) -> str:
    """Drops the start, where the end would take the last marker of this rule with it."""
    end = max((marker.end() for marker in re.finditer(re.escape(markers.of(rule)), excerpt)), default=0)
    start = next((start for start in range(end) if fitting.width(excerpt[start:end]) <= room - 2), 0)
    return fitting.cut(("…" if start else "") + excerpt[start:], room)


def _where(row: Credential, known: dict[str, list[str]]) -> str:
    name = row["session_id"] or row["sessions"][0]
    short, more = fitting.short_id(name, known), len(row["sessions"]) - 1
    others = f"    (and {plural(more, 'other session')})" if more else ""
    if row["message"]:
        return f"afterlog show {short} --around {row['message']}{others}"
    if row["file"]:
        return f"In {short}, line {row['line']:,} of {row['file']}{others}"
    return f"In {short}{', which is forgotten' if row['forgotten'] else ''}{others}"


def _advice(row: Credential) -> str | None:
    if row["mark"]:
        return f"{_MARKS[row['mark']]} on {output.local_time(row['marked_at'])}"
    if row["kept_from_model"]:
        return "Kept from the model by the shield"
    if row["shielded_in"]:
        return f"Kept from the model by the shield at least once, but recorded elsewhere too. {row['advice'] or ''}"
    return row["advice"]
