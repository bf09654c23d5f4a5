"""Masks a value that was found late in a session in all that was stored of it before."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .. import config, log
from ..archive.folder import Folder
from ..base import ids
from ..base.errors import Refused, reason_of
from ..policy.redactors import Redactors
from ..redaction.engine import Redactor
from .rescrub import Change, Rescrub
from .rules import governing


def spread(sessions: Iterable[str]) -> list[str]:
    """Rescrubs sessions in which values have been found. Gives the failures, which the next sweep tries again."""
    failures = []
    for session, fault in _faults(sessions):
        reason = f"a secret that was found later may still be in what is stored: {fault}"
        failures.append(f"{session}: {reason}")
        log.write(failures[-1])
        log.add_refusal(session, {"reason": reason})
    return failures


def _faults(sessions: Iterable[str]) -> Iterator[tuple[str, str]]:
    redactors, scrub = Redactors(secrets_only=True), Rescrub(is_dry=False, withholds=False, values=[])
    done: dict[str, Redactor] = {}
    for session in sessions:
        try:
            folder = Folder(config.root(), session)
            if folder.manifest():
                done[session] = governing(folder, redactors)
                yield from _logged(session, list(scrub.session(folder, done[session])))
        except (Refused, OSError) as error:
            yield session, reason_of(error)
    try:
        shared = Folder(config.root(), ids.SHARED_FOLDER)
        list(scrub.shared(shared, lambda line: done.get(str(line.get("session_id")))))
        scrub.finish(done)
    except (Refused, OSError) as error:
        yield from ((session, reason_of(error)) for session in done)


def _logged(session: str, changes: list[Change]) -> Iterator[tuple[str, str]]:
    if count := sum(change["redactions"] for change in changes):
        log.write(f"{session}: values that were found later are now masked in earlier places too: {count}")
    return ((session, f"{change['file']}: {change['fault']}") for change in changes if change["fault"])
