"""Commits a verified session to the archive: as a copy of another owner's, or taken back as this user's own."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..archive import layout, manifest, masked, succession
from ..archive.books import Books
from ..archive.edit import SessionEdit
from ..archive.inventory import Inventory
from ..archive.segments import Segments
from ..archive.transaction import Transaction
from ..base import clock
from ..base.errors import Refused
from ..base.files import File, Readable
from ..base.lines import each_line
from . import pushed, shared_ledgers

Opener = Callable[[str], Readable]


def mirror(transaction: Transaction, ours: Inventory, theirs: Inventory, open_theirs: Opener) -> None:
    """Makes the folder a copy of theirs. The books then vouch for its files, as redacted ones."""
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
    books.vouch_only_for({name: entry["size"] for name, entry in theirs.files.items()})
    for name in ours.files.keys() - theirs.files.keys():
        transaction.remove(name)
    transaction.put(layout.MANIFEST, [pushed.dumps(theirs)])
    books.commit()
    transaction.remove_empty_folders()


def take_back(transaction: Transaction, ours: Inventory, theirs: Inventory, open_theirs: Opener) -> None:
    """Adds whatever the archive lacks, after which a push can go on. Nothing that it has is lost."""
    folder = transaction.folder
    if ours.files and not ours.manifest or set(ours.flaws) & set(ours.files):
        raise Refused(f"something else has written to its folder here; first run: afterlog sweep {folder.name}")
    assert theirs.manifest
    edit = SessionEdit(transaction)
    listed, taken = theirs.manifest["files"], {*ours.files, *theirs.files}
    files = dict(ours.manifest["files"]) if ours.manifest else {}

    def put(name: str, content: Iterable[bytes], origin: str) -> None:
        segments = Segments()
        transaction.put(name, segments.passing(content))
        transaction.remove(layout.cursor_name(name))
        edit.books.vouch_for(name, segments.size)
        if not layout.is_from_events(name):
            files[name] = manifest.entry(segments, listed.get(origin))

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
            elif layout.is_from_events(name) or name == layout.RESPONSES:
                put(name, shared_ledgers.union(each_line(file.chunks()), folder.lines(name)), name)
            else:
                taken.add(version := layout.next_version(name, taken.__contains__))
                put(version, file.chunks(), name)
    record, own = theirs.manifest.copy(), ours.manifest
    if own:
        record = record | own if layout.TRANSCRIPT in only_ours else own | record
    record["files"] = files
    record["captured_at"] = max(ours.captured_at, theirs.captured_at) or None
    if values := sorted(ours.rescrubbed_values | theirs.rescrubbed_values):
        record["rescrubbed_values"] = values
        sides = ((only_ours, ours, theirs), (lacking, theirs, ours))
        if any(kept and succession.misses_a_rescrub(side, rival) for kept, side, rival in sides):
            record["rescrub_due"] = values  # lines are here that never went through it
    if latest := max(ours.cleaned_at, theirs.cleaned_at):
        # Lines that differ from the remote's by their masking are then not taken for a loss.
        record["cleaned_at"] = clock.after(latest) if is_behind and only_ours else latest
    masked.note_unknown_key(edit.books.record)
    edit.manifest = record
    edit.commit()


def opener(folder: str, paths: dict[str, str], otherwise: Opener) -> Opener:
    """Opens the files that were fetched, which are those that differ, and the others where they are."""
    return lambda name: File(f"{folder}/{paths[name]}") if name in paths else otherwise(name)
