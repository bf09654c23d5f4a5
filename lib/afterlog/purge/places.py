"""Gathers every agent's files and sessions."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from .. import agents, config
from ..agents.purging import STAGED, Kind, Place, Purging
from ..agents.sources import Source
from ..archive import sessions
from ..archive.folder import Folder
from ..base.errors import Refused
from ..base.files import Readable
from ..governance import directories_of
from ..policy import projects
from .databases import COMPANIONS

ELSEWHERE = "outside the agents' folders"


class AgentFiles:
    """The agents' files and sessions on this machine, as they are when this is made."""

    def __init__(self) -> None:
        self.sessions: dict[str, tuple[Purging, list[Source]]] = {}
        self.leftovers: list[str] = []  # of a purge that was killed
        self.directories = cache(self._directories)
        found: list[Place] = []
        for agent in agents.every():
            purging, own = agent.purging(), agent.sources().every()
            for name, sources in own.items():
                self.sessions.setdefault(name, (purging, []))[1].extend(sources)
            found += purging.places(own)
        found += self._elsewhere()
        self.places = self._distinct(found)

    def _elsewhere(self) -> Iterator[Place]:
        """Finds the transcripts that hooks named outside the agents' folders. Their layout is not known."""
        for name in set(sessions.names(config.root())) - self.sessions.keys():
            if os.path.isfile(path := projects.remembered_transcript(name)):
                yield Place(path, Kind.OTHER, ELSEWHERE, agents.get(None).purging(), name)

    def _distinct(self, found: list[Place]) -> list[Place]:
        """Takes each file once, by its own name in preference to a link's. A database stands for its journals."""
        by_file: dict[str, Place] = {}
        for place in sorted(found, key=lambda place: os.path.islink(place.path)):
            if os.path.basename(place.path) == STAGED:
                self.leftovers.append(place.path)
            else:
                by_file.setdefault(os.path.realpath(place.path), place)
        records = [path for path, place in by_file.items() if place.kind is Kind.RECORD]
        journals = {path + ending for path in records for ending in COMPANIONS}
        return sorted((place for path, place in by_file.items() if path not in journals), key=lambda p: p.path)

    def _directories(self, session: str) -> list[str]:
        """Says where a session has been, by the archive and by the start of its transcripts."""
        found: list[str] = []
        if session in self.sessions:
            purging, sources = self.sessions[session]
            with suppress(Refused, OSError):
                found += directories_of(Folder(config.root(), session))
            for source in sources:
                with suppress(Refused):  # as for a part, which may be a folder
                    found += purging.agent.sources().directories_in(Readable(source.head()), source.id)
        return list(dict.fromkeys(filter(None, found)))
