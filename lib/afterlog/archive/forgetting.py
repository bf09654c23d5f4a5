"""Removes a session for good. The tombstone comes first, so that no hook can undo a removal that was cut off."""

from __future__ import annotations

import os
import shutil

from .. import clock, config, ids, jsonio
from . import layout, tombstones
from .access import Access
from .folder import Folder
from .ledgers import Books
from .transaction import Transaction


def forget(root: str, session: str) -> None:
    access, folder = Access(root), Folder(root, session)
    with Transaction(folder, access):
        with Transaction(Folder(root, ids.SHARED_FOLDER), access) as transaction:
            record = {"session_id": session, "at": clock.stamp(), "host": config.host(), "user": config.user()}
            transaction.put(tombstones.name(session), [jsonio.dumps(record) + b"\n"])
            books = Books(transaction)
            for name in layout.SHARED_LEDGERS:
                books.rewrite(name, lambda line: b"" if _is_of(session, line) else line)
            books.commit()
        for entry in os.scandir(folder.path):  # leaving the transaction removes the lock and the folder
            if entry.is_dir(follow_symlinks=False):
                shutil.rmtree(entry.path)
            elif entry.name != layout.LOCK:
                os.unlink(entry.path)


def _is_of(session: str, line: bytes) -> bool:
    """A damaged line that names the session goes too."""
    return f'"{session}"'.encode() in line and (jsonio.record(line) or {}).get("session_id", session) == session
