"""Scans stored bytes for secrets, and words a fault as verify and push report it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..base.jsonio import Json
from ..base.lines import MAX_LINE, blocks
from ..redaction.engine import Redactor

_MAX_PER_FILE = 20


def fault(name: str | None, text: str, line: int | None = None, rule: str | None = None) -> Json:
    return {"file": name, "line": line, "rule": rule, "fault": text}


def secrets(name: str, content: Iterable[bytes], redactor: Redactor, remedy: str = "") -> Iterator[Json]:
    count = 0
    for count, (line, rule) in enumerate(redactor.check(blocks(content, 16 * MAX_LINE)), 1):
        if count <= _MAX_PER_FILE:
            yield fault(name, f"holds a secret: {rule}{remedy}", line, rule)
    if (more := count - _MAX_PER_FILE) > 0:
        yield fault(name, f"holds {more:,} more secret{'s' * (more > 1)}")
