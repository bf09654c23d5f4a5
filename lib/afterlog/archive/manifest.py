"""What session.json says of a session and of each of its copies."""

from __future__ import annotations

from .. import agents, config
from ..agents.records import shortened
from ..base import clock, dirs
from . import layout
from .segments import Segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..base.findings import Finding
    from ..schema import Facts, Outcome
    from .folder import Folder
    from .schema import BooksRecord, Entry, Manifest


# The members whose text comes from the session.
DESCRIPTIONS = ("title", "cwd", "team", "episode", "name", "branches")
MAX_FINDINGS = 2000
# Those that neither the copies nor the cursors show. Without them a pull would undo a rescrub.
_BACKED_UP = (
    *("agent", "root_commit", "shallow", "captured_at", "missing_context"),
    *("cleaned_at", "rescrubbed_at", "rescrubbed_values", "rescrub_due"),
)


def blank(session: str, agent: str) -> Manifest:
    return {
        "format": layout.FORMAT,
        "session_id": session,
        "agent": agent,
        "host": config.host(),
        "user": dirs.user(),
        "cwd": None,
        "root_commit": None,
        "title": None,
        "started_at": None,
        "updated_at": None,
        "captured_at": None,
        "rules": None,
        "shallow": False,
        "redactions": 0,
        "missing_context": [],
        "left_out": {},
        "files": {},
    }


def back_up(manifest: Manifest, books: BooksRecord) -> None:
    books["backup"] = {member: value for member, value in manifest.items() if member in _BACKED_UP}


def rebuilt(folder: Folder, agent: str) -> Manifest:
    """Makes a manifest for whatever of ours is in the folder already: nothing, unless the last one was lost."""
    backup: Any = folder.books().get("backup", {})
    manifest: Manifest = blank(folder.name, agent) | backup
    manifest["agent"] = agent_by_copy(folder, agent)
    for name in folder.names():
        if cursor := folder.cursor(name):
            manifest["files"][name] = cursor.entry
            if name == layout.TRANSCRIPT:
                apply_facts(manifest, cursor.facts)
            apply_name(manifest, cursor.facts.get("name"))
        elif not layout.is_from_events(name) and not folder.is_foreign(name):
            manifest["files"][name] = entry(Segments.of(folder.content(name)))
    return manifest


def agent_by_copy(folder: Folder, supposed: str) -> str:
    """Names the agent of a folder with no manifest: its last or supposed one, unless the copy shows another."""
    supposed = str(folder.books().get("backup", {}).get("agent", supposed))
    writer = agents.writer_of(folder.lines(layout.TRANSCRIPT))
    return writer if writer and not agents.are_alike(writer, supposed) else supposed


def apply_facts(manifest: Manifest, facts: Facts) -> None:
    manifest["cwd"] = manifest["cwd"] or facts.get("cwd")
    manifest["title"] = facts.get("title") or manifest["title"]
    manifest["updated_at"] = facts.get("updated_at") or facts.get("modified_at") or clock.stamp()
    starts = (manifest["started_at"], facts.get("started_at"), manifest["updated_at"])
    manifest["started_at"] = min(start for start in starts if start)
    if "branches" in facts:
        manifest["branches"] = facts["branches"]
    apply_name(manifest)
    manifest.pop("reader", None)
    if facts.get("has_conversation") and not facts.get("is_unsure"):  # else a reader has to look for itself
        manifest["reader"] = facts["reader"]


def apply_name(manifest: Manifest, name: str | None = None) -> None:
    """Makes the name that the user gave the title."""
    if name := name or manifest.get("name"):
        manifest["name"], manifest["title"] = name, shortened(name)


def entry(
    segments: Segments, earlier: Entry | None = None, outcome: Outcome | None = None, again: bool = False
) -> Entry:
    """Makes a copy's entry from the earlier one and an item's outcome. again: the item went over old ground."""
    earlier, outcome = earlier or {"size": 0, "sha256": []}, outcome or {}
    combine = max if again else int.__add__
    counts = dict(earlier.get("redactions", {}))
    for rule, count in outcome.get("redactions", {}).items():
        counts[rule] = combine(counts.get(rule, 0), count)
    findings = {(finding["rule"], finding["fingerprint"]): finding for finding in earlier.get("findings", [])}
    for finding in outcome.get("findings", []):
        identity = finding["rule"], finding["fingerprint"]
        if seen := findings.get(identity):
            count, last = combine(seen["count"], finding["count"]), max(seen["last_line"], finding["last_line"])
            findings[identity] = {**seen, "count": count, "last_line": last}
        elif len(findings) < MAX_FINDINGS:
            findings[identity] = finding

    result: Entry = {"size": segments.size, "sha256": segments.digests()}
    if counts:
        result["redactions"] = counts
    if findings:
        result["findings"] = list(findings.values())
    if withheld := sorted({*earlier.get("withheld_lines", []), *outcome.get("withheld", [])}):
        result["withheld_lines"] = withheld
    if nul_lines := combine(earlier.get("nul_lines", 0), outcome.get("nul_lines", 0)):
        result["nul_lines"] = nul_lines
    return result


def note_event_findings(manifest: Manifest, findings: list[Finding], at: str) -> None:
    """Records what was masked in an event. It may be in no copy, as when a session keeps no transcript."""
    for finding in findings:
        known = manifest.setdefault("event_findings", {})
        if len(known) < MAX_FINDINGS:
            known.setdefault(finding["fingerprint"], {"rule": finding["rule"], "first_at": at, "last_at": at})
        if seen := known.get(finding["fingerprint"]):
            seen["first_at"], seen["last_at"] = min(seen["first_at"], at), max(seen["last_at"], at)


def note_missing(manifest: Manifest, missing: list[str]) -> None:
    manifest["missing_context"] = sorted({*manifest["missing_context"], *missing})


def total_redactions(manifest: Manifest) -> int:
    current = (entry for name, entry in manifest["files"].items() if not layout.is_version(name))
    return sum(sum(entry.get("redactions", {}).values()) for entry in current)
