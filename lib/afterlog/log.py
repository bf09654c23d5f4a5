"""The bounded log, and the refusals that `afterlog status` shows. Callers pass only fixed or redacted text."""

from __future__ import annotations

import os

from . import notes, state
from .base import clock, dirs
from .base.locks import Lock
from .base.program import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .schema import Failures, RecordedRefusal, RefusalNote

_MAX_BYTES = 512 << 10  # and as much again in afterlog.log.1
_NO_SESSION = ""


def path() -> str:
    return state.path("afterlog.log")


def _tidy(message: str) -> str:
    home = dirs.home().rstrip("/")
    return printable(message.replace(home + "/", "~/") if home else message)[:1000]


def write(message: str) -> None:
    try:
        dirs.make(dirs.state())
        descriptor = os.open(path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
        try:
            os.write(descriptor, f"{clock.stamp()} {_tidy(message)}\n".encode())
            status = os.fstat(descriptor)
            is_full = status.st_size > _MAX_BYTES
            if is_full and Lock(descriptor).try_take() and os.path.samestat(status, os.stat(path())):
                os.rename(path(), path() + ".1")
        finally:
            os.close(descriptor)
    except OSError:
        pass  # stderr has the message too


def failure(message: str) -> None:
    """Records a fault that is no one session's. It stands until a capture works."""
    write(message)
    set_refusals(_NO_SESSION, [{"reason": message}])


def lost_event(message: str) -> None:
    """Records that an event was not stored. No later capture mends that, so it stands until the user clears it."""
    write(message)
    notes.LOST_EVENTS.update(
        _NO_SESSION, lambda note: {"count": note.get("count", 0) + 1, "at": clock.stamp(), "reason": _tidy(message)}
    )


def lost_events() -> Failures | None:
    note = notes.LOST_EVENTS.get(_NO_SESSION)
    return {"count": note["count"], "at": note["at"], "reason": note["reason"]} if note else None


def set_refusals(session: str, refusals: list[RefusalNote], shown: str = "") -> None:
    """Replaces a session's refusals: every pass tries all that it lacks."""
    if refusals:
        kept = [{**refusal, "reason": _tidy(refusal["reason"])} for refusal in refusals[:20]]
        notes.REFUSALS.put(session, {"session_id": shown or session, "at": clock.stamp(), "refusals": kept})
    else:
        notes.REFUSALS.drop(session)


def add_refusal(session: str, refusal: RefusalNote) -> None:
    """Records a refusal beside those of the session's last pass."""
    earlier = notes.REFUSALS.get(session).get("refusals", [])
    set_refusals(session, [*(other for other in earlier if other["reason"] != _tidy(refusal["reason"])), refusal])


def has_refused_a_source(session: str, of_copy: str = "") -> bool:
    found = notes.REFUSALS.get(session).get("refusals", [])
    return any(refusal.get("source") and of_copy in ("", refusal.get("file")) for refusal in found)


def refusals() -> list[RecordedRefusal]:
    found: list[RecordedRefusal] = []
    for note in notes.REFUSALS.all():
        own: list[RefusalNote] = note["refusals"]
        found += ({"session_id": note["session_id"] or None, "at": note["at"], **refusal} for refusal in own)
    return found


def clear_refusals() -> None:
    notes.REFUSALS.clear()
    notes.LOST_EVENTS.clear()


def note_success(by_hook: bool) -> None:
    note_run("hook" if by_hook else "sweep")
    if by_hook:
        set_refusals(_NO_SESSION, [])


def note_run(kind: str) -> None:
    notes.RUNS.put(kind, {"at": clock.stamp()})


def last_run(kind: str) -> str | None:
    return notes.RUNS.get(kind).get("at")
