"""Where and when each masked credential was seen, from the fingerprints in the manifests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..agents.records import timestamp
from ..archive import layout, sessions
from ..archive.folder import Folder
from ..base import jsonio
from ..base.errors import Refused
from .session import Session, holds_records

_NOT_CREDENTIALS = frozenset(("git-email", "git-name", "email-address", "ip-address"))


class Sighting(NamedTuple):
    fingerprint: str
    rule: str
    at: str


def sightings(session: Session) -> Iterator[Sighting]:
    """The first and the last of each credential in each file."""
    for folder, summary in session.copies:
        manifest = folder.manifest()
        if folder.is_foreign(layout.TRANSCRIPT) or (not manifest and sessions.is_session(folder)):
            raise Refused(f"its findings are not on record; run: {folder.remedy}")
        for name, entry in manifest.get("files", {}).items():
            findings = [finding for finding in entry.get("findings", []) if finding["rule"] not in _NOT_CREDENTIALS]
            wanted = {finding[end] for finding in findings for end in ("first_line", "last_line")}
            times = _times(folder, name, wanted) if wanted and holds_records(name) else {}
            for finding in findings:
                for end, bound in (("first_line", "started_at"), ("last_line", "updated_at")):
                    at = times.get(finding[end]) or summary[bound] or summary["captured_at"] or ""
                    yield Sighting(finding["fingerprint"], finding["rule"], at)
        for fingerprint, seen in manifest.get("event_findings", {}).items():
            if seen["rule"] not in _NOT_CREDENTIALS:
                yield from (Sighting(fingerprint, seen["rule"], seen[end]) for end in ("first_at", "last_at"))


def _times(folder: Folder, name: str, wanted: set[int]) -> dict[int, str | None]:
    """A line with no time of its own has that of the last one with a time."""
    times, timed, last = {}, b"{}", max(wanted)
    for number, line in enumerate(folder.lines(name), 1):
        timed = line if b'"timestamp"' in line else timed
        if number in wanted:
            times[number] = timestamp(jsonio.record(timed) or {})
        if number == last:
            break
    return times
