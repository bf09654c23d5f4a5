"""Says what a sweep would find to do for a session, by the sweep's own plan, and changes nothing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from .. import config
from ..archive import layout, sessions
from ..archive.folder import Folder
from ..base import clock
from ..base.errors import Refused
from ..source.plan import Plan
from ..source.steps import Copy
from ..source.subject import Subject
from .sweep import Candidate, Sweep

NO_COPY, BEHIND, FOREIGN, DAMAGED = "no copy", "behind", "not redacted", "damaged"


def lacking(candidate: Candidate) -> str | None:
    """Names what is wrong with a session's copy. Gives None if it is whole, or has nothing to copy, or is excluded."""
    try:
        return _lacking(Subject(candidate.job(clock.stamp()), config.SWEEP_MAX_BYTES.get(), glances=True))
    except Exception:  # the sweep will say what is wrong
        return _behind(Folder(config.root(), candidate.session))


def _lacking(subject: Subject) -> str | None:
    if subject.skipped and (subject.transcripts or subject.parts):
        return None
    folder, size = subject.folder, subject.folder.size(layout.TRANSCRIPT)
    if size is not None and folder.damage(subject.manifest, size):
        return DAMAGED
    left_out, found = subject.manifest["left_out"] if subject.manifest else {}, None
    for step in Plan(subject).steps():
        if step.name in left_out:  # each pass tries it again, with no better hope
            continue
        if isinstance(step, Copy) and step.is_foreign:
            found = FOREIGN
        elif isinstance(step, Copy) or step.level == "refused":
            return _behind(folder)
    return found


def chores(work: Sweep, incomplete: set[str]) -> Iterator[str]:
    """Names what a sweep would do besides copying. incomplete: the sessions that it would add to in any case."""
    for session in work.half_forgotten():
        yield f"{session}: is forgotten, but its files are still there; run: afterlog sweep"
    if work.has_foreign_ledgers():
        yield "another tool has written to the shared ledgers, and that is not redacted; run: afterlog sweep"
    for session in sorted(set(work.archived()) - incomplete - set(work.half_forgotten())):
        folder = Folder(work.root, session)
        with suppress(Refused, OSError):
            if sessions.is_own(folder.path) and folder.has(layout.BOOKS) and not folder.manifest():
                yield f"{session}: its manifest is missing or damaged; run: {folder.remedy}"


def _behind(folder: Folder) -> str:
    return BEHIND if folder.has(layout.TRANSCRIPT) else NO_COPY
