"""Reads the variables in a project's .env files."""

from __future__ import annotations

import os

from ..base.errors import Refused
from ..base.files import Missing, read_text
from ..base.submodules import load_alone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


_MAX_BYTES = 1 << 20
_NOT_REAL = ("example", "sample", "template", "dist", "tpl")


def variables(folder: str, unread: set[str]) -> Iterator[tuple[bytes, bytes]]:
    """Gives each name and value. If some cannot be read, the folder is added to unread."""
    for text in _texts(folder):
        if text is None:
            unread.add(folder)
        else:
            yield from ((os.fsencode(name), os.fsencode(value)) for name, value in _assignments(text))


def are_readable(folder: str) -> bool:
    return None not in _texts(folder)


def may_be_in(folder: str) -> bool:
    return bool(list(_texts(folder)))


def last_changed(folder: str) -> float:
    """Gives the time at which one was last written, or 0."""
    try:
        paths = filter(os.path.exists, _among(folder, os.listdir(folder)))
        return max(map(os.path.getmtime, paths), default=0)
    except OSError:
        return 0


def _texts(folder: str) -> Iterator[str | None]:
    """Gives each file's text, and None for what cannot be read."""
    try:
        names = sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:  # as macOS has it for a timer, in ~/Documents
        names = [".env"]
        yield None
    for path in _among(folder, names):
        try:
            yield os.fsdecode(read_text(path, _MAX_BYTES, follow=True))  # in most worktrees it is a link
        except Refused as error:
            if os.path.islink(path) or not isinstance(error, Missing):
                yield None


def _among(folder: str, names: list[str]) -> Iterator[str]:
    """Gives the paths of those of these names that are .env files."""
    for name in names:
        is_env, path = name.startswith(".env") or name.endswith(".env"), os.path.join(folder, name)
        if is_env and name.rpartition(".")[2] not in _NOT_REAL and not os.path.isdir(path):  # or a virtualenv
            yield path


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    import io

    parser = load_alone("dotenv", "parser")  # the rest of it takes two more starts, which the shield cannot spare
    for entry in parser.parse_stream(io.StringIO(text, newline=None)):
        if entry.key and entry.value:
            yield entry.key, entry.value
        # A quote that is never closed spoils its own line, and can swallow those that follow.
        rows = entry.original.string.strip().split("\n")
        if entry.error or len(rows) > 1:
            yield from filter(None, map(_loosely, rows))


def _loosely(row: str) -> tuple[str, str] | None:
    name, equals, value = row.partition("=")
    if ": " in name and not name.lstrip().startswith("#"):  # as Ruby's dotenv and Compose also take it
        name, equals, value = row.partition(": ")
    if not (equals and name.split()):
        return None
    value = value.strip()
    is_quoted = value.startswith(("'", '"'))
    return name.split()[-1], value[1:].partition(value[0])[0] if is_quoted else value.partition(" #")[0].strip("\"' ")
