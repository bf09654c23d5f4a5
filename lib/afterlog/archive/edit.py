"""A session's manifest and books, as one transaction changes them."""

from __future__ import annotations

from .. import agents
from ..base import clock, jsonio
from ..base.files import Readable
from ..base.program import printable
from . import layout, manifest, masked
from .books import Books
from .undo import UndoableDict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .transaction import Transaction


class SessionEdit:
    """The changes to one session's manifest and books."""

    def __init__(self, transaction: Transaction, agent: str = agents.DEFAULT) -> None:
        """agent: for the manifest, if one has to be made."""
        self.transaction, self.folder, self.books = transaction, transaction.folder, Books(transaction)
        found = self.folder.manifest()
        self._saved = jsonio.dumps(found)
        self.manifest = found or manifest.rebuilt(self.folder, agent)
        self.manifest["files"] = UndoableDict(self.manifest["files"])
        self.had_copies = bool(self.manifest["files"])
        if not found and self.had_copies:
            masked.note_unknown_key(self.books.record)  # findings have been lost with it

    def trace(self, message: str) -> None:
        self.books.append(layout.TRACE, Readable(f"{clock.stamp()} {printable(message)}\n".encode()))

    def attempt(self, change: Callable[[], bool]) -> bool:
        """Makes a change, and passes on its answer. If it fails, nothing of it stays in the files or the books."""
        staged, sections = self.transaction.savepoint(), self.books.record.copy()
        tables = [table for table in (self.manifest["files"], *sections.values()) if isinstance(table, UndoableDict)]
        for table in tables:
            table.savepoint()
        try:
            return change()
        except Exception:
            self.transaction.restore(staged)
            self.books.record = sections
            for table in tables:
                table.restore()
            raise

    def commit(self) -> None:
        self.manifest["redactions"] = manifest.total_redactions(self.manifest)
        if (current := jsonio.dumps(self.manifest)) != self._saved:
            self.transaction.put(layout.MANIFEST, [current + b"\n"])
            self._saved = current
            manifest.back_up(self.manifest, self.books.record)
        self.books.commit()
