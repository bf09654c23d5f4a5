"""Removes a session for good. The tombstone comes first, so that no hook can undo a removal that was cut off."""

from __future__ import annotations

import errno
import os
import shutil

from .. import caches, config, notes
from ..archive import layout, sessions, tombstones
from ..archive.books import Books
from ..archive.families import Families
from ..archive.folder import Folder
from ..archive.permissions import Permissions
from ..archive.transaction import PATIENCE_SECONDS, Transaction
from ..base import clock, dirs, ids, jsonio
from ..history import leaks


def forget(root: str, session: str, patience: float | None = None) -> None:
    """Removes a session, the copies of it that were pulled from other hosts, and all that is noted of it."""
    permissions, folder = Permissions(root), Folder(root, session)
    marked = {} if tombstones.has(folder) else {session: (config.host(), dirs.user())}
    leaks.keep(root, session)
    with Transaction(folder, permissions, patience):
        try:
            _bury(root, permissions, {session}, marked)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            _empty(folder)  # to make room for the tombstone
            _bury(root, permissions, {session}, marked)
        for pulled in sessions.roots(root)[1:]:
            drop(pulled, permissions, {session}, {})
        notes.forget(session)
        _empty(folder)
        caches.drop_archive_copies()


def forget_all(root: str, names: list[str]) -> None:
    """Forgets many sessions, with a few passes over the shared ledgers rather than one for each."""
    for name in names[:1]:  # this makes room on a full disk
        forget(root, name)
    if not (rest := set(names[1:])):
        return
    permissions, owner = Permissions(root), (config.host(), dirs.user())
    for name in rest:
        leaks.keep(root, name)
    _bury(root, permissions, rest, dict.fromkeys(rest - tombstones.sessions(root), owner))
    for pulled in sessions.roots(root)[1:]:
        drop(pulled, permissions, rest, {})
    for name in rest:
        notes.forget(name)
    caches.drop_archive_copies()
    drop(root, permissions, rest, {})
    _bury(root, permissions, rest, {})  # a capture that was under way may have added a line
    caches.drop_archive_copies()


def unfinished(root: str, forgotten: set[str]) -> list[str]:
    """Finds the removals that were cut off. A session's own folder goes last, and so shows that."""
    found = [name for name in sorted(forgotten) if os.path.isdir(path := f"{root}/{name}") and sessions.is_own(path)]
    return found + left_behind(root) if forgotten else []


def left_behind(root: str) -> list[str]:
    """Finds the folders that hold a part of a forgotten session."""
    parts = sorted(Families(root, sessions.everywhere(root)).left_behind)
    return [name for name in parts if not os.path.lexists(path := f"{root}/{name}") or sessions.is_own(path)]


def drop(root: str, permissions: Permissions, names: set[str], marked: dict[str, tuple[str, str]]) -> None:
    """Removes sessions from one root. marked: those that get a tombstone, and who forgot each."""
    _bury(root, permissions, names | marked.keys(), marked)
    for folder in (Folder(root, name) for name in names):
        if folder.exists():
            with Transaction(folder, permissions):
                _empty(folder)


def _bury(root: str, permissions: Permissions, names: set[str], marked: dict[str, tuple[str, str]]) -> None:
    shared = Folder(root, ids.SHARED_FOLDER)
    with Transaction(shared, permissions, PATIENCE_SECONDS) as transaction:
        for session, (host, user) in marked.items():
            record = {"session_id": session, "at": clock.stamp(), "host": host, "user": user}
            transaction.put(tombstones.name(session), [jsonio.dumps(record) + b"\n"])
        books = Books(transaction)
        for name in layout.SHARED_LEDGERS:
            if any(_is_of(names, line) for line in shared.lines(name)):
                books.rewrite(name, lambda line: b"" if _is_of(names, line) else line)
        books.commit()


def _empty(folder: Folder) -> None:
    """Removes all but the lock. Leaving the transaction removes that, and the folder."""
    for entry in os.scandir(folder.path):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry.path)
        elif entry.name != layout.LOCK:
            os.unlink(entry.path)


def _is_of(names: set[str], line: bytes) -> bool:
    """Knows the sessions' lines, also damaged ones that name one of them."""
    named = names.intersection(line.decode(errors="replace").split('"')[1:-1])
    return bool(named) and str((jsonio.record(line) or {}).get("session_id", min(named))) in named
