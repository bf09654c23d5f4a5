"""Keeps the traces of secrets in the state folder: those found in each session, and those that the user gave."""

from __future__ import annotations

from . import notes
from .base.jsonio import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base.findings import Trace


_ALL = ""


def given() -> list[Trace]:
    return _traces(notes.GIVEN_VALUES.get(_ALL))


def found_in(session: str) -> list[Trace]:
    return _traces(notes.FOUND_VALUES.get(session))


def add_given(new: list[Trace]) -> bool:
    """Remembers values for every session, and says whether that worked."""
    notes.GIVEN_VALUES.update(_ALL, lambda note: _with(note, new))
    return {trace["fingerprint"] for trace in new} <= {trace["fingerprint"] for trace in given()}


def add_found(session: str, new: list[Trace]) -> None:
    notes.FOUND_VALUES.update(session, lambda note: _with(note, new) | {"session_id": session})


def unapplied(session: str) -> list[Trace]:
    """Gives those of a session's traces that its stored files have not yet been searched for."""
    return _unapplied(notes.FOUND_VALUES.get(session))


def sessions_with_unapplied() -> set[str]:
    return {note["session_id"] for note in notes.FOUND_VALUES.all() if _unapplied(note)}


def mark_applied(session: str, count: int) -> None:
    """Notes that the stored files hold none of the session's first count values. Traces are only ever added."""
    if notes.FOUND_VALUES.get(session):  # else it has been forgotten
        notes.FOUND_VALUES.update(session, lambda note: note | {"session_id": session, "applied": count})


def _traces(note: Json) -> list[Trace]:
    return list(note.get("traces", []))


def _unapplied(note: Json) -> list[Trace]:
    return _traces(note)[note.get("applied", 0) :]


def _with(note: Json, new: list[Trace]) -> Json:
    known = {trace["fingerprint"] for trace in _traces(note)}
    return note | {"traces": _traces(note) + [trace for trace in new if trace["fingerprint"] not in known]}
