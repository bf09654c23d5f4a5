"""Commits a verified session to the archive: as a copy of another owner's, or taken back as this user's own."""

from __future__ import annotations

from collections.abc import Iterable

from ..archive import layout, manifest, succession
from ..archive.books import Books
from ..archive.inventory import Holding
from ..archive.segments import Segments
from ..archive.succession import Opener
from ..archive.transaction import Transaction
from ..base import clock, jsonio
from ..base.errors import Refused
from ..base.files import File
from ..base.lines import each_line
from . import shared_ledgers


def mirror(transaction: Transaction, ours: Holding, theirs: Holding, open_theirs: Opener) -> None:
    """The books say that the files are as afterlog left them, which is how readers know that they are redacted."""
    books, folder = Books(transaction), transaction.folder
    if not succession.supersedes(theirs, ours, open_theirs):
        raise Refused(
            "the remote's copy lacks some of what was pulled before, so that stays; "
            f"to take the remote's, move {folder.path} away"
        )
    for name, entry in theirs.files.items():
        if ours.files.get(name) != entry:
            with open_theirs(name) as file:
                transaction.put(name, file.chunks())
    books.record["sizes"] = {name: entry["size"] for name, entry in theirs.files.items()}
    for name in ours.files.keys() - theirs.files.keys():
        transaction.remove(name)
    transaction.put(layout.MANIFEST, [theirs.dumps()])
    books.commit()
    transaction.remove_empty_folders()


def take_back(transaction: Transaction, ours: Holding, theirs: Holding, open_theirs: Opener) -> None:
    """Adds whatever the archive lacks, after which a push can go on. Nothing that it has is lost."""
    books, folder = Books(transaction), transaction.folder
    if ours.files and not ours.manifest or set(ours.faults) & set(ours.files):
        raise Refused(f"something else has written to its folder here; first run: afterlog sweep {folder.name}")
    files, taken = dict(ours.manifest.get("files", {})), {*ours.files, *theirs.files}

    def put(name: str, content: Iterable[bytes], origin: str) -> None:
        segments = Segments()
        transaction.put(name, segments.passing(content))
        transaction.remove(layout.cursor_name(name))
        books.record["sizes"][name] = segments.size
        if not layout.is_ledger(name):
            files[name] = manifest.entry(segments, theirs.manifest["files"].get(origin))

    lacking = succession.lacking(ours, theirs, folder.open)
    only_ours = set(succession.lacking(theirs, ours, open_theirs))
    is_behind = theirs.cleaned_at > ours.cleaned_at
    differing = [name for name, entry in theirs.files.items() if ours.files.get(name) != entry]
    for name in differing if is_behind or not only_ours else lacking:
        with open_theirs(name) as file:
            if name not in only_ours:
                put(name, file.chunks(), name)
            elif is_behind:
                continue  # ours is the same, unmasked, and goes on further
            elif layout.is_ledger(name) or name == layout.RESPONSES:
                put(name, shared_ledgers.union(each_line(file.chunks()), folder.lines(name)), name)
            else:
                put(_free_version(name, taken), file.chunks(), name)
    leading, other = (ours, theirs) if layout.TRANSCRIPT in only_ours else (theirs, ours)
    record = other.manifest | leading.manifest | {"files": files}
    record["redactions"] = manifest.total_redactions(record)
    record["captured_at"] = max(str(side.manifest.get("captured_at") or "") for side in (ours, theirs)) or None
    if values := sorted({value for side in (ours, theirs) for value in side.manifest.get("rescrubbed_values", [])}):
        record["rescrubbed_values"] = values
        sides = ((only_ours, ours, theirs), (lacking, theirs, ours))
        if any(kept and succession.misses_a_rescrub(side, rival) for kept, side, rival in sides):
            record["rescrub_due"] = values  # lines are here that never went through it
    if latest := max(ours.cleaned_at, theirs.cleaned_at):
        # Lines that differ from the remote's by their masking are then not taken for a loss.
        record["cleaned_at"] = clock.after(latest) if is_behind and only_ours else latest
    transaction.put(layout.MANIFEST, [jsonio.dumps(record) + b"\n"])
    books.commit()


def _free_version(name: str, taken: set[str]) -> str:
    number = 1
    while (version := layout.version_name(name, number)) in taken:
        number += 1
    taken.add(version)
    return version


def opener(folder: str, paths: dict[str, str], otherwise: Opener) -> Opener:
    """Only the files that differ are fetched. The others are read where they are."""
    return lambda name: File(f"{folder}/{paths[name]}") if name in paths else otherwise(name)
