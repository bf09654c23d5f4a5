"""Finds what is wrong with a folder: files that differ from its manifest, and secrets that are still in them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..archive import check, layout
from ..archive.folder import Folder
from ..archive.schema import Digest, Manifest
from ..archive.segments import Segments
from ..base import ids
from ..base.errors import Refused, reason_of
from ..policy.redactors import Redactors
from ..policy.scan import Fault, fault, secrets, worded
from ..redaction.engine import Redactor
from . import shared_lines
from .rules import governing


def faults(folder: Folder, redactors: Redactors) -> list[Fault]:
    try:
        return check.settled(
            folder, lambda manifest: list(_faults(folder, manifest, redactors)), lambda found: not found
        )
    except Exception as error:  # one bad session must not stop the rest
        return [fault(None, reason_of(error))]


def _faults(folder: Folder, manifest: Manifest | None, redactors: Redactors) -> Iterator[Fault]:
    is_shared = folder.name == ids.SHARED_FOLDER
    # Only a session that is named is sure to be read: a plain sweep goes by a few files' times.
    mend = f"; run: {folder.remedy}"
    if not manifest and not is_shared:
        yield fault(layout.MANIFEST, "missing or damaged" + mend)
    try:
        redactor, has_rules = governing(folder, redactors), True
    except Refused as error:
        yield fault(None, f"scanned with the built-in rules only: {error}")
        redactor, has_rules = redactors.fallback(), False
    listed = check.listed_in(manifest)
    present = filter(folder.size, layout.SHARED_LEDGERS) if is_shared else folder.names()
    for name in sorted({*listed, *present}):
        found, flaw = _scanned(folder, name, listed.get(name), None if is_shared and has_rules else redactor)
        if is_shared and has_rules:
            lines = shared_lines.findings(folder.root, enumerate(folder.lines(name), 1), redactors)
            found = list(worded(name, ((number, rule) for number, _, rule in lines), _remedy(folder)))
        yield from found
        # Without a manifest every file is unlisted, and that has been said.
        is_accounted_for = name not in listed and (name in manifest["left_out"] if manifest else not is_shared)
        is_vouched_for = name in listed and flaw and flaw.sweep_mends  # its digest fits, and only the books are lost
        if flaw and not (is_accounted_for or is_vouched_for):
            yield fault(name, flaw.text + mend if flaw.sweep_mends else flaw.text)
        elif manifest and name in manifest["files"] and (had := manifest["files"][name].get("cut_from")):
            yield fault(name, f"something else cut it from {had} bytes, and the rest is lost")


def _remedy(folder: Folder) -> str:
    return "; its owner must rescrub and push" if folder.owner else ""


def _scanned(
    folder: Folder, name: str, listed: Digest | None, redactor: Redactor | None
) -> tuple[list[Fault], check.Flaw | None]:
    """Reads a file once, both for its digests and, if there is a redactor, for secrets."""
    found: list[Fault] = []

    def measure(content: Iterable[bytes]) -> Digest:
        segments = Segments()
        if redactor:
            found.extend(secrets(name, segments.passing(content), redactor, _remedy(folder)))
        return {"size": segments.size, "sha256": segments.digests()}

    return found, check.examine(folder, name, listed, measure)[1]
