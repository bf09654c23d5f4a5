"""The bounded log, and the refusals that `afterlog status` shows. Callers pass only fixed or redacted text."""

from __future__ import annotations

import fcntl
import os

from . import config, state
from .base import clock
from .base.jsonio import Json
from .base.program import printable

_MAX_BYTES = 512 << 10  # and as much again in afterlog.log.1
_NO_SESSION = ""


def path() -> str:
    return os.path.join(config.state_dir(), "afterlog.log")


def _tidy(message: str) -> str:
    home = config.home().rstrip("/")
    return printable(message.replace(home + "/", "~/") if home else message)[:1000]


def write(message: str) -> None:
    try:
        state.make_dirs(config.state_dir())
        descriptor = os.open(path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            os.write(descriptor, f"{clock.stamp()} {_tidy(message)}\n".encode())
            status = os.fstat(descriptor)
            if status.st_size > _MAX_BYTES and os.path.samestat(status, os.stat(path())):
                os.rename(path(), path() + ".1")
        finally:
            os.close(descriptor)
    except OSError:
        pass  # stderr has the message too


def failure(message: str) -> None:
    """A fault that is no one session's. It stands until a capture works."""
    write(message)
    set_refusals(_NO_SESSION, [{"reason": message}])


def set_refusals(session: str, refusals: list[Json], shown: str = "") -> None:
    """Every pass tries all that a session lacks, so its refusals replace the last pass's."""
    notes = state.Notes("refusals")
    if refusals:
        kept = [{**refusal, "reason": _tidy(refusal["reason"])} for refusal in refusals[:20]]
        notes.put(session, {"session_id": shown or session, "at": clock.stamp(), "refusals": kept})
    else:
        notes.drop(session)


def has_refused_a_source(session: str) -> bool:
    return any(refusal.get("source") for refusal in state.Notes("refusals").get(session).get("refusals", []))


def refusals() -> list[Json]:
    return [
        {"session_id": note["session_id"] or None, "at": note["at"], **refusal}
        for note in state.Notes("refusals").all()
        for refusal in note["refusals"]
    ]


def clear_refusals() -> None:
    state.Notes("refusals").clear()


def note_success(by_hook: bool) -> None:
    state.Notes("runs").put("hook" if by_hook else "sweep", {"at": clock.stamp()})
    if by_hook:
        set_refusals(_NO_SESSION, [])


def last_run(kind: str) -> str | None:
    return state.Notes("runs").get(kind).get("at")
