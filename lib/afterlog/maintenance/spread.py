"""Applies what became known late, a value or a context, to all that was stored of a session before."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from .. import config, log
from ..archive.folder import Folder
from ..base import ids
from ..base.errors import Refused, reason_of
from ..governance import memory_of
from ..policy.redactors import Redactors
from ..redaction.engine import Redactor
from . import shared_lines
from .rescrub import Rescrub, clean_state


def spread(sessions: Iterable[str], contexts: Mapping[str, list[str]]) -> dict[str, str]:
    """Cleans these sessions, and gives the reason for each that it could not.

    contexts: the sessions that are also to have the environment applied, each with the directories that it lacked.
    """
    failures = {}
    for session, fault in _faults(list(sessions), contexts):
        failures[session] = f"a secret that was found later may still be in what is stored: {fault}"
        log.write(f"{session}: {failures[session]}")
        log.add_refusal(session, {"reason": failures[session]})
    return failures


def messages(failures: Mapping[str, str]) -> list[str]:
    return [f"afterlog: {session}: {reason}" for session, reason in failures.items()]


def _faults(sessions: list[str], contexts: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    done: dict[str, Redactor] = {}
    try:
        # Nobody has asked for a rescrub, so the earlier lines get no rule but those that were missing.
        redactors = Redactors(secrets_only=True)
        built_in = redactors.built_in()
        for session in sessions:
            try:
                folder = Folder(config.root(), session)
                rules = redactors.of_context(contexts[session]) if session in contexts else built_in
                done[session] = rules.remembering(memory_of(folder, redactors))
                yield from ((session, fault) for fault in _clean(folder, done[session]))
            except (Refused, OSError) as error:
                yield session, reason_of(error)
        list(shared_lines.rescrub(Folder(config.root(), ids.SHARED_FOLDER), done.get, is_dry=False))
        clean_state(done)
    except (Refused, OSError) as error:
        yield from ((session, reason_of(error)) for session in sessions)


def _clean(folder: Folder, redactor: Redactor) -> list[str]:
    """Rescrubs one session. A file that is left out of the archive, and cannot be read as text, is no fault here."""
    changes = list(Rescrub(is_dry=False, withholds=False, values=[]).session(folder, redactor))
    if count := sum(change["redactions"] for change in changes):
        log.write(f"{folder.name}: values that were found later are now masked in earlier places too: {count}")
    manifest = folder.manifest()
    left_out = manifest["left_out"] if manifest else {}
    return [f"{c['file']}: {c['fault']}" for c in changes if c["fault"] and c["file"] not in left_out]
