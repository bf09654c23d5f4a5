"""Scans and cleans the shared ledgers, in which each line comes under the rules of its own session."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from ..agents.placeholder import placeholder
from ..archive import layout
from ..archive.books import Books
from ..archive.folder import Folder
from ..archive.permissions import Permissions
from ..archive.transaction import Transaction
from ..base import clock, ids, jsonio
from ..base.errors import Refused
from ..governance import governing
from ..policy.redactors import Redactors
from ..redaction.engine import Progress, Redactor
from .rescrub import RescrubbedFile


def session_of(line: bytes) -> str:
    """Gives the id of a line's session, or nothing if it names none."""
    session = (jsonio.record(line) or {}).get("session_id")
    return str(session) if ids.is_valid(session) else ""


def rules_for(root: str, session: str, redactors: Redactors) -> Redactor:
    """Gives the rules for a line of this session. The user's own stand in where the session's cannot be had."""
    try:
        if session:
            return governing(Folder(root, session), redactors)
    except Refused:
        pass  # the session itself is reported for that
    return redactors.get([], live=False)[0].remembering(redactors.memory(session))


def findings(root: str, lines: Iterable[tuple[int, bytes]], redactors: Redactors) -> list[tuple[int, str, str]]:
    """Scans numbered lines. Gives each finding's line, session and rule."""
    by_session: dict[str, list[tuple[int, bytes]]] = {}
    for number, line in lines:
        by_session.setdefault(session_of(line), []).append((number, line))
    return sorted(
        (own[place - 1][0], session, rule)
        for session, own in by_session.items()
        for place, rule in rules_for(root, session, redactors).check(line for _, line in own)
    )


def rescrub(folder: Folder, redactor_for: Callable[[str], Redactor | None], is_dry: bool) -> Iterator[RescrubbedFile]:
    """Redacts each line again. Those of a session that is given no redactor are left."""
    for name in layout.SHARED_LEDGERS:
        progress = Progress()
        progress.withhold = _placeholder  # one session's line must not hold up all the others'

        def scrubbed(line: bytes, progress: Progress = progress) -> bytes:
            redactor, progress.carry = redactor_for(session_of(line)), ""
            return redactor.redact(line, progress) if redactor else line

        if sum(scrubbed(line) != line for line in folder.lines(name)):
            yield RescrubbedFile(
                session_id=folder.name, file=name, redactions=sum(progress.counts.values()), fault=None
            )
            if not is_dry:
                with Transaction(folder, Permissions(folder.root)) as transaction:
                    books = Books(transaction)
                    books.rewrite(name, scrubbed)
                    books.record["cleaned"] = {"at": clock.after(books.record.get("cleaned", {}).get("at"))}
                    books.commit()


def _placeholder(line: bytes, reason: str) -> bytes:
    """Makes a placeholder that keeps its session, so that forget finds it and a push puts it in the line's place."""
    kept = {"session_id": session} if (session := session_of(line)) else {}
    return jsonio.dumps(jsonio.loads(placeholder(line, reason)) | kept)
