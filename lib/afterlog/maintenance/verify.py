"""Finds what is wrong with a folder: files that differ from its manifest, and secrets that are still in them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..archive import check, layout
from ..archive.folder import Folder
from ..archive.schema import Digest, Manifest
from ..archive.segments import Segments
from ..base import ids
from ..base.errors import Refused, reason_of
from ..governance import governing
from ..policy.redactors import Redactors
from ..policy.scan import Fault, fault, secrets, worded
from ..redaction.engine import Redactor
from . import leftovers, shared_lines


def faults(folder: Folder, redactors: Redactors) -> list[Fault]:
    try:
        return check.settled(
            folder, lambda manifest: list(_faults(folder, manifest, redactors)), lambda found: not found
        )
    except Exception as error:  # one bad session must not stop the rest
        return [fault(None, reason_of(error))]


def _faults(folder: Folder, manifest: Manifest | None, redactors: Redactors) -> Iterator[Fault]:
    is_shared = folder.name == ids.SHARED_FOLDER
    if not manifest and not is_shared:
        yield fault(layout.MANIFEST, f"missing or damaged; run: {folder.remedy}")
    try:
        redactor, by_line = governing(folder, redactors), redactors if is_shared else None
    except Refused as error:
        yield fault(None, f"scanned with the built-in rules only: {error}")
        redactor, by_line = redactors.fallback(), None
    yield from leftovers.with_masked_names(list(_in_files(folder, manifest, redactor, by_line)), redactor)
    if manifest and not is_shared:
        yield from leftovers.in_manifest(manifest, redactor, _remedy(folder))


def _in_files(
    folder: Folder, manifest: Manifest | None, redactor: Redactor, by_line: Redactors | None
) -> Iterator[Fault]:
    """Finds the faults in a folder's files. by_line: gives each line of a shared ledger its own session's rules."""
    is_shared, listed = folder.name == ids.SHARED_FOLDER, check.listed_in(manifest)
    present = filter(folder.size, layout.SHARED_LEDGERS) if is_shared else folder.names()
    for name in sorted({*listed, *present}):
        found, flaw = _scanned(folder, name, listed.get(name), None if by_line else redactor)
        if by_line:
            lines = shared_lines.findings(folder.root, enumerate(folder.lines(name), 1), by_line)
            found = list(worded(name, ((number, rule) for number, _, rule in lines), _remedy(folder)))
        yield from leftovers.in_name(name, redactor, _remedy(folder))
        yield from found
        # Without a manifest every file is unlisted, and that has been said.
        is_accounted_for = name not in listed and (name in manifest["left_out"] if manifest else not is_shared)
        is_vouched_for = name in listed and flaw and flaw.sweep_mends  # its digest fits, and only the books are lost
        if flaw and not (is_accounted_for or is_vouched_for):
            # Only a session that is named is sure to be read: a plain sweep goes by a few files' times.
            yield fault(name, f"{flaw.text}; run: {folder.remedy}" if flaw.sweep_mends else flaw.text)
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
