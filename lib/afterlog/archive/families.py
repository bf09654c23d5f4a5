"""Which folders hold only a part of another folder's session.

A subagent of Codex has an id of its own, and so a folder. The first release also gave one to each subagent that
lay beside its session, and to each transcript that was set aside. These stay where they are, here and on remotes.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain

from .. import agents, caches
from ..agents import edition
from ..base.errors import Refused
from . import layout, tombstones
from .folder import Folder


class Families:
    """The folders that are parts of other sessions, and whose parts they are."""

    def __init__(self, root: str, places: dict[str, list[str]]) -> None:
        """places: each session's id, and the roots that hold it."""
        memo = caches.Memo(caches.OWNERS, edition.of_everything)
        self.owners: dict[str, str] = {}  # by part, whether or not its owner is in the archive
        self.kinds: dict[str, str] = {}  # by part: a subagent, or set aside
        self._parts: dict[str, list[str]] = {}
        for name, roots in places.items():
            if owner := memo.get(f"{roots[0]}/{name}", "", partial(_owner, name, roots)):
                self.owners[name], self.kinds[name] = owner
                self._parts.setdefault(owner[0], []).append(name)
        memo.save()
        self._places = places
        buried = cache(tombstones.sessions)

        def is_orphan(part: str) -> bool:
            """Says whether a part's owner was forgotten. Another host's word counts only for its own copies."""
            owner = self.owners[part]
            return owner not in places and (owner in buried(root) or all(owner in buried(at) for at in places[part]))

        self.left_behind = {name for part in filter(is_orphan, self.owners) for name in (part, *self.parts(part))}

    def head(self, name: str) -> str:
        """Names the session that a folder is listed under: its own, unless the archive has its owner."""
        path = {name: None}
        while (owner := self.owners.get(name)) and owner in self._places:
            if owner in path:  # made-up files may name each other
                return min(list(path)[list(path).index(owner) :])
            path[name := owner] = None
        return name

    def parts(self, name: str) -> list[str]:
        """Names a session's parts, and theirs."""
        return list(self._below(name)) if name in self._parts else []

    def _below(self, name: str) -> Iterator[str]:
        pending = [name]
        while pending:
            found = [part for part in self._parts.get(pending.pop(), ()) if part != name]
            pending += found
            yield from found


def _owner(name: str, roots: list[str]) -> tuple[str, ...] | None:
    """Gives a part's owner and its kind, and nothing for a whole session. None says that there is no telling yet."""
    for root in roots:
        try:
            with Folder(root, name).open(layout.TRANSCRIPT) as copy:
                records = agents.first_records(copy)
                if first := next(records, None):
                    return agents.owner_of(name, chain([first], records)) or ()
        except (Refused, OSError):
            continue
    return agents.owner_of(name, [])
