"""Keeps the traces of secrets in the state folder: those found in each session, and those that the user gave."""

from __future__ import annotations

from . import marks, notes, state
from .base.jsonio import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base.findings import Trace


_ALL = ""
_MOST_PASSED = 1024  # the latest. Every folder keeps its own copy of them.


def given() -> list[Trace]:
    return _traces(notes.GIVEN_VALUES.get(_ALL))


def found_in(session: str) -> list[Trace]:
    return _traces(notes.FOUND_VALUES.get(session))


def every() -> list[Trace]:
    """Gives all that are kept, of any session, and of the values that purge has met."""
    found = (*notes.FOUND_VALUES.all(), notes.PURGED_VALUES.get(_ALL), notes.GIVEN_VALUES.get(_ALL))
    return [trace for note in found for trace in _traces(note)]


def add_purged(new: list[Trace]) -> bool:
    return notes.PURGED_VALUES.update(_ALL, lambda note: _with(note, new) | {"unapplied": []})


def add_given(new: list[Trace]) -> bool:
    """Remembers values for every session, and says whether that worked."""
    if overruled := marks.not_secrets().intersection(trace["fingerprint"] for trace in new):
        marks.put(overruled, None)
    return notes.GIVEN_VALUES.update(_ALL, lambda note: _with(note, new))


def add_found(session: str, new: list[Trace]) -> bool:
    """Remembers values for one session, and says whether that worked."""
    return notes.FOUND_VALUES.update(session, lambda note: _with(note, new) | {"session_id": session})


def add_missing(session: str, known: list[Trace]) -> bool:
    """Adds to a session's traces those that it lacks, and says whether there were any."""
    had = {trace["fingerprint"] for trace in found_in(session)} if known else set()
    new = [trace for trace in known if trace["fingerprint"] not in had]
    return bool(new) and add_found(session, new)


def to_pass_on(folders: list[str]) -> list[Trace]:
    """Gives the traces of these folders, as the other folders of their session are to have them."""
    distinct = {trace["fingerprint"]: trace for folder in folders for trace in found_in(folder)}
    return [trace | {"is_passed": True} for trace in list(distinct.values())[-_MOST_PASSED:]]


def reopen(session: str, missed: list[Trace]) -> None:
    """Notes that something is being stored without these values, which another process learned meanwhile."""
    notes.FOUND_VALUES.update(session, lambda note: _with(note, missed) | {"reopened": note.get("reopened", 0) + 1})


def times_reopened(session: str) -> int:
    return int(notes.FOUND_VALUES.get(session).get("reopened", 0))


def unapplied(session: str) -> list[Trace]:
    """Gives those of a session's traces that its stored files have not yet been searched for."""
    return _unapplied(notes.FOUND_VALUES.get(session))


def sessions_with_unapplied() -> set[str]:
    return {note["session_id"] for note in notes.FOUND_VALUES.all() if _unapplied(note)}


def mark_applied(session: str, applied: list[Trace], reopened: int) -> None:
    """Notes that the stored files hold none of these values. reopened: what `times_reopened` gave before the search."""
    done = {trace["fingerprint"] for trace in applied}

    def marked(note: Json) -> Json:
        is_overtaken = note.get("reopened", 0) != reopened
        return note if is_overtaken else note | {"unapplied": sorted({*note["unapplied"]} - done)}

    if notes.FOUND_VALUES.get(session):  # else it has been forgotten
        notes.FOUND_VALUES.update(session, marked)


def _traces(note: Json) -> list[Trace]:
    """Reads a note's traces. Those that were made with another key match nothing."""
    return list(note["traces"]) if note and note.get("key") == state.key_id() else []


def _unapplied(note: Json) -> list[Trace]:
    waiting = set(note.get("unapplied", []))
    return [trace for trace in _traces(note) if trace["fingerprint"] in waiting]


def _with(note: Json, new: list[Trace]) -> Json:
    known = {trace["fingerprint"]: trace for trace in (*_traces(note), *new)}
    waiting = {*note.get("unapplied", []), *(trace["fingerprint"] for trace in new)}
    return note | {"key": state.key_id(), "traces": list(known.values()), "unapplied": sorted(waiting)}
