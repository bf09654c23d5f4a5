"""Brings this user's part of a remote up to date."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from .. import config
from ..archive import layout, sessions, tombstones
from ..archive.folder import Folder
from ..archive.inventory import Inventory
from ..base import dirs, ids, markers, program
from ..base.errors import Refused
from ..governance import share_values
from ..policy.redactors import Redactors
from . import names, pushed, synced
from .listing import INCOMING, Listing, RemoteFolder
from .outgoing import Outgoing
from .rclone import Rclone
from .report import FORGOTTEN, REFUSED, UNCHANGED, TransferReport
from .shared_ledgers import Ledgers
from .workspace import Workspace

_BATCH_BYTES = 512 << 20  # bounds the scratch folder, and what an interruption wastes
_KEPT_THERE = "if {} has a trash or keeps versions, what was forgotten or masked is still there; see afterlog-push(1)"


def push(rclone: Rclone, workspace: Workspace, is_dry: bool) -> list[TransferReport]:
    """Pushes under this machine's name, and has forget and rescrub reach what it pushed under others."""
    reports = Push(rclone, workspace, is_dry).run()
    for host in rclone.folders(""):
        if host != config.host() and synced.Synced("push", rclone.address.join(f"{host}/{dirs.user()}")).is_known:
            reports += (r for r in Push(rclone, workspace, is_dry, host).run() if r.outcome != UNCHANGED)
    return reports


