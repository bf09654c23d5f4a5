"""Brings a session that the agent still has up to a copy that continues it. It only ever appends to a file."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from .. import config, state
from ..agents.sources import Source
from ..archive import layout
from ..archive.folder import Folder
from ..archive.permissions import Permissions
from ..archive.segments import Segments
from ..archive.transaction import Transaction
from ..base import atomic, dirs
from ..base.errors import Refused
from ..base.files import Readable
from ..base.lines import each_line
from ..history.session import Session
from . import importing, restore
from .lineage import Lineage


def live_transcript(session: Session) -> Source | None:
    """Finds the one from which the agent would go on."""
    sources = session.agent.sources()
    found = [source for source in sources.of(session.name) if sources.role(source) == "transcript"]
    return next(iter(sources.transcripts(found)), None)


def lineage_of(session: Session, name: str = layout.TRANSCRIPT) -> Lineage:
    """Goes by a copy as the agent would get it, which may leave out a branch that the user abandoned."""
    stored, restoring = restore.Stored(session.folder, name, ""), session.agent.restoring()
    return Lineage(session.agent.records(), restoring.resumable(stored, "") if restoring else stored)


def each_copy(session: Session) -> list[Session]:
    """Gives the session as each host has it, the latest first."""
    return [session.only([copy]) for copy in session.copies if copy[0].has(layout.TRANSCRIPT)]


class Standing:
    """How the archive's copies of a session stand to one transcript of it."""

    def __init__(self, session: Session, ours: Lineage) -> None:
        self.ahead: Session | None = None  # the copy that goes furthest on from it
        self.diverged: list[Session] = []  # other hosts' copies that went another way
        furthest = ours
        for copy in each_copy(session):
            theirs, is_pulled = lineage_of(copy), bool(copy.folder.owner)
            # What a rewrite left in this host's own copy must not be added to an earlier version that was asked for.
            if furthest.is_continued_by(theirs) and (is_pulled or ours.steps <= theirs.steps):
                self.ahead, furthest = copy, theirs
            elif is_pulled and not (furthest.holds(theirs) or theirs.holds(furthest) or _was_here(session, theirs)):
                self.diverged.append(copy)

    @classmethod
    def of_live(cls, session: Session, source: Source) -> Standing:
        with _open(source) as content:
            return cls(session, Lineage(session.agent.records(), each_line(content.chunks())))


def _was_here(session: Session, theirs: Lineage) -> bool:
    """Knows a history that this host had too, until the agent rewrote it or the user chose another."""
    own = (copy for copy in each_copy(session) if not copy.folder.owner)
    return any(lineage_of(copy, name).holds(theirs) for copy in own for name in copy.folder.versions())


def _open(source: Source) -> Readable:
    return source.open(config.SWEEP_MAX_BYTES.get())


def bring_forward(copy: Session, source: Source, cwd: str) -> restore.Restored:
    """Adds to the agent's files what the copy has beyond them. Capture then takes that like any other new lines."""
    if importer := copy.agent.importing():
        return importing.hand_over(importer, copy, layout.TRANSCRIPT, cwd)
    if not restore.restoring_of(copy.agent).end_of(source):
        raise Refused(f"{dirs.contract(source.id)} cannot be added to in this form; sweep, move it away, and restore")
    if not restore.has_cursors(copy.folder):
        return _bring_all(copy, source, cwd, None)
    with Transaction(copy.folder, Permissions(copy.folder.root)) as transaction:
        restored = _bring_all(copy, source, cwd, transaction)
        transaction.commit()
    return restored


def _bring_all(copy: Session, source: Source, cwd: str, transaction: Transaction | None) -> restore.Restored:
    restoring, restored = restore.restoring_of(copy.agent), restore.Restored(source.id)
    for name, target in restore.side_targets(restoring, copy, source.id).items():
        if not os.path.lexists(target):
            restore.write_file(restoring, copy.folder, name, target, cwd, transaction)
            restored.files += 1
        elif layout.grows(name):
            restored.files += _extend(copy, name, copy.agent.sources().at(target), cwd, transaction)
    # The transcript goes last, so that a run that is cut off is made up for by the next.
    if not _extend(copy, layout.TRANSCRIPT, source, cwd, transaction):
        raise Refused(f"the copy does not go on from the last message in {dirs.contract(source.id)}")
    restored.files += 1
    return restored


def _extend(copy: Session, name: str, source: Source, cwd: str, transaction: Transaction | None) -> bool:
    restoring, records = restore.restoring_of(copy.agent), copy.agent.records()
    stored = restore.Stored(copy.folder, name, cwd)
    with _open(source) as content:
        ours, path = Lineage(records, each_line(content.chunks())), restoring.end_of(source)
        if not (path and ours.is_continued_by(Lineage(records, restoring.resumable(stored, cwd)))):
            return False
        more = restoring.following(each_line(content.chunks()), ours.rest_of(restoring.resumable(stored, cwd)))
        first = next(more := iter(more))  # from here on nothing reads the file that is about to grow
        newline = b"" if content.read(content.size - 1, 1) == b"\n" else b"\n"
        if not (status := source.status()) or status.signature != content.signature:
            raise Refused(f"{dirs.contract(path)} is being written to")
        _append(path, restore.ended(chain([newline, first], more)))
    if transaction and ours.ends_as(stored):  # else capture has lines to keep that the copy lacks
        _move_cursor(transaction, copy.folder, name, source)
    return True


def _append(path: str, content: Iterable[bytes]) -> None:
    """Writes in place: a temporary file would be one more copy of the secrets in the agent's own lines."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK)
    size = os.fstat(descriptor).st_size
    try:
        atomic.fill(os.dup(descriptor), content)
    except BaseException:
        with suppress(OSError):
            os.ftruncate(descriptor, size)
        raise
    finally:
        os.close(descriptor)


def _move_cursor(transaction: Transaction, folder: Folder, name: str, source: Source) -> None:
    with _open(source) as content:
        restore.move_cursor(transaction, folder, name, content.signature, Segments.of(content.chunks(), state.key()))
