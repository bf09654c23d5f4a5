"""Writes that need only the books: ledgers, snapshots, and files taken over. All of the shared folder is such."""

from __future__ import annotations

import os

from ..base import jsonio
from ..base.errors import Refused
from ..base.files import File, Readable, signature
from . import layout
from .segments import Segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ..store.item import Item
    from .spool import Spool
    from .transaction import Transaction


class Stale(Refused):
    """The folder is no longer as it was when the item was read."""

    def __init__(self) -> None:
        super().__init__("another capture of this session got there first; run it again")


class Books:
    def __init__(self, transaction: Transaction) -> None:
        self.transaction, self.folder = transaction, transaction.folder
        self._load()

    def _load(self) -> None:
        self.record = {name: dict(section) for name, section in self.folder.books().items()}
        self._appended: dict[str, int] = {}

    def commit(self) -> None:
        if self.record != self.folder.books() or self._appended:
            self.transaction.put(layout.BOOKS, [jsonio.dumps(self.record) + b"\n"])
        self.transaction.commit()
        self._load()

    def put(self, name: str, content: Iterable[bytes] | Spool, size: int) -> None:
        self.transaction.put(name, content)
        self.record["sizes"][name] = size

    def append(self, name: str, content: Readable) -> None:
        size = self._appended.get(name) or self.folder.size(name) or 0
        is_ours = not size or self.record["sizes"].get(name) == size
        if size and name not in self._appended:
            with File(self.folder.join(name)) as file:
                if file.read(size - 1, 1) != b"\n":  # another hook's torn line must not swallow ours
                    self.transaction.append(name, Readable(b"\n"))
                    size += 1
        self.transaction.append(name, content)
        self._appended[name] = size + content.size
        if is_ours:  # else it stays foreign, to be taken over
            self.record["sizes"][name] = size + content.size

    def rewrite(self, name: str, edit: Callable[[bytes], bytes]) -> None:
        """Line by line. A ledger that was not ours stays so, to be taken over."""
        if self.folder.size(name):
            segments = Segments()
            self.transaction.put(name, segments.passing(map(edit, self.folder.lines(name))))
            self.record["sizes"][name] = -1 if self.folder.is_foreign(name) else segments.size

    def snapshot(self, name: str, line: bytes, at: str) -> None:
        """Workers finish in any order, so the event's own time decides."""
        if at >= self.record["snapshots"].get(name, ""):
            self.put(name, [line], len(line))
            self.record["snapshots"][name] = at

    def adopt(self, item: Item) -> bool:
        """Replaces a file that was not ours with the same, redacted. False if it has become ours meanwhile."""
        if not self.folder.is_foreign(item.name):
            return False
        if signature(os.lstat(self.folder.join(item.name))) != item.begin["adopts"]:
            raise Stale
        self.put(item.name, item.data, item.data.size)
        self.transaction.remove(layout.cursor_name(item.name))
        return True
