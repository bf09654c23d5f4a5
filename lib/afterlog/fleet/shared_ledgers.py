"""One owner's lines of the shared ledgers, and how two sets of them are joined without losing any."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import cast

from ..archive import inventory, layout
from ..archive.folder import Folder
from ..archive.inventory import Inventory
from ..archive.schema import Manifest
from ..base import jsonio
from ..base.files import File
from ..base.lines import each_line
from ..maintenance.shared_lines import session_of
from .listing import RemoteFolder


@dataclass
class Ledgers:
    lines: dict[str, list[bytes]] = field(default_factory=lambda: {name: [] for name in layout.SHARED_LEDGERS})
    cleaned_at: str = field(default="", compare=False)

    @classmethod
    def of(cls, folder: Folder) -> Ledgers:
        # Read first: if a rescrub comes between, lines may be cleaner than this says, and never the reverse.
        cleaned_at = str(folder.books().get("cleaned", {}).get("at", ""))
        return cls({name: _ended(folder.lines(name)) for name in layout.SHARED_LEDGERS}, cleaned_at)

    @classmethod
    def fetched(cls, remote: RemoteFolder, folder: str, cleaned_at: str) -> Ledgers:
        """Reads the whole records among the remote's lines."""
        ledgers = cls(cleaned_at=cleaned_at)
        for name in filter(remote.listed, layout.SHARED_LEDGERS):
            with File(f"{folder}/{remote.path(name)}") as file:
                ledgers.lines[name] = _ended(filter(jsonio.record, each_line(file.chunks())))
        return ledgers

    def inventory(self) -> Inventory:
        files = {name: inventory.measure(lines) for name, lines in self.lines.items()}
        # The shared folder's manifest has no other members.
        return Inventory(cast("Manifest", {"format": layout.FORMAT, "cleaned_at": self.cleaned_at}), files)

    def joined(self, other: Ledgers, forgotten: Collection[str]) -> Ledgers:
        """Joins two sets of ledgers. Our lines stay in their order, and the other's follow."""
        result = Ledgers(cleaned_at=max(self.cleaned_at, other.cleaned_at))
        for name, ours in self.lines.items():
            theirs = other.lines[name]
            if self.cleaned_at == other.cleaned_at:
                lines = union(ours, theirs)
            else:
                lines = _overlaid(ours, theirs) if self.cleaned_at > other.cleaned_at else _overlaid(theirs, ours)
            result.lines[name] = [line for line in lines if session_of(line) not in forgotten]
        return result


def _ended(lines: Iterable[bytes]) -> list[bytes]:
    return [line if line.endswith(b"\n") else line + b"\n" for line in lines]


def union(first: Iterable[bytes], second: Iterable[bytes]) -> list[bytes]:
    """Joins lines. Two events can give equal ones, so each is there as often as either side has it."""
    lines = _ended(first)
    unmatched = Counter(lines)
    for line in _ended(second):
        unmatched[line] -= 1
        if unmatched[line] < 0:
            lines.append(line)
    return lines


def _overlaid(cleaner: list[bytes], other: list[bytes]) -> list[bytes]:
    """Joins lines of which one side's were cleaned. Their bytes differ, so a session's are matched by number."""
    lines, unmatched = list(cleaner), Counter(map(session_of, cleaner))
    for line in other:
        unmatched[session := session_of(line)] -= 1
        if unmatched[session] < 0:
            lines.append(line)
    return lines
