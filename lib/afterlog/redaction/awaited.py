"""Formats that count only near a public id or a telling name, when that stands on an earlier line of plain text."""

from __future__ import annotations

from .formats import Rule, vouches
from .spans import Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .scanner import Scanner

Awaited = tuple[Rule, int]  # and for how many more lines

_LINES = 3  # counted in lines, as masking changes how many bytes lie between


def find(line: bytes, awaited: list[Awaited], scanner: Scanner) -> tuple[list[Span], list[Awaited]]:
    """Finds the awaited formats in the line, and gives those that the next line may hold."""
    if line.startswith(b'{"'):  # a record, whose strings are read whole
        return [], []
    spans: list[Span] = []
    still: dict[str, Awaited] = {}
    for rule, lines_left in awaited:
        spans += (found := scanner.awaited_in(line, rule))
        if found and vouches(rule):
            still[rule["id"]] = rule, _LINES
        elif lines_left > 1:
            still[rule["id"]] = rule, lines_left - 1
    still.update((rule["id"], (rule, _LINES)) for rule in scanner.awaiting(line))
    return spans, list(still.values())
