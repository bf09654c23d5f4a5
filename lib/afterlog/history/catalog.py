"""The archive's sessions as people think of them: each with its parts, from every host."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..archive import layout, sessions
from ..archive.families import Families
from ..archive.folder import Folder
from ..archive.summaries import CachedSummaries, Summaries
from ..base.errors import Refused
from .session import Session


class Catalog(dict[str, list[str]]):
    """Each session's id, and the roots that hold it."""

    def __init__(self, root: str, apart: bool = False, folders: dict[str, list[str]] | None = None) -> None:
        """apart: take each folder for a session, as the verbs do that work on files. folders: only these."""
        self.folders = sessions.everywhere(root) if folders is None else folders
        self.families = families = Families(root, {} if apart else self.folders)
        parts = {name for name in families.owners if families.head(name) != name} | families.left_behind
        super().__init__((name, roots) for name, roots in self.folders.items() if name not in parts)
        self._summaries = Summaries()

    def candidates(self, prefix: str) -> list[str]:
        """Names the sessions that a prefix may mean. Its own parts do not make a session's prefix ambiguous."""
        found = {name for name in self.folders if name.startswith(prefix)}
        return [
            name for name in found if name == prefix or (head := self.families.head(name)) == name or head not in found
        ]

    def members(self, name: str) -> dict[str, list[str]]:
        """Gives the folders that make up a session, its own first."""
        return {member: self.folders[member] for member in (name, *self.families.parts(name))}

    def every(self) -> list[str]:
        """Names the sessions for one who will load them all, and so repays the reading of a cache of them all."""
        self._summaries = CachedSummaries()
        return list(self)

    def load(self, name: str, on_fault: Callable[[str, str], None] | None = None) -> Session:
        """Reads a session and its parts. on_fault is told of a damaged part, which is left out."""
        session = Session.load(name, self.folders[name], self._summaries)
        for part in self.families.parts(name):
            try:
                session.take_in(Session.load(part, self.folders[part], self._summaries), self.families.kinds[part])
            except Refused as error:
                if on_fault:
                    on_fault(part, str(error))
        return session

    def remember(self) -> None:
        """Saves what was learned by loading, for the next run."""
        self._summaries.save()


def count_listed(root: str) -> int:
    """Counts the sessions that `list` gives, but for those that were pulled. A damaged one counts if it has a copy."""
    catalog = Catalog(root, folders={name: [root] for name in sessions.names(root)})
    return _count(catalog, catalog)


def count_pulled(root: str) -> int:
    """Counts the rest: those that only a pull has brought."""
    if not sessions.roots(root)[1:]:
        return 0
    catalog = Catalog(root)
    own = {name for name, roots in catalog.items() if root in roots and Folder(root, name).has(layout.TRANSCRIPT)}
    return _count(catalog, (name for name, roots in catalog.items() if name not in own and roots != [root]))


def _count(catalog: Catalog, names: Iterable[str]) -> int:
    count = 0
    for name in names:
        try:
            count += catalog.load(name).is_listed
        except (Refused, OSError):
            count += Folder(catalog[name][0], name).has(layout.TRANSCRIPT)
    catalog.remember()
    return count
