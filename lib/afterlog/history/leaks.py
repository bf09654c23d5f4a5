"""The credentials on record, by fingerprint alone: what a prefix may name, and what outlives a forgotten session."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from .. import notes, shielded
from ..archive import sessions
from ..archive.folder import Folder
from ..base.errors import Misuse, Refused
from . import whereabouts
from .credentials import NOT_CREDENTIALS, Sighting, of_the_shield, sightings
from .session import Session

_SHORTEST_PREFIX = 4


def fingerprints(root: str) -> dict[str, set[str]]:
    """Gives each with the sessions that it passed through. It reads only manifests."""
    pairs = [(digest, session) for session, values in shielded.values().items() for digest in values]
    pairs += [(digest, note["session_id"]) for note in notes.FORGOTTEN_CREDENTIALS.all() for digest in note["values"]]
    for session, roots in sessions.everywhere(root).items():
        for holder in roots:
            with suppress(Refused, KeyError, TypeError, AttributeError):  # `secrets` and `verify` name a damaged one
                pairs += [(digest, session) for digest in _in_manifest(Folder(holder, session))]
    found: dict[str, set[str]] = {}
    for digest, session in pairs:
        found.setdefault(digest, set()).add(session)
    return found


def _in_manifest(folder: Folder) -> list[str]:
    if not (manifest := folder.manifest()):
        return []
    rules = {f["fingerprint"]: f["rule"] for entry in manifest["files"].values() for f in entry.get("findings", [])}
    rules |= {digest: seen["rule"] for digest, seen in manifest.get("event_findings", {}).items()}
    return [digest for digest, rule in rules.items() if rule not in NOT_CREDENTIALS]


def resolve(prefix: str, known: Iterable[str]) -> str:
    """Finds the one fingerprint that begins so. No message repeats the prefix: it may be the secret itself."""
    if not _SHORTEST_PREFIX <= len(prefix) <= 16 or prefix.strip("0123456789abcdef"):
        raise Misuse(f"a fingerprint is {_SHORTEST_PREFIX} to 16 hex digits, as `afterlog secrets` shows them")
    found = sorted(digest for digest in known if digest.startswith(prefix))
    if not found:
        raise Refused("no credential's fingerprint begins so; see: afterlog secrets --all")
    if found[1:]:
        raise Refused(f"several fingerprints begin so: {' '.join(found[:5])}")
    return found[0]


def keep(root: str, name: str) -> None:
    """Notes the credentials of a session that is about to be forgotten. They must be rotated all the same."""
    found = [sighting for sighting, session in of_the_shield() if session == name]
    values = notes.FORGOTTEN_CREDENTIALS.get(name).get("values", {})
    named: dict[str, str] = {}
    with suppress(Refused, OSError, KeyError, TypeError, AttributeError):  # damage must not keep it from going
        if holders := [holder for holder in sessions.roots(root) if Folder(holder, name).exists()]:
            session = Session.load(name, holders)
            found += sightings(session)
            for digest, place in whereabouts.in_session(session, {sighting.fingerprint for sighting in found}):
                if place.name:
                    named.setdefault(digest, place.name)
    for digest, *seen in dict.fromkeys(found):
        entry = values.setdefault(digest, {"name": named.get(digest), "sightings": []})
        if seen not in entry["sightings"]:
            entry["sightings"].append(seen)
    if values:
        notes.FORGOTTEN_CREDENTIALS.put(name, {"session_id": name, "values": values}, durable=True)


def forgotten() -> Iterator[tuple[Sighting, str, str | None]]:
    """Gives what was noted so: each sighting, its session, and the name that the value stood under."""
    for note in notes.FORGOTTEN_CREDENTIALS.all():
        for digest, entry in note["values"].items():
            yield from ((Sighting(digest, *seen), note["session_id"], entry["name"]) for seen in entry["sightings"])
