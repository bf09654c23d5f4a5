"""Reads the variables in a project's .env files."""

from __future__ import annotations

import os

from ..base import dirs
from ..base.errors import Refused
from ..base.files import Missing, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


_MAX_BYTES = 1 << 20
_NOT_REAL = ("example", "sample", "template", "dist", "tpl")
_UNREAD = "a .env file"


def variables(folder: str, missing: list[str]) -> Iterator[tuple[bytes, bytes]]:
    """Gives each name and value. A file that cannot be read is noted in missing."""
    for entry in sorted(dirs.entries(folder), key=lambda entry: entry.name):
        is_env = entry.name.startswith(".env") or entry.name.endswith(".env")
        if not is_env or entry.name.rpartition(".")[2] in _NOT_REAL or os.path.isdir(entry.path):  # or a virtualenv
            continue
        try:
            text = os.fsdecode(read_text(entry.path, _MAX_BYTES, follow=True))  # in most worktrees it is a link
        except Refused as error:
            if entry.is_symlink() or not isinstance(error, Missing):
                missing.append(_UNREAD)
            continue
        yield from ((os.fsencode(name), os.fsencode(value)) for name, value in _assignments(text))


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    import io

    from dotenv.parser import parse_stream

    for entry in parse_stream(io.StringIO(text, newline=None)):
        if entry.key and entry.value:
            yield entry.key, entry.value
        # A quote that is never closed spoils its own line, and can swallow those that follow.
        rows = entry.original.string.strip().split("\n")
        if entry.error or len(rows) > 1:
            yield from filter(None, map(_loosely, rows))


def _loosely(row: str) -> tuple[str, str] | None:
    name, equals, value = row.partition("=")
    if not (equals and name.split()):
        return None
    value = value.strip()
    is_quoted = value.startswith(("'", '"'))
    return name.split()[-1], value[1:].partition(value[0])[0] if is_quoted else value.partition(" #")[0].strip("\"' ")
