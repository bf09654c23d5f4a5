"""Scans stored bytes for secrets, and words a fault as verify and push report it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypedDict

from ..base.lines import stored_blocks
from ..redaction.engine import Redactor

_MAX_PER_FILE = 20


class Fault(TypedDict):
    file: str | None
    line: int | None
    rule: str | None
    fault: str


def fault(name: str | None, text: str, line: int | None = None, rule: str | None = None) -> Fault:
    return {"file": name, "line": line, "rule": rule, "fault": text}


def place_of(found: Fault, *folders: str | None) -> str:
    """Says where a fault is, as people read it: the folders, the file and the line, as far as there are any."""
    return "/".join(filter(None, (*folders, found["file"]))) + (f":{found['line']}" if found["line"] else "")


def secrets(name: str, content: Iterable[bytes], redactor: Redactor, remedy: str = "") -> Iterator[Fault]:
    return worded(name, redactor.check(stored_blocks(content)), remedy)


def worded(name: str, findings: Iterable[tuple[int, str]], remedy: str = "") -> Iterator[Fault]:
    """Makes faults of the first few of a file's findings, each a line and a rule, and counts the rest."""
    count = 0
    for count, (line, rule) in enumerate(findings, 1):
        if count <= _MAX_PER_FILE:
            yield fault(name, f"holds a secret: {rule}{remedy}", line, rule)
    if (more := count - _MAX_PER_FILE) > 0:
        yield fault(name, f"holds {more:,} more {'secret' if more == 1 else 'secrets'}")
