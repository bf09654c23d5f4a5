"""What session.json says of a session and of each of its copies."""

from __future__ import annotations

from .. import config
from ..base import clock, dirs
from ..base.jsonio import Json
from . import layout
from .segments import Segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .folder import Folder

DESCRIPTIONS = ("title", "cwd", "team", "episode")  # the members whose text comes from the session
_MAX_FINDINGS = 2000


def new(folder: Folder, agent: str) -> Json:
    """A manifest for whatever of ours is in the folder already: nothing, unless the last manifest was lost."""
    manifest: Json = {
        "format": layout.FORMAT,
        "session_id": folder.name,
        "agent": agent,
        "host": config.host(),
        "user": dirs.user(),
        **dict.fromkeys(("cwd", "root_commit", "title", "started_at", "updated_at", "captured_at", "rules")),
        "shallow": False,
        "redactions": 0,
        "missing_context": [],
        "left_out": {},
        "files": {},
    }
    for name in folder.names():
        if cursor := folder.cursor(name):
            manifest["files"][name] = cursor.entry
            if name == layout.TRANSCRIPT:
                apply_facts(manifest, cursor.facts)
        elif not layout.is_ledger(name) and not folder.is_foreign(name):
            segments = Segments()
            for chunk in folder.content(name):
                segments.update(chunk)
            manifest["files"][name] = entry(segments)
    return manifest


def apply_facts(manifest: Json, facts: Json) -> None:
    manifest["cwd"] = manifest["cwd"] or facts.get("cwd")
    manifest["title"] = facts.get("title") or manifest["title"]
    manifest["updated_at"] = facts.get("updated_at") or facts.get("modified_at") or clock.stamp()
    starts = (manifest["started_at"], facts.get("started_at"), manifest["updated_at"])
    manifest["started_at"] = min(start for start in starts if start)


def entry(segments: Segments, earlier: Json | None = None, end: Json | None = None, again: bool = False) -> Json:
    """A copy's entry: the earlier one, with what an item's end line reports. again: the item went over old ground."""
    earlier, end = earlier or {}, end or {}
    combine = max if again else int.__add__
    counts = dict(earlier.get("redactions", {}))
    for rule, count in end.get("redactions", {}).items():
        counts[rule] = combine(counts.get(rule, 0), count)
    findings = {(finding["rule"], finding["fingerprint"]): finding for finding in earlier.get("findings", [])}
    for finding in end.get("findings", []):
        identity = finding["rule"], finding["fingerprint"]
        if seen := findings.get(identity):
            count, last = combine(seen["count"], finding["count"]), max(seen["last_line"], finding["last_line"])
            findings[identity] = {**seen, "count": count, "last_line": last}
        elif len(findings) < _MAX_FINDINGS:
            findings[identity] = finding
    result: Json = {"size": segments.size, "sha256": segments.digests()}
    optional = {
        "redactions": counts,
        "findings": list(findings.values()),
        "withheld_lines": sorted({*earlier.get("withheld_lines", []), *end.get("withheld", [])}),
        "nul_lines": combine(earlier.get("nul_lines", 0), end.get("nul_lines", 0)),
    }
    return result | {name: value for name, value in optional.items() if value}


def note_event_findings(manifest: Json, findings: list[Json], at: str) -> None:
    """A secret may be in an event and in no copy: on the command line, or in a session that keeps no transcript."""
    for finding in findings:
        known = manifest.setdefault("event_findings", {})
        if len(known) < _MAX_FINDINGS:
            known.setdefault(finding["fingerprint"], {"rule": finding["rule"], "first_at": at, "last_at": at})
        if seen := known.get(finding["fingerprint"]):
            seen |= {"first_at": min(seen["first_at"], at), "last_at": max(seen["last_at"], at)}


def total_redactions(manifest: Json) -> int:
    current = (entry for name, entry in manifest["files"].items() if not name.startswith(layout.VERSIONS))
    return sum(sum(entry.get("redactions", {}).values()) for entry in current)