class Push:
    def __init__(self, rclone: Rclone, workspace: Workspace, is_dry: bool, earlier_host: str = "") -> None:
        """earlier_host: a name that this machine once pushed under. Nothing new is put there."""
        self._rclone, self._workspace, self._is_dry, self._root = rclone, workspace, is_dry, config.root()
        self._owner, self._is_earlier = (earlier_host or config.host(), dirs.user()), bool(earlier_host)
        for name, setting in zip(self._owner, ("AFTERLOG_HOST", "USER"), strict=True):
            if not names.is_owner(name):
                raise Refused(f"'{name}' cannot name a folder on the remote: set {setting}, which {names.OWNER_RULE}")
        self._path = "/".join(self._owner)
        self._synced = synced.Synced("push", rclone.address.join(self._path))
        self._has_written = self._has_erased = False
        self._sent: dict[str, Inventory] = {}

    @cached_property
    def _redactors(self) -> Redactors:
        return Redactors(secrets_only=True)

    def run(self) -> list[TransferReport]:
        self._rclone.reach(self._path)
        listing = self._list()
        if not self._is_dry and any(remote.staged for remote in listing.folders.values()):
            self._recover(listing)
            listing = self._list()
        reports = self._forget(listing)
        share_values()
        own = [name for name in self._own_sessions() if not self._is_earlier or self._was_cleaned(name, listing)]
        # Marked before they are read, so that whatever is captured meanwhile is left for the next push.
        marks = {name: synced.mark(f"{self._root}/{name}") for name in own}
        marks[ids.SHARED_FOLDER] = synced.mark(f"{self._root}/{ids.SHARED_FOLDER}", repr(own))
        reports |= {name: TransferReport(*self._owner, name) for name in marks}
        for name in listing.tombstones.intersection(own):
            place = f"{self._path}/{ids.SHARED_FOLDER}/{tombstones.name(name)}"
            reports[name].refuse(f"it was forgotten; run: afterlog forget {name}, or delete {place} on the remote")
        for name in names.twins(own):
            reports[name].refuse("its id differs from another session's only in case")
        due = [
            name
            for name, mark in marks.items()
            if reports[name].outcome != REFUSED
            and not self._synced.is_settled(name, mark, listing.folder(name).signature())
        ]
        if listing.has_empty_folder and not self._is_dry:
            self._rclone.prune(self._path)
        self._offer(listing, [reports[name] for name in due])
        if self._has_written:
            self._rclone.prune(self._path)
            listing = self._list()
        for name, sent in self._sent.items():
            sizes = {file: entry["size"] for file, entry in sent.files.items()} | {
                layout.MANIFEST: len(pushed.dumps(sent))
            }
            if not all(listing.folder(name).has(file, size) for file, size in sizes.items()):
                reports[name].refuse(
                    "it did not all arrive: push again, and if two hosts share a name, set AFTERLOG_HOST"
                )
        if not self._is_dry:
            for name in due:
                if reports[name].outcome != REFUSED:
                    self._synced.settle(name, marks[name], listing.folder(name).signature())
            self._synced.save()
        if self._has_erased and not self._rclone.is_folder:
            program.warn(_KEPT_THERE.format(self._rclone.address.shown))
        return list(reports.values())

    def _list(self) -> Listing:
        return Listing((self._rclone.listing(self._path) or {}).items())

    def _was_cleaned(self, name: str, listing: Listing) -> bool:
        """Says whether a session that is there has had a rescrub, which has to reach it."""
        try:
            manifest = Folder(self._root, name).manifest() if name in listing.folders else None
        except Refused:
            return False  # the push under today's name says why
        return bool(manifest and manifest.get("cleaned_at"))

    def _own_sessions(self) -> list[str]:
        forgotten = tombstones.sessions(self._root)
        folders = (folder for folder in sessions.folders(self._root) if folder.name not in forgotten)
        return [folder.name for folder in folders if sessions.is_own(folder.path) and sessions.is_session(folder)]

    def _fetch_manifests(self, folders: Iterable[RemoteFolder]) -> str:
        fetched = self._workspace.empty("manifests")
        self._rclone.fetch(self._path, [path for remote in folders for path in remote.manifests()], fetched)
        return fetched

    def _delete(self, paths: Iterable[str]) -> None:
        # No push makes any other name, and one with a newline would read as two.
        self._rclone.delete(self._path, list(filter(names.is_plain, paths)))

    def _recover(self, listing: Listing) -> None:
        """Finishes what an interrupted push had committed, and drops the rest."""
        folders = [remote for remote in listing.folders.values() if remote.staged]
        fetched, committed, self._has_written = self._fetch_manifests(folders), {}, True
        for remote in folders:
            try:
                theirs = remote.read(fetched)
            except pushed.DamagedManifest:
                continue
            if theirs and remote.is_committed and all(remote.has(n, e["size"]) for n, e in theirs.files.items()):
                committed[remote.name] = theirs
        staged = [(remote.name, name) for remote in folders for name in remote.staged]
        ready = {
            f"{remote}/{name}" for remote, name in staged if remote in committed and name in committed[remote].files
        }
        kept = ready | {f"{remote}/{layout.MANIFEST}" for remote in committed}
        self._delete(f"{INCOMING}/{remote}/{name}" for remote, name in staged if f"{remote}/{name}" not in kept)
        self._put_in_place(listing, ready, committed)

    def _put_in_place(self, listing: Listing, paths: Iterable[str], inventories: dict[str, Inventory]) -> None:
        incoming = f"{self._path}/{INCOMING}"
        self._rclone.move(incoming, list(paths), self._path)
        self._delete(
            f"{remote}/{name}"
            for remote, ours in inventories.items()
            for name in listing.folder(remote).placed.keys() - ours.files.keys() - {layout.MANIFEST}
            # The names that a rescrub replaced, and rclone's own temporary files.
            if (ours.cleaned_at and any(markers.START in file for file in ours.files)) or name.endswith(".partial")
        )
        self._rclone.move(incoming, [f"{remote}/{layout.MANIFEST}" for remote in inventories], self._path)

    def _forget(self, listing: Listing) -> dict[str, TransferReport]:
        """Removes what was forgotten. Tombstones go first, and hide a session whose removal is cut off."""
        shared = f"{self._root}/{ids.SHARED_FOLDER}"
        own = {name for name in tombstones.sessions(self._root) if sessions.is_own(f"{shared}/{tombstones.name(name)}")}
        if self._is_earlier:
            own &= listing.folders.keys()
        new = own - listing.tombstones
        listing.tombstones |= own
        present = listing.tombstones & listing.folders.keys()
        if (new or present) and not self._is_dry:
            self._has_written, self._has_erased = True, bool(present)
            files, incoming = list(map(tombstones.name, new)), f"{self._path}/{INCOMING}/{ids.SHARED_FOLDER}"
            self._rclone.send(shared, files, incoming)
            self._rclone.move(incoming, files, f"{self._path}/{ids.SHARED_FOLDER}")
            self._delete(f"{remote}/{name}" for remote in present for name in listing.folders[remote].placed)
        return {name: TransferReport(*self._owner, name, FORGOTTEN) for name in sorted(new | present)}

    def _offer(self, listing: Listing, reports: list[TransferReport]) -> None:
        fetched = self._fetch_manifests(listing.folder(report.session_id) for report in reports)
        batch = self._new_batch()
        for done, report in enumerate(reports):
            self._workspace.progress("Scanning", done, len(reports))
            remote = listing.folder(report.session_id)
            try:
                folder = Folder(self._root, remote.name)
                if obstacle := listing.obstacle(remote.name, folder.names()):
                    raise Refused(f"{self._path}/{obstacle} on the remote is in the way; move that away")
                if remote.name == ids.SHARED_FOLDER:
                    batch.shared(
                        remote, *self._ledgers(remote, fetched), self._unwanted(listing), self._redactors, report
                    )
                else:
                    is_suspect = self._synced.was_altered_there(remote.name, remote.signature())
                    batch.session(folder, _present(remote, fetched), is_suspect, self._redactors, report)
            except (Refused, OSError) as error:
                report.refuse(error)
            if batch.size > _BATCH_BYTES or report is reports[-1]:
                self._send(listing, batch)
                batch = self._new_batch()

    def _new_batch(self) -> Outgoing:
        return Outgoing(self._workspace.empty("outgoing"), self._rclone.is_encrypted)

    def _unwanted(self, listing: Listing) -> set[str]:
        """Names the sessions whose lines do not belong in the shared ledgers there."""
        later = set(self._own_sessions()) - listing.folders.keys() if self._is_earlier else set()
        return listing.tombstones | later

    def _ledgers(self, remote: RemoteFolder, fetched: str) -> tuple[Inventory, Ledgers]:
        """Fetches the shared manifest, and the lines, which are kept even if they do not match it."""
        try:
            theirs = remote.read(fetched) or Inventory()
        except pushed.DamagedManifest:
            theirs = Inventory()
        self._rclone.fetch(
            self._path, [remote.path(name) for name in layout.SHARED_LEDGERS if remote.listed(name)], fetched
        )
        return theirs, Ledgers.fetched(remote, fetched, theirs.cleaned_at)

    def _send(self, listing: Listing, batch: Outgoing) -> None:
        if batch.inventories and not self._is_dry:
            self._has_written, incoming = True, f"{self._path}/{INCOMING}"
            self._rclone.send(batch.scratch, batch.paths, incoming)
            self._rclone.send(batch.scratch, [f"{remote}/{layout.MANIFEST}" for remote in batch.inventories], incoming)
            self._put_in_place(listing, batch.paths, batch.inventories)
            self._sent |= batch.inventories
            self._has_erased |= batch.replaces_cleaned


def _present(remote: RemoteFolder, fetched: str) -> Inventory:
    """Says what the remote really has of a session, so that a file that was removed or cut there is sent again."""
    try:
        theirs = remote.read(fetched)
    except pushed.DamagedManifest:
        theirs = None
    if theirs is None:
        sizes = {name: listed.size for name, listed in remote.placed.items() if _is_data(name)}
        return Inventory(None, {name: {"size": size, "sha256": [], "lines": 0} for name, size in sizes.items()})
    return Inventory(theirs.manifest, {name: e for name, e in theirs.files.items() if remote.has(name, e["size"])})


def _is_data(name: str) -> bool:
    return not (layout.is_bookkeeping(name) or name == layout.TRACE or name.endswith(".partial"))
