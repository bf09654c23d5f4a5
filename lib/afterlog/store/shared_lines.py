"""Adds a session's lines to the shared ledgers. That is a second commit, so the first notes what is owed."""

from __future__ import annotations

from ..archive import layout
from ..archive.books import Books
from ..archive.folder import Folder
from ..archive.transaction import Busy, Transaction
from ..base import ids
from ..base.errors import Refused
from ..base.files import Readable
from ..base.locks import MOMENT_SECONDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..archive.edit import SessionEdit
    from ..archive.permissions import Permissions


# A shared ledger, and the session's own that has the same lines.
_OWN = {layout.SESSION_STARTS: layout.EVENT_FILES["SessionStart"][0], layout.SHARED_BINDINGS: layout.BINDINGS}


def commit(edit: SessionEdit, lines: list[tuple[str, bytes]], permissions: Permissions, is_sweep: bool) -> None:
    """Commits the session, then these lines, and with them any that an earlier writer left owing."""
    was_owed = edit.books.record.get("owed", {})
    if lines:
        edit.books.record["owed"] = was_owed | {name: True for name, _ in lines}
    edit.commit()
    if not (lines or was_owed):
        return
    patience = MOMENT_SECONDS if lines or is_sweep else 0
    try:
        with Transaction(Folder(edit.folder.root, ids.SHARED_FOLDER), permissions, patience) as transaction:
            books = Books(transaction)
            due = [(name, line) for name, line in lines if name not in was_owed]
            due += [(name, line) for name in was_owed for line in _lacking(edit.folder, transaction.folder, name)]
            for name, line in due:
                books.append(name, Readable(line))
            books.commit()
    except Busy:  # a stopped writer of these ledgers must not hold up every session; the lines stay owed
        if is_sweep:
            raise Refused("another process holds the shared ledgers, and may be stopped") from None
        return
    del edit.books.record["owed"]
    edit.books.commit()


def _lacking(session: Folder, shared: Folder, name: str) -> list[bytes]:
    if session.is_foreign(_OWN[name]):
        return []  # it may not be redacted
    lacking = list(session.lines(_OWN[name]))
    for line in shared.lines(name):
        if line in lacking:
            lacking.remove(line)
    return lacking
