"""Puts an archived session back where its agent looks for it. Never replaces a file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import config, state
from ..agents.base import Agent
from ..archive import layout
from ..archive.cursor import Cursor
from ..archive.folder import Folder
from ..archive.permissions import Permissions
from ..archive.segments import Segments
from ..archive.transaction import Transaction
from ..base import atomic, dirs, encoding
from ..base.errors import Refused
from ..base.files import signature
from ..base.lines import MAX_LINE, blocks, count_lines, each_line
from ..history.session import Session, holds_records
from ..policy.redactors import Redactors
from ..redaction.engine import Progress


@dataclass
class Restored:
    path: str
    files: int = 0


def restore(session: Session, transcript: str, cwd: str, home: str | None = None) -> Restored:
    """transcript: the copy or a version. With a home of its own this is an export, which capture never sees."""
    agent, folder = session.agent.at(home), session.folder
    path = agent.restore_path(agent.home(), session.name, cwd, session.summary["started_at"] or "")
    if live := ([path] if os.path.lexists(path) else []) or ([] if home else agent.transcripts_of(session.name)):
        raise Refused(f"{dirs.contract(live[0])} is there already, and is left as it is")
    is_ours = folder.root == config.root() and os.stat(folder.path).st_uid == os.geteuid()
    if home or not is_ours or not folder.manifest():
        return _write_all(agent, session, transcript, path, cwd, None, with_versions=bool(home))
    # Under the lock, so that no capture finds the new files before their cursors have moved.
    with Transaction(folder, Permissions(folder.root)) as transaction:
        restored = _write_all(agent, session, transcript, path, cwd, transaction)
        transaction.commit()
    return restored


def _write_all(
    agent: Agent,
    session: Session,
    transcript: str,
    path: str,
    cwd: str,
    transaction: Transaction | None,
    with_versions: bool = False,
) -> Restored:
    folder, restored = session.folder, Restored(path)
    sides = {name: agent.side_path(path, session.name, name) for name in folder.names()}
    if with_versions and transcript == layout.TRANSCRIPT:  # where token counters find what a rewrite dropped
        earlier = (name for name in sides if name.startswith(layout.VERSIONS) and holds_records(name))
        sides |= {name: f"{path.removesuffix('.jsonl')}/{name}" for name in earlier}
    targets = {name: target for name, target in sides.items() if target}
    for companion, written in agent.companions(path, cwd).items():
        if not os.path.lexists(companion):
            _create(companion, [written])
    # The transcript goes last: it is what makes the agent see a session.
    for name, target in {**targets, transcript: path}.items():
        if os.path.lexists(target):
            continue
        is_records = layout.grows(name) or name == transcript
        segments = Segments(state.key())
        content = _redacted(folder, name, cwd) if folder.is_foreign(name) else folder.content(name)
        content = segments.passing(agent.resumable(each_line(content), cwd) if is_records else content)
        _create(target, _ended(content) if is_records else content)
        restored.files += 1
        if transaction and (cursor := folder.cursor(name)):
            transaction.put(layout.cursor_name(name), [_moved(cursor, folder, name, target, segments).line()])
    return restored


def _redacted(folder: Folder, name: str, cwd: str) -> Iterator[bytes]:
    """For a file that another tool left, and no sweep has taken over."""
    with folder.open(name) as file:
        if encoding.is_image(file.read(0, 64)):
            return folder.content(name)
    redactor = Redactors().get([cwd], live=False)[0]
    return redactor.redact_all(blocks(encoding.as_utf8(folder.content(name)), 16 * MAX_LINE), Progress())


def _moved(cursor: Cursor, folder: Folder, name: str, target: str, written: Segments) -> Cursor:
    """Capture goes on from the end of the restored file, though it lacks some of the copy's lines."""
    position = {"consumed": written.size, "digests": written.digests() or [""], "checked": True}
    position |= {"lines": sum(map(count_lines, folder.content(name))), "signature": signature(os.lstat(target))}
    return Cursor(cursor.size, {**cursor.source, **position}, cursor.entry, cursor.facts)


def _ended(lines: Iterable[bytes]) -> Iterator[bytes]:
    """The agent appends without looking. The newline lies past the cursor, so that the copy gets it too."""
    line = b"\n"
    for line in lines:
        yield line
    yield b"" if line.endswith(b"\n") else b"\n"


def _create(path: str, content: Iterable[bytes]) -> None:
    atomic.write(path, content, replace=False)  # the agent may have made the file meanwhile
