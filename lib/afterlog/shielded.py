"""What hooks/shield leaves in the state folder: what it masked in each session, and its failures. Never a value."""

from __future__ import annotations

from . import notes, state
from .base import clock
from .base.jsonio import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from .base.findings import Finding
    from .schema import Failures, ShieldedValue

_MAX_VALUES, _MAX_ROWS = 2000, 2000  # for each session
_FAILURES = ("shield-failures.1", "shield-failures")  # which hooks/shield writes: a time and a reason on each line


def add(session: str, reader: str, findings: list[Finding], rows: Iterable[str]) -> tuple[bool, bool]:
    """Records masked values, and the rows in which reader, the model or one of its subagents, saw their markers.

    Says whether that worked, and whether these are the first markers for that reader.
    """
    now, digests, is_first = clock.stamp(), list(map(state.digest, rows)), True

    def extended(note: Json) -> Json:
        nonlocal is_first
        is_first, known = reader not in note.get("readers", []), note.get("values", {})
        for finding in findings:
            if finding["fingerprint"] in known or len(known) < _MAX_VALUES:
                seen = known.setdefault(finding["fingerprint"], {"rule": finding["rule"], "first_at": now})
                seen["last_at"] = now
        return {
            "session_id": session,
            "values": known,
            "rows": list(dict.fromkeys([*note.get("rows", []), *digests]))[-_MAX_ROWS:],
            "readers": note.get("readers", []) + ([reader] if is_first else []),
        }

    return notes.SHIELDED.update(session, extended), is_first


def values() -> dict[str, dict[str, ShieldedValue]]:
    """Gives the masked values, by session and then by fingerprint."""
    return {note["session_id"]: note["values"] for note in notes.SHIELDED.all()}


def was_shown_in(session: str) -> Callable[[str], bool]:
    """Gives a test for the rows in which the shield put a marker."""
    shown = set(notes.SHIELDED.get(session).get("rows", []))
    return lambda row: bool(shown) and state.digest(row) in shown


def failures() -> Failures | None:
    lines = [line for name in _FAILURES for line in state.read(state.path(name)).splitlines()]
    if not lines:
        return None
    at, _, reason = lines[-1].decode(errors="replace").partition(" ")
    return {"count": len(lines), "at": at, "reason": reason}


def clear_failures() -> None:
    from .caches import remove

    for name in _FAILURES:
        remove(state.path(name))
