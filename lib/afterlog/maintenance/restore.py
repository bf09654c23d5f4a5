"""Puts an archived session back where its agent looks for it. Never replaces a file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import config, state
from ..agents.agent import Agent
from ..agents.restoring import Restoring
from ..archive import layout, sessions
from ..archive.cursor import Cursor
from ..archive.folder import Folder
from ..archive.permissions import Permissions
from ..archive.segments import Segments
from ..archive.transaction import Transaction
from ..base import atomic, dirs, encoding, jsonio, program
from ..base.errors import Refused
from ..base.files import signature
from ..base.lines import count_lines, each_line, stored_blocks
from ..governance import governing
from ..history.session import Session
from ..policy.redactors import Redactors
from ..redaction.engine import Progress
from ..schema import Position


@dataclass
class Restored:
    path: str
    files: int = 0


def restoring_of(agent: Agent) -> Restoring:
    if not (restoring := agent.restoring()):
        raise Refused(f"{agent.title} offers no way to take a session back; to read it, use show")
    return restoring


def restore(session: Session, transcript: str, cwd: str, home: str | None = None) -> Restored:
    """Writes back the copy, or a version. With a home of its own this is an export, which capture never sees."""
    folder, restoring = session.folder, restoring_of(session.agent.at(home))
    first = jsonio.padded_record(next(folder.lines(transcript), b"")) or {}
    path = restoring.transcript_path(session.name, cwd, session.summary["started_at"] or "", first)
    live = [path] if os.path.lexists(path) else []
    if not home:
        live += [source.id for source in session.agent.sources().of(session.name)]
    if live:
        raise Refused(f"{dirs.contract(live[0])} is there already, and is left as it is")
    if not home:
        try:
            restoring.expect(session.name, path)
        except Refused as error:
            program.warn(f"{error}; if the session does not resume, move its file away and restore it again")
    if home or not has_cursors(folder):
        return _write_all(restoring, session, transcript, path, cwd, None, with_versions=bool(home))
    # Under the lock, so that no capture finds the new files before their cursors have moved.
    with Transaction(folder, Permissions(folder.root)) as transaction:
        restored = _write_all(restoring, session, transcript, path, cwd, transaction)
        transaction.commit()
    return restored


def has_cursors(folder: Folder) -> bool:
    """Says whether it is the copy that this user's captures add to."""
    return folder.root == config.root() and sessions.is_own(folder.path) and bool(folder.manifest())


def side_targets(restoring: Restoring, session: Session, transcript: str) -> dict[str, str]:
    """Says where each side file goes that the agent has a use for, beside the transcript at this path."""
    sides = ((name, layout.side_name(name)) for name in session.folder.names())
    targets = ((name, restoring.side_path(transcript, session.name, side)) for name, side in sides if side)
    return {name: target for name, target in targets if target}


def _write_all(
    restoring: Restoring,
    session: Session,
    transcript: str,
    path: str,
    cwd: str,
    transaction: Transaction | None,
    with_versions: bool = False,
) -> Restored:
    folder, restored = session.folder, Restored(path)
    targets = side_targets(restoring, session, path)
    if with_versions and transcript == layout.TRANSCRIPT:
        earlier = (name for name in folder.names() if layout.is_version(name) and layout.holds_records(name))
        targets |= {name: restoring.version_path(path, name) for name in earlier}
    for companion, written in restoring.companions(path, cwd).items():
        if not os.path.lexists(companion):
            _create(companion, [written])
    # The transcript goes last: it is what makes the agent see a session.
    for name, target in {**targets, transcript: path}.items():
        if not os.path.lexists(target):
            write_file(restoring, folder, name, target, cwd, transaction, is_transcript=name == transcript)
            restored.files += 1
    return restored


def write_file(
    restoring: Restoring,
    folder: Folder,
    name: str,
    target: str,
    cwd: str,
    transaction: Transaction | None,
    is_transcript: bool = False,
) -> None:
    is_records, segments, stored = is_transcript or layout.grows(name), Segments(state.key()), Stored(folder, name, cwd)
    content = segments.passing(restoring.resumable(stored, cwd) if is_records else stored.chunks())
    _create(target, ended(content) if is_records else content)
    if transaction:
        move_cursor(transaction, folder, name, signature(os.lstat(target)), segments)


@dataclass
class Stored:
    """A file of the archive, as lines that can be read again and again, so that none has to be staged."""

    folder: Folder
    name: str
    cwd: str

    def __iter__(self) -> Iterator[bytes]:
        return each_line(self.chunks())

    def chunks(self) -> Iterator[bytes]:
        """Redacts a file that another tool left, and no sweep has taken over."""
        content = self.folder.content(self.name)
        self.folder.catch_up()
        if not self.folder.is_foreign(self.name):
            return content
        with self.folder.open(self.name) as file:
            if encoding.is_image(file.read(0, 64)):
                return content
        redactor = governing(self.folder, Redactors(), also=self.cwd)
        return redactor.redact_all(stored_blocks(encoding.as_utf8(content)), Progress())


def move_cursor(transaction: Transaction, folder: Folder, name: str, file_signature: str, written: Segments) -> None:
    """Moves a cursor to the end of the restored file, though that lacks some of the copy's lines."""
    if not (cursor := folder.cursor(name)):
        return
    position: Position = {
        **cursor.source,
        "consumed": written.size,
        "digests": written.digests() or [""],
        "lines": sum(map(count_lines, folder.content(name))),
        "signature": file_signature,
        "checked": True,
    }
    transaction.put(layout.cursor_name(name), [Cursor(cursor.size, position, cursor.entry, cursor.facts).line()])


def ended(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Ends the last line, as the agent appends without looking. That lies past the cursor, so the copy gets it."""
    line = b"\n"
    for line in lines:
        yield line
    yield b"" if line.endswith(b"\n") else b"\n"


def _create(path: str, content: Iterable[bytes]) -> None:
    atomic.write(path, content, replace=False)  # the agent may have made the file meanwhile
