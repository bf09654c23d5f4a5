"""The registry of the notes that afterlog keeps in the state folder."""

from __future__ import annotations

import os

from . import state
from .base import dirs, jsonio
from .base.jsonio import Json
from .base.keyed import hashed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_KINDS: list[Notes] = []


class Notes:
    """One kind of note: a folder of JSON objects. Their names are hashed, so any text can be one."""

    def __init__(self, folder: str, by_session: bool = False) -> None:
        """by_session: each is named by a session's id, and goes when that session is forgotten."""
        self.folder, self.by_session = folder, by_session
        _KINDS.append(self)

    def _path(self, name: str) -> str:
        return state.path(f"{self.folder}/{hashed(name, 12)}.json")

    def _paths(self) -> list[str]:
        return sorted(entry.path for entry in dirs.entries(state.path(self.folder)) if entry.name.endswith(".json"))

    def get(self, name: str) -> Json:
        content = state.read(self._path(name))
        return (jsonio.record(content) or {}) if content else {}

    def all(self) -> list[Json]:
        return [note for path in self._paths() if (note := jsonio.record(state.read(path)))]

    def put(self, name: str, note: Json, durable: bool = False) -> None:
        try:
            state.replace(self._path(name), jsonio.dumps(note) + b"\n", durable)
        except OSError:
            pass

    def update(self, name: str, change: Callable[[Json], Json]) -> bool:
        """Changes a note for good, beside any other process that does, and says whether that worked."""
        try:
            with state.folder_lock(self._path(name)) as lock:
                lock.take_soon()
                state.replace_locked(self._path(name), jsonio.dumps(change(self.get(name))) + b"\n", durable=True)
        except OSError:
            return False
        return True

    def drop(self, name: str) -> None:
        try:
            os.unlink(self._path(name))
        except OSError:
            pass

    def clear(self) -> None:
        for path in self._paths():
            os.unlink(path)


PLACES = Notes("places", by_session=True)  # its directories and its transcript, for sweeps
VERDICTS = Notes("sessions", by_session=True)  # whether its hooks found it excluded, or in a repository
REFUSALS = Notes("refusals", by_session=True)  # what its last pass could not store
WATCHERS = Notes("watchers", by_session=True)  # the worker that watches it for late lines
FOUND_VALUES = Notes("values", by_session=True)  # traces of the secrets that were found in it
SHIELDED = Notes("shielded", by_session=True)  # what the shield masked in it
GAPS = Notes("gaps", by_session=True)  # the directories without whose context something of it was stored
GIVEN_VALUES = Notes("given")  # one note: traces of the values that the user gave to rescrub
PURGED_VALUES = Notes("purged")  # one note: traces of the values that purge set out to mask
MARKS = Notes("marks")  # one note: the credentials that the user has called rotated, or no secret
FORGOTTEN_CREDENTIALS = Notes("forgotten")  # by session, but outliving it: the credentials that passed through it
LOST_EVENTS = Notes("lost")  # one note: the events that were not stored, which nothing can make up for
PROJECT_RULES = Notes("projects")  # by work tree: its last good pii.json
RUNS = Notes("runs")  # when a hook, a sweep, a push and a pull last worked
SWEEPS = Notes("sweeps")  # by root and settings: the sessions that were whole at the last sweep
UNPACKING = Notes("unpacking")  # by compressed source: why it was refused, which can take long to find out
INSTALLS = Notes("installs")  # by settings file: what install did that the file alone does not tell
HOSTS = Notes("hosts")  # one note: the name of each machine that has used this home
REMOTES = Notes("remotes")  # by verb and remote: the folders that were in step
USUAL_REMOTES = Notes("usual-remotes")  # by root: the remote to use when none is given


def forget(session: str) -> None:
    for kind in _KINDS:
        if kind.by_session:
            kind.drop(session)


def folders() -> list[str]:
    return [state.path(kind.folder) for kind in _KINDS]
