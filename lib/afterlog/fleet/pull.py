"""Brings every owner's part of a remote into the archive: others' below .fleet, this user's own back in its place."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from .. import caches, config
from ..archive import inventory, layout, sessions, succession, tombstones
from ..archive.books import NEVER_OURS, Books
from ..archive.folder import Folder
from ..archive.inventory import Inventory
from ..archive.permissions import Permissions
from ..archive.transaction import Transaction
from ..base import dirs, ids
from ..base.errors import Refused, reason_of
from ..base.files import File, Missing
from ..maintenance import forget
from . import incoming, names, pushed, synced
from .listing import Listing, RemoteFolder
from .rclone import Failed, Rclone
from .report import FORGOTTEN, KEPT, REFUSED, TransferReport
from .shared_ledgers import Ledgers
from .workspace import Workspace

_BATCH_BYTES = 512 << 20  # bounds the scratch folder, and what an interruption wastes


class NothingPushed(Refused):
    pass


class Mismatch(Refused):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} on the remote does not match its manifest; pull again once its owner has pushed")


@dataclass
class _Transfer:
    """One folder on its way from the remote."""

    remote: RemoteFolder
    folder: Folder
    report: TransferReport
    ours: Inventory = field(default_factory=Inventory)
    theirs: Inventory = field(default_factory=Inventory)
    wanted: list[str] = field(default_factory=list)

    @property
    def owner(self) -> str:
        return f"{self.report.host}/{self.report.user}"

    @property
    def key(self) -> str:
        return f"{self.owner}/{self.remote.name}"


class Pull:
    def __init__(self, rclone: Rclone, workspace: Workspace, is_dry: bool) -> None:
        self._rclone, self._workspace, self._is_dry, self._root = rclone, workspace, is_dry, config.root()
        self._synced = synced.Synced("pull", f"{rclone.address.text} {self._root}")
        self._reports: list[TransferReport] = []
        self._failure = ""  # why the last fetch was incomplete

    def run(self) -> list[TransferReport]:
        transfers = [
            transfer for owner, listing in self._listings().items() for transfer in self._begin(owner, listing)
        ]
        fetched = self._fetch(
            "manifests", (f"{transfer.owner}/{path}" for transfer in transfers for path in transfer.remote.manifests())
        )
        batch, size = [], 0
        for done, transfer in enumerate(transfers):
            self._workspace.progress("Comparing", done, len(transfers))
            try:
                if self._plan(transfer, f"{fetched}/{transfer.owner}"):
                    batch.append(transfer)
                    size += transfer.report.bytes
            except (Refused, OSError) as error:
                self._refuse(transfer, error)
            if size > _BATCH_BYTES or transfer is transfers[-1]:
                self._receive(batch)
                batch, size = [], 0
        if not self._is_dry:
            for transfer in transfers:
                if transfer.report.outcome != REFUSED:
                    self._synced.settle(transfer.key, synced.mark(transfer.folder.path), transfer.remote.signature())
            self._synced.save()
        return self._reports

    def _listings(self) -> dict[tuple[str, str], Listing]:
        self._rclone.reach("")
        listing, shown = self._rclone.listing(""), self._rclone.address.shown
        if listing is None:
            raise NothingPushed(f"{shown}: there is no such folder or bucket")
        found: dict[tuple[str, str], Listing] = {}
        for path, listed in listing.items():
            if path.count("/") > 2:
                host, user, rest = path.split("/", 2)
                found.setdefault((host, user), Listing()).add(rest, listed)
        found = {o: p for o, p in found.items() if p.tombstones or any(_has_manifest(u) for u in p.folders.values())}
        if not found:
            raise NothingPushed(f"{shown}: nothing has been pushed there")
        pulled = (os.path.relpath(root, f"{self._root}/{layout.FLEET}") for root in sessions.roots(self._root)[1:])
        twins = names.twins([*map("/".join, found), *pulled])
        for owner in sorted(found):
            if not all(map(names.is_owner, owner)):
                self._report(owner, "").refuse(f"a host's name and a user's {names.OWNER_RULE}")
            elif "/".join(owner) in twins:
                self._report(owner, "").refuse("its name differs from another owner's only in case")
            else:
                continue
            del found[owner]
        return dict(sorted(found.items()))

    def _report(self, owner: tuple[str, str], name: str) -> TransferReport:
        self._reports.append(TransferReport(*owner, name))
        return self._reports[-1]

    def _begin(self, owner: tuple[str, str], listing: Listing) -> list[_Transfer]:
        """Applies the tombstones, and gives the folders that may have changed."""
        is_ours = owner == (config.host(), dirs.user())
        root = self._root if is_ours else "/".join((self._root, layout.FLEET, *owner))
        try:
            if not self._is_dry:
                self._make_root(root)
            self._forget(owner, root, listing.tombstones)
        except (Refused, OSError) as error:
            self._report(owner, "").refuse(error)
            return []
        skipped = listing.tombstones | tombstones.sessions(root) | tombstones.sessions(self._root)
        if not is_ours and owner[0] == config.host():  # on a shared root, another user's are here already
            skipped |= set(sessions.names(self._root)) - set(sessions.names(root)) - self._own_folders()
        twins, transfers = names.twins([*listing.folders, *sessions.names(root)]), []
        for name, remote in sorted(listing.folders.items()):
            if name not in skipped and _has_manifest(remote):
                transfer = _Transfer(remote, Folder(root, name), self._report(owner, name))
                if name in twins:
                    transfer.report.refuse("its id differs from another session's only in case")
                elif not self._synced.is_settled(transfer.key, synced.mark(transfer.folder.path), remote.signature()):
                    transfers.append(transfer)
        return transfers

    def _own_folders(self) -> set[str]:
        return {name for name in sessions.names(self._root) if sessions.is_own(f"{self._root}/{name}")}

    def _make_root(self, root: str) -> None:
        permissions, path = Permissions(self._root), self._root
        for part in filter(None, root.removeprefix(self._root).split("/")):
            permissions.make_directory(path := f"{path}/{part}")
            if os.path.islink(path) or not os.path.isdir(path):
                raise Refused(f"{dirs.contract(path)} is a symlink or a file; move that away")

    def _forget(self, owner: tuple[str, str], root: str, theirs: set[str]) -> None:
        """Applies an owner's tombstones to that owner's copies. Those of this archive bear on every copy in it."""
        present, buried = set(sessions.names(root)), tombstones.sessions(root)
        if root == self._root:
            # One that is here may have been archived again on purpose, so that is left to the user.
            new, removed = theirs - buried - present, set()
            for name in sorted(theirs & present - buried):
                self._report(owner, name).refuse(
                    f"it was forgotten under this host's name; run: afterlog forget {name}"
                )
        else:
            new, removed = theirs - buried, present & (theirs | buried | tombstones.sessions(self._root))
        for name in sorted(removed):
            self._report(owner, name).outcome = FORGOTTEN
        if (new or removed) and not self._is_dry:
            forget.drop(root, Permissions(self._root), removed, dict.fromkeys(new, owner))
            caches.drop_archive_copies()

    def _fetch(self, scratch: str, paths: Iterable[str]) -> str:
        """Fetches what it can: one file that cannot be had must not hold up the others' sessions."""
        folder, self._failure = self._workspace.empty(scratch), ""
        try:
            self._rclone.fetch("", list(paths), folder)
        except Failed as error:
            if error.code < 0 or not any(files for _, _, files in os.walk(folder)):
                raise
            self._failure = reason_of(error)
        return folder

    def _refuse(self, transfer: _Transfer, error: Exception) -> None:
        moving = "it changed on the remote while it was read; pull again"
        transfer.report.refuse((self._failure or moving) if isinstance(error, Missing) else error)

    def _plan(self, transfer: _Transfer, fetched: str) -> bool:
        """Decides which files to fetch, and says whether anything is to be written."""
        theirs, folder = transfer.remote.read(fetched), transfer.folder
        if not theirs:
            return False
        transfer.theirs = theirs
        if folder.name == ids.SHARED_FOLDER:
            if theirs.files.keys() != set(layout.SHARED_LEDGERS):
                raise pushed.DamagedManifest("does not list the shared ledgers")
            transfer.wanted = list(theirs.files)
        else:
            folder.require_own()
            if os.path.lexists(folder.join(layout.STAGING)) and not self._is_dry:
                with Transaction(folder, Permissions(self._root)):
                    pass  # finishes a commit that was cut off
            transfer.ours = ours = self._survey(folder)
            if ours == theirs and not ours.flaws:
                return False
            if ours.files and succession.supersedes(ours, theirs, folder.open):
                if folder.root == self._root:
                    return False
                if ours.files != theirs.files or ours.cleaned_at > theirs.cleaned_at:
                    transfer.report.outcome = KEPT
                    return False
            transfer.wanted = [name for name, entry in theirs.files.items() if ours.files.get(name) != entry]
            transfer.report.moved([theirs.files[name]["size"] for name in transfer.wanted])
        for name in transfer.wanted:
            if not transfer.remote.has(name, theirs.files[name]["size"]):
                raise Mismatch(name)
        return True

    def _survey(self, folder: Folder) -> Inventory:
        ours = inventory.survey(folder)
        if folder.root != self._root:  # what was damaged here is fetched again
            ours.files = {name: entry for name, entry in ours.files.items() if name not in ours.flaws}
        return ours

    def _receive(self, transfers: list[_Transfer]) -> None:
        transfers = [
            transfer for transfer in transfers if not self._is_dry or transfer.remote.name == ids.SHARED_FOLDER
        ]
        fetched = self._fetch("incoming", (f"{j.owner}/{j.remote.path(name)}" for j in transfers for name in j.wanted))
        for done, transfer in enumerate(transfers):
            self._workspace.progress("Verifying", done, len(transfers))
            commit = self._commit_ledgers if transfer.remote.name == ids.SHARED_FOLDER else self._commit
            try:
                _verify(transfer, f"{fetched}/{transfer.owner}")
                commit(transfer, f"{fetched}/{transfer.owner}")
            except (Refused, OSError) as error:
                self._refuse(transfer, error)

    def _commit(self, transfer: _Transfer, fetched: str) -> None:
        folder, paths = transfer.folder, {name: transfer.remote.path(name) for name in transfer.wanted}
        with Transaction(folder, Permissions(self._root)) as transaction:
            if tombstones.has(folder) or tombstones.has(Folder(self._root, folder.name)):
                raise Refused("it was forgotten meanwhile")
            if self._survey(folder) != transfer.ours:
                raise Refused("it changed here meanwhile; pull again")
            commit = incoming.take_back if folder.root == self._root else incoming.mirror
            commit(transaction, transfer.ours, transfer.theirs, incoming.opener(fetched, paths, folder.open))
        if transfer.ours.files and transfer.ours.cleaned_at != transfer.theirs.cleaned_at:
            caches.drop_archive_copies()

    def _commit_ledgers(self, transfer: _Transfer, fetched: str) -> None:
        theirs = Ledgers.fetched(transfer.remote, fetched, transfer.theirs.cleaned_at)
        if self._is_dry:
            self._join(transfer, theirs)
            return
        with Transaction(transfer.folder, Permissions(self._root)) as transaction:
            books, (joined, changed) = Books(transaction), self._join(transfer, theirs)
            for name in changed:
                is_foreign = transfer.folder.root == self._root and transfer.folder.is_foreign(name)
                books.put(name, joined.lines[name], NEVER_OURS if is_foreign else sum(map(len, joined.lines[name])))
            if joined.cleaned_at:
                books.record["cleaned"] = {"at": joined.cleaned_at}
            books.commit()

    def _join(self, transfer: _Transfer, theirs: Ledgers) -> tuple[Ledgers, list[str]]:
        ours = Ledgers.of(transfer.folder)
        if transfer.folder.root != self._root:  # what was damaged here is fetched again
            ours.lines |= {name: [] for name in ours.lines if transfer.folder.is_foreign(name)}
        joined = ours.joined(theirs, tombstones.sessions(transfer.folder.root) | tombstones.sessions(self._root))
        if changed := [name for name, lines in joined.lines.items() if sorted(lines) != sorted(ours.lines[name])]:
            transfer.report.moved([transfer.theirs.files[name]["size"] for name in changed])
        return joined, changed


def _verify(transfer: _Transfer, fetched: str) -> None:
    for name in transfer.wanted:
        with File(f"{fetched}/{transfer.remote.path(name)}") as file:
            if inventory.measure(file.chunks(), name) != transfer.theirs.files[name]:
                raise Mismatch(name)


def _has_manifest(remote: RemoteFolder) -> bool:
    return layout.MANIFEST in remote.placed or layout.MANIFEST in remote.staged
