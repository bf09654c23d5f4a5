"""Every file in which an agent may keep what passed through a session, and what `purge` may do with each."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatchcase

from ..base import atomic, dirs, jsonio
from .agent import Agent
from .files import FileSource
from .sources import Source

STAGED = ".afterlog-purge.tmp"  # beside a file that is being replaced; it holds only what has been masked
ANY_ID = "????????-????-????-????-????????????"
_UNKNOWN = "other file"
_NEVER_ENTERED = ("node_modules", ".venv", ".git")
_DEEPEST_LINK = 2  # a user may move projects/, or one folder of it, to another disk


class Kind(Enum):
    RECORD = "record"  # the agent's own account of what happened: it is edited
    BACKUP = "backup"  # a copy of the user's file, which a rewind would write back: it may only be deleted
    OTHER = "other"  # settings, and whatever we do not know: it is only searched
    UNREAD = "unread"  # credentials, which belong there, and programs


# What a file is, in a word or two, and the patterns of its path. A * also matches slashes.
Rule = tuple[Kind, str, tuple[str, ...]]


@dataclass(frozen=True)
class Place:
    """A file, or a git repository of backups."""

    path: str
    kind: Kind
    what: str
    purging: Purging
    session: str = ""  # none for a file that all sessions share


class Purging:
    """The role that `purge` asks. Files that no rule names are never edited, so a new release is safe."""

    layout: tuple[Rule, ...] = ()  # of its home; the first rule that matches holds
    credential_tables: tuple[str, ...] = ()  # in its SQLite databases
    names_running_sessions = False  # else any of its processes may hold any session of its directory
    how_to_end = "end it"  # a session that is running

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def places(self, sessions: dict[str, list[Source]]) -> Iterator[Place]:
        """Goes through its files. sessions: its own, with their sources."""
        statuses = self.agent.sources().statuses
        owned = ((source, name) for name, found in sessions.items() for source, _ in statuses(found))
        owners = {source.id: name for source, name in owned if isinstance(source, FileSource)}  # not parts of one
        for top, layout in self.folders(sessions):
            for path, kind, what in _classified(top, layout):
                if layout is not self.layout and not _is_own(path):  # all users share the temporary folder
                    continue
                if path in owners and what == _UNKNOWN:
                    kind, what = Kind.RECORD, "session file"
                session = owners.get(path) or next(filter(sessions.__contains__, _words(path[len(top) :])), "")
                yield Place(path, kind, what, self, session)

    def folders(self, sessions: dict[str, list[Source]]) -> Iterable[tuple[str, tuple[Rule, ...]]]:
        """Names each folder that it writes to, with its layout."""
        return [(home, self.layout) for home in self.agent.sources().homes()]

    def shape(self, place: Place, line: bytes) -> object:
        """Gives what the agent goes by in a transcript's line, which masking must leave as it is."""
        if ".jsonl" not in place.path or not (record := jsonio.padded_record(line)):
            return None
        records = self.agent.records()
        speakers = [message.kind for message in records.messages(record)]
        return list(record), record.get("type"), records.record_id(record), speakers

    def resumable(self, place: Place, line: bytes, masked: bytes) -> bytes:
        """Gives what is to stand in place of a line in which something was masked: one line, with the same ids."""
        return masked

    def is_text(self, cell: bytes) -> bool:
        """Says whether a database's cell can be masked. One NUL may lead it, as in Hermes's cells of JSON."""
        return b"\0" not in cell[1:]

    def resumable_cell(self, cell: bytes, masked: bytes) -> bytes:
        """Gives what is to stand in place of a database's cell in which something was masked."""
        return masked

    def is_live(self, place: Place) -> bool:
        """Knows a file that names no session, though one that is running still reads it."""
        return False


def _words(relative: str) -> Iterator[str]:
    """Gives the parts of a path that may be a session's id."""
    return (name.partition(".")[0] for name in relative.split("/"))


def _classified(top: str, layout: tuple[Rule, ...]) -> Iterator[tuple[str, Kind, str]]:
    """Walks a folder. A link to a file may lead to one of the user's own, which is not ours to edit."""
    pending, followed = [(top, 1)], {os.path.realpath(top)}
    while pending:
        folder, depth = pending.pop()
        for entry in sorted(dirs.entries(folder), key=lambda entry: entry.name):
            kind, what = _rule_for(entry.path[len(top) + 1 :], layout)
            if entry.name == STAGED:
                yield entry.path, kind, what
            elif kind is Kind.UNREAD or atomic.is_temporary(entry.name) or not os.path.exists(entry.path):
                continue
            elif entry.is_file():
                yield (entry.path, Kind.OTHER, "symlink") if entry.is_symlink() else (entry.path, kind, what)
            elif entry.is_symlink():
                if depth <= _DEEPEST_LINK and (target := os.path.realpath(entry.path)) not in followed:
                    followed.add(target)
                    pending.append((entry.path, depth + 1))
            elif kind is Kind.BACKUP and (entry.name == ".git" or _is_bare_repository(entry.path)):
                yield entry.path, kind, what
            elif entry.is_dir() and entry.name not in _NEVER_ENTERED:
                pending.append((entry.path, depth + 1))


def _is_bare_repository(path: str) -> bool:
    return os.path.isfile(f"{path}/HEAD") and os.path.isdir(f"{path}/objects")


def _is_own(path: str) -> bool:
    try:
        return os.lstat(path).st_uid == os.geteuid()
    except OSError:
        return False


def _rule_for(relative: str, layout: tuple[Rule, ...]) -> tuple[Kind, str]:
    for kind, what, patterns in layout:
        if any(fnmatchcase(relative, pattern) for pattern in patterns):
            return kind, what
    return Kind.OTHER, _UNKNOWN


def only(what: str, kind: Kind, *patterns: str) -> tuple[Rule, ...]:
    """Gives the layout of a folder that is not the agent's alone: nothing else in it is read."""
    return (kind, what, patterns), (Kind.UNREAD, "", ("*",))
