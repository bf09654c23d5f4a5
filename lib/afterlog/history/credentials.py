"""Where and when each masked credential was seen, from the fingerprints in the manifests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .. import shielded
from ..agents.records import may_have_time, timestamp
from ..archive import layout, sessions
from ..archive.folder import Folder
from ..base import jsonio
from ..base.errors import Refused
from .session import Session

TRANSCRIPT, SHIELD = "transcript", "shield"
NOT_CREDENTIALS = frozenset(("git-email", "git-name", "email-address", "ip-address"))


class Sighting(NamedTuple):
    """One time at which a credential was masked."""

    fingerprint: str
    rule: str
    at: str
    place: str = ""  # TRANSCRIPT or SHIELD; or none for an event or a side file, which the model need not have seen


def sightings(session: Session) -> Iterator[Sighting]:
    """Gives the first and the last sighting of each credential in each file."""
    for folder, summary in session.copies:
        manifest = folder.manifest()
        if folder.is_foreign(layout.TRANSCRIPT) or (not manifest and sessions.is_session(folder)):
            raise Refused(f"its findings are not on record; run: {folder.remedy}")
        if not manifest:
            continue
        for name, entry in manifest["files"].items():
            findings = [finding for finding in entry.get("findings", []) if finding["rule"] not in NOT_CREDENTIALS]
            wanted = {line for finding in findings for line in (finding["first_line"], finding["last_line"])}
            times = _times(folder, name, wanted) if wanted and layout.holds_records(name) else {}
            place = TRANSCRIPT if layout.holds_records(name) else ""
            for finding in findings:
                first = times.get(finding["first_line"]) or summary["started_at"]
                last = times.get(finding["last_line"]) or summary["updated_at"]
                for at in (first, last):
                    yield Sighting(finding["fingerprint"], finding["rule"], at or summary["captured_at"] or "", place)
        for fingerprint, seen in manifest.get("event_findings", {}).items():
            if seen["rule"] not in NOT_CREDENTIALS:
                yield from (Sighting(fingerprint, seen["rule"], at) for at in (seen["first_at"], seen["last_at"]))


def of_the_shield() -> Iterator[tuple[Sighting, str]]:
    """Gives the first and the last time that the shield masked each credential in each session, and that session."""
    for session, values in shielded.values().items():
        for fingerprint, seen in values.items():
            for at in (seen["first_at"], seen["last_at"]):
                yield Sighting(fingerprint, seen["rule"], at, SHIELD), session


def _times(folder: Folder, name: str, wanted: set[int]) -> dict[int, str | None]:
    """Finds the times of some lines. One with none of its own has that of the last line with a time."""
    times, timed, last = {}, b"{}", max(wanted)
    for number, line in enumerate(folder.lines(name), 1):
        timed = line if may_have_time(line) else timed
        if number in wanted:
            times[number] = timestamp(jsonio.padded_record(timed) or {})
        if number == last:
            break
    return times
