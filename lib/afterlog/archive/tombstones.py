"""Marks the sessions that were forgotten, so that nothing brings them back."""

from __future__ import annotations

import os

from ..base import ids
from . import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .folder import Folder

REASON = "not captured: it was forgotten"


def name(session: str) -> str:
    """Gives a tombstone's name within the shared folder."""
    return layout.TOMBSTONES + session


def has(folder: Folder) -> bool:
    return os.path.lexists(f"{folder.root}/{ids.SHARED_FOLDER}/{name(folder.name)}")


def is_taken(root: str, session: str) -> bool:
    """Says whether the archive has a session with this id, or had one."""
    return any(os.path.lexists(f"{root}/{path}") for path in (session, f"{ids.SHARED_FOLDER}/{name(session)}"))


def sessions(root: str) -> set[str]:
    try:
        return set(filter(ids.is_valid, os.listdir(f"{root}/{ids.SHARED_FOLDER}/{layout.TOMBSTONES}")))
    except OSError:
        return set()
