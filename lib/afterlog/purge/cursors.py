"""Keeps the archive's cursors true while their sources are masked, so that capture takes that for no rewrite.

First each cursor is given the outline of the lines that it has consumed, which masking does not change. From then on
it fits the source both as it was and as it will be, whenever a kill comes. Afterwards it is made an ordinary one again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from .. import config, state
from ..agents.sources import Source, Sources
from ..archive import layout
from ..archive.books import Books
from ..archive.folder import Folder
from ..archive.permissions import Permissions
from ..archive.transaction import PATIENCE_SECONDS, Transaction
from ..base.errors import Refused
from ..base.files import identity
from ..schema import Position
from ..source.growth import Growth
from ..source.plan import growth_of
from ..source.roles import Roles


class Cursors:
    """The cursors of one session, which has just been archived."""

    def __init__(self, session: str, sources: Sources, found: list[Source]) -> None:
        self._folder, self._sources, self._found = Folder(config.root(), session), sources, found
        self._transcripts = Roles(self._folder, sources, found).transcripts
        self._before = self._signatures()
        # The copy is of the newest, unless its cursor says otherwise.
        cursor = self._folder.cursor(layout.TRANSCRIPT)
        read = identity(cursor.source["signature"]) if cursor else ""
        self._transcripts.sort(key=lambda source: identity(self._before.get(source.id, "")) != read)

    def loosen(self) -> None:
        self._move(lambda growth: growth.position_with_outline(), {})

    def settle(self) -> None:
        after = self._signatures()
        self._move(
            lambda growth: growth.position(), {old: after[name] for name, old in self._before.items() if name in after}
        )

    def _signatures(self) -> dict[str, str]:
        found = [*self._found, *self._transcripts]
        return {source.id: status.signature for source, status in self._sources.statuses(found)}

    def _move(self, position: Callable[[Growth], Position], signatures: dict[str, str]) -> None:
        """Gives each cursor a new position.

        signatures: the new ones, by the old, for the sources that are known by nothing else.
        """
        folder = self._folder
        if not folder.exists():
            return
        with Transaction(folder, Permissions(folder.root), PATIENCE_SECONDS) as transaction:
            for name, source in self._copies():
                if cursor := folder.cursor(name):
                    with suppress(Refused), source.open(config.SWEEP_MAX_BYTES.default) as content:
                        cursor.source["signature"] = ""  # so that it is read, even if it has not changed
                        if (growth := growth_of(content, cursor, thorough=True)).resumes:
                            cursor.source = position(growth)
                            transaction.put(layout.cursor_name(name), [cursor.line()])
            books = Books(transaction)
            for origin, known in books.record["sources"].items():
                if known["signature"] in signatures:
                    books.record["sources"][origin] = {**known, "signature": signatures[known["signature"]]}
            for name, (signature, size) in books.record["prefixes"].items():
                books.record["prefixes"][name] = [signatures.get(str(signature), signature), size]
            books.commit()

    def _copies(self) -> Iterator[tuple[str, Source]]:
        """Pairs each source with the name of its copy."""
        known = self._folder.books()["sources"]
        yield from ((layout.TRANSCRIPT, source) for source in self._transcripts[:1])
        owners = reversed([*self._transcripts, *self._found])  # of two with one name, the newer transcript's counts
        sides = {side.relative: side for owner in owners for side in self._sources.side_files(owner)}
        for relative, side in sides.items():
            if not side.fault and (copy := known.get(state.digest(relative))):
                yield copy["name"], side.source
