"""Finds which of the agents' files hold the secrets that are wanted. It changes none of them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from .. import caches, marks, state, traces
from ..agents.purging import Kind, Place
from ..base import dirs
from ..base.errors import reason_of
from ..base.files import Missing, signature
from ..base.findings import Trace
from ..policy import rulecache
from . import databases, files
from .editor import Editor
from .masking import Found, Masker
from .places import AgentFiles


@dataclass
class Wanted:
    """The secrets that a purge is after, and the sessions that it may change."""

    fingerprints: Collection[str] = ()
    given: Sequence[bytes] = ()
    is_open: bool = False  # then so is whatever a rule finds in the agents' records
    sessions: Collection[str] = ()  # if any, the files of other sessions are only searched
    traces: Sequence[Trace] = ()  # of those fingerprints that the state folder does not know


class Survey:
    def __init__(self, wanted: Wanted, agent_files: AgentFiles) -> None:
        self.wanted, self.agent_files = wanted, agent_files
        sessions = self.agent_files.sessions
        names = {*sessions, *(path for session in sessions for path in self.agent_files.directories(session))}
        self.masker = Masker(names, wanted.fingerprints, wanted.given)
        known = (*traces.every(), *wanted.traces)
        self.masker.values.recall([trace for trace in known if self._is_wanted(trace["fingerprint"])])
        self.found: dict[str, tuple[Place, Found]] = {}  # by path
        self.faults: dict[str, str] = {}  # by path, of those that could not be searched

    def _is_wanted(self, digest: str) -> bool:
        return digest in self.wanted.fingerprints or (self.wanted.is_open and not self.wanted.sessions)

    def search(self, thorough: bool = True) -> None:
        """Searches every file. thorough: and again, if a later one gave away a value that it may hold with no name."""
        self.found, self.faults = {}, {}
        values = self.masker.values
        known_at: dict[Place, int] = {}
        # The files that may teach the most come first.
        places = sorted(self.agent_files.places, key=lambda place: (not self._is_open(place), not place.session))
        for _ in range(1 + thorough):
            for place in places:
                if known_at.get(place) != len(values):
                    known_at[place] = len(values)
                    self._search(place)

    def search_what_changed(self) -> None:
        """Searches once, but takes a file's fingerprints from the cache while neither it nor the search has changed."""
        sought = " ".join([rulecache.rules().version, *sorted({*self.wanted.fingerprints, *self.masker.values.rules})])
        memo = caches.Memo(caches.HOLDERS, lambda: sought + " ".join(sorted(marks.not_secrets())))
        for place in self.agent_files.places:
            if digests := memo.get(state.digest(place.path), _signatures(place), partial(self._digests_in, place)):
                self.found[place.path] = place, Found(Counter(digests))
        memo.save()

    def _digests_in(self, place: Place) -> list[str] | None:
        self._search(place)
        if place.path in self.faults:
            return None
        return list(self.found[place.path][1].secrets) if place.path in self.found else []

    def again(self) -> None:
        self.agent_files = AgentFiles()
        self.search()

    def holders(self) -> dict[str, list[str]]:
        """Gives the paths, fit to be shown, of the files that hold each secret."""
        holders: dict[str, list[str]] = {}
        for path, (_, found) in sorted(self.found.items()):
            for digest in found.secrets:
                holders.setdefault(digest, []).append(self.masker.shown(path))
        return holders

    def named_after_a_secret(self) -> list[str]:
        names = {place.path: os.path.basename(place.path) for place in self.agent_files.places}
        suspects = self.masker.redactor([], is_open=False).suspects([os.fsencode(name) for name in names.values()])
        return [p for p, name in names.items() if os.fsencode(name) in suspects and self.masker.shown(name) != name]

    def _search(self, place: Place) -> None:
        try:
            editor = self.editor(place)
            (databases.search if is_database(place) else files.search)(editor)
        except Missing:
            return
        except Exception as error:  # one bad file must not stop the rest
            self.faults[place.path] = reason_of(error)
            return
        if editor.found.secrets:
            self.found[place.path] = place, editor.found

    def editor(self, place: Place) -> Editor:
        redactor = self.masker.redactor(self.agent_files.directories(place.session), self._is_open(place))
        return Editor(place, redactor, self.masker.values, self.agent_files.sessions)

    def _is_open(self, place: Place) -> bool:
        """Settings and backups hold secrets of their own, which never passed through a session."""
        is_chosen = place.session in self.wanted.sessions or not self.wanted.sessions
        return self.wanted.is_open and place.kind is Kind.RECORD and is_chosen


def is_database(place: Place) -> bool:
    return place.kind is Kind.RECORD and os.path.isfile(place.path) and databases.is_database(place.path)


def _signatures(place: Place) -> list[str]:
    """Gives what changes whenever a file, a database's journal or a repository's objects do."""
    paths = [place.path, *(place.path + ending for ending in ("-wal", "-journal"))]
    paths += sorted(entry.path for entry in dirs.entries(f"{place.path}/objects"))
    found = []
    for path in paths:
        with suppress(OSError):
            found.append(signature(os.stat(path)))
    return found
