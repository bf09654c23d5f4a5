"""The context that a session was stored without, and the note of the directories that did not give theirs."""

from __future__ import annotations

import os

from .. import notes
from ..base import dirs
from . import env_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

# As the manifest's missing_context names them.
ENVIRONMENT, WORK_TREE, ENV_FILE = "environment", "work tree", "a .env file"


def lack_in(directory: str) -> str | None:
    """Names the context that a directory does not give at present."""
    if not os.path.isdir(directory):
        return WORK_TREE
    return None if env_files.are_readable(directory) else ENV_FILE


def of(session: str) -> list[str]:
    return list(map(dirs.expand, notes.GAPS.get(session).get("directories", [])))


def every() -> dict[str, list[str]]:
    """Gives the directories of each session that has any."""
    return {note["session_id"]: list(map(dirs.expand, note["directories"])) for note in notes.GAPS.all()}


def add(session: str, directories: Iterable[str]) -> None:
    if new := set(directories).difference(known := of(session)):
        _put(session, [*known, *sorted(new)])


def keep(session: str, is_kept: Callable[[str], bool]) -> None:
    if (kept := list(filter(is_kept, known := of(session)))) != known:
        _put(session, kept)


def dismiss() -> None:
    """Stops `status` from asking for these directories. Each is still applied if it comes back."""
    for note in notes.GAPS.all():
        notes.GAPS.put(note["session_id"], note | {"is_dismissed": True})


def is_dismissed(session: str) -> bool:
    return bool(notes.GAPS.get(session).get("is_dismissed"))


def _put(session: str, directories: list[str]) -> None:
    if directories:
        notes.GAPS.put(session, {"session_id": session, "directories": list(map(dirs.contract, directories))})
    else:
        notes.GAPS.drop(session)
