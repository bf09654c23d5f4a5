"""Writes that need only the books, and no manifest: ledgers and snapshots. All of the shared folder is such."""

from __future__ import annotations

from ..base import clock, jsonio
from ..base.files import File, Readable
from . import layout
from .segments import Segments
from .undo import UndoableDict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from .schema import BooksRecord
    from .spool import Spool
    from .transaction import Transaction

NEVER_OURS = -1  # a size that no file has


class Books:
    """A folder's books as one transaction changes them."""

    def __init__(self, transaction: Transaction) -> None:
        self.transaction, self.folder = transaction, transaction.folder
        self._load()

    def _load(self) -> None:
        self.record = _copy_of(self.folder.books())
        self._appended: dict[str, int] = {}
        self._renamed: dict[str, str] = {}

    def commit(self) -> None:
        if self._renamed:  # all in one pass, as there is a source for each file
            sources = self.record["sources"]
            for origin, known in list(sources.items()):
                sources[origin] = {**known, "name": self._renamed.get(known["name"], known["name"])}
        if self.record != self.folder.books() or self._appended:
            self.transaction.put(layout.BOOKS, [jsonio.dumps(self.record) + b"\n"])
        self.transaction.commit()
        self._load()

    def put(self, name: str, content: Iterable[bytes] | Spool, size: int) -> None:
        self.transaction.put(name, content)
        self.vouch_for(name, size)

    def vouch_for(self, name: str, size: int) -> None:
        """Notes that a file with no cursor is ours, and so redacted, for as long as it has this size."""
        self.record["sizes"][name] = size

    def vouch_only_for(self, sizes: dict[str, int]) -> None:
        self.record["sizes"] = sizes

    def drop_size(self, name: str) -> None:
        """Forgets the size of a file that is gone, or that a cursor vouches for from now on."""
        self.record["sizes"].pop(name, None)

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
            self.vouch_for(name, size + content.size)

    def rewrite(self, name: str, edit: Callable[[bytes], bytes]) -> None:
        """Edits a ledger line by line. One that was not ours stays so, to be taken over."""
        if self.folder.size(name):
            segments = Segments()
            self.transaction.put(name, segments.passing(map(edit, self.folder.lines(name))))
            self.vouch_for(name, NEVER_OURS if self.folder.is_foreign(name) else segments.size)

    def snapshot(self, name: str, line: bytes, at: str) -> None:
        """Replaces a file with a later event's. Workers finish in any order, so the event's own time decides."""
        last = self.record["snapshots"].get(name, "")
        if at >= last or last > clock.stamp():  # one from the future was taken before the clock was set back
            self.put(name, [line], len(line))
            self.record["snapshots"][name] = at

    def rename(self, name: str, new_name: str) -> None:
        sections: Iterable[Any] = self.record.values()
        for section in sections:
            if name in section:
                section[new_name] = section.pop(name)
        self._renamed[name] = new_name


def _copy_of(books: BooksRecord) -> BooksRecord:
    sections: Any = books
    copied: Any = {name: UndoableDict(section) for name, section in sections.items()}
    result: BooksRecord = copied
    return result
