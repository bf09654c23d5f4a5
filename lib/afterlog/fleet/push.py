"""Brings this user's prefix on a remote up to date."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from .. import config
from ..archive import layout, sessions, tombstones
from ..archive.folder import Folder
from ..archive.inventory import Damaged, Holding
from ..archive.succession import MARKER
from ..base import dirs, ids
from ..base.errors import Refused
from ..policy.redactors import Redactors
from . import names, synced
from .listing import INCOMING, Prefix, Unit
from .outgoing import Outgoing, is_own
from .rclone import Rclone
from .report import FORGOTTEN, REFUSED, Report
from .shared_ledgers import Ledgers
from .workspace import Workspace

_BATCH_BYTES = 512 << 20  # bounds the scratch folder, and what an interruption wastes


class Push:
    def __init__(self, rclone: Rclone, workspace: Workspace, is_dry: bool) -> None:
        self._rclone, self._workspace, self._is_dry, self._root = rclone, workspace, is_dry, config.root()
        self._owner = config.host(), dirs.user()
        for name, setting in zip(self._owner, ("AFTERLOG_HOST", "USER"), strict=True):
            if not names.is_owner(name):
                raise Refused(f"'{name}' cannot name a folder on the remote: set {setting}, which {names.OWNER_RULE}")
        self._path = "/".join(self._owner)
        self._memo = synced.Memo("push", rclone.address.join(self._path))
        self._has_written = False
        self._sent: dict[str, Holding] = {}

    @cached_property
    def _redactors(self) -> Redactors:
        return Redactors(secrets_only=True)

    def run(self) -> list[Report]:
        self._rclone.reach(self._path)
        prefix = self._list()
        if not self._is_dry and any(unit.staged for unit in prefix.units.values()):
            self._recover(prefix)
            prefix = self._list()
        reports = self._forget(prefix)
        own = self._own_sessions()
        # Marked before they are read, so that whatever is captured meanwhile is left for the next push.
        marks = {name: synced.mark(f"{self._root}/{name}") for name in own}
        marks[ids.SHARED_FOLDER] = synced.mark(f"{self._root}/{ids.SHARED_FOLDER}", repr(own))
        reports |= {name: Report(*self._owner, name) for name in marks}
        for name in prefix.tombstones.intersection(own):
            place = f"{self._path}/{ids.SHARED_FOLDER}/{tombstones.name(name)}"
            reports[name].refuse(f"it was forgotten; run: afterlog forget {name}, or delete {place} on the remote")
        for name in names.twins(own):
            reports[name].refuse("its id differs from another session's only in case")
        due = [
            name
            for name, mark in marks.items()
            if reports[name].outcome != REFUSED and not self._memo.is_settled(name, mark, prefix.unit(name).signature())
        ]
        if prefix.has_empty_folder and not self._is_dry:
            self._rclone.prune(self._path)
        self._offer(prefix, [reports[name] for name in due])
        if self._has_written:
            self._rclone.prune(self._path)
            prefix = self._list()
        for name, sent in self._sent.items():
            sizes = {file: entry["size"] for file, entry in sent.files.items()} | {layout.MANIFEST: len(sent.dumps())}
            if not all(prefix.unit(name).has(file, size) for file, size in sizes.items()):
                reports[name].refuse(
                    "it did not all arrive: push again, and if two hosts share a name, set AFTERLOG_HOST"
                )
        if not self._is_dry:
            for name in due:
                if reports[name].outcome != REFUSED:
                    self._memo.settle(name, marks[name], prefix.unit(name).signature())
            self._memo.save()
        return list(reports.values())

    def _list(self) -> Prefix:
        return Prefix((self._rclone.listing(self._path) or {}).items())

    def _own_sessions(self) -> list[str]:
        forgotten = tombstones.sessions(self._root)
        folders = (folder for folder in sessions.folders(self._root) if folder.name not in forgotten)
        return [folder.name for folder in folders if is_own(folder.path) and sessions.is_session(folder)]

    def _fetch_manifests(self, units: Iterable[Unit]) -> str:
        fetched = self._workspace.empty("manifests")
        self._rclone.fetch(self._path, [path for unit in units for path in unit.manifests()], fetched)
        return fetched

    def _delete(self, paths: Iterable[str]) -> None:
        # No push makes any other name, and one with a newline would read as two.
        self._rclone.delete(self._path, list(filter(names.is_plain, paths)))

    def _recover(self, prefix: Prefix) -> None:
        """Finishes what an interrupted push had committed, and drops the rest."""
        units = [unit for unit in prefix.units.values() if unit.staged]
        fetched, committed, self._has_written = self._fetch_manifests(units), {}, True
        for unit in units:
            try:
                theirs = unit.read(fetched)
            except Damaged:
                continue
            if theirs and unit.is_committed and all(unit.has(n, e["size"]) for n, e in theirs.files.items()):
                committed[unit.name] = theirs
        staged = [(unit.name, name) for unit in units for name in unit.staged]
        ready = {f"{unit}/{name}" for unit, name in staged if unit in committed and name in committed[unit].files}
        kept = ready | {f"{unit}/{layout.MANIFEST}" for unit in committed}
        self._delete(f"{INCOMING}/{unit}/{name}" for unit, name in staged if f"{unit}/{name}" not in kept)
        self._put_in_place(prefix, ready, committed)

    def _put_in_place(self, prefix: Prefix, paths: Iterable[str], holdings: dict[str, Holding]) -> None:
        incoming = f"{self._path}/{INCOMING}"
        self._rclone.move(incoming, list(paths), self._path)
        self._delete(
            f"{unit}/{name}"
            for unit, ours in holdings.items()
            for name in prefix.unit(unit).placed.keys() - ours.files.keys() - {layout.MANIFEST}
            # The names that a rescrub replaced, and rclone's own temporary files.
            if (ours.cleaned_at and any(MARKER in file for file in ours.files)) or name.endswith(".partial")
        )
        self._rclone.move(incoming, [f"{unit}/{layout.MANIFEST}" for unit in holdings], self._path)

    def _forget(self, prefix: Prefix) -> dict[str, Report]:
        """Tombstones go first, and hide a session whose removal is cut off."""
        shared = f"{self._root}/{ids.SHARED_FOLDER}"
        own = {name for name in tombstones.sessions(self._root) if is_own(f"{shared}/{tombstones.name(name)}")}
        new = own - prefix.tombstones
        prefix.tombstones |= own
        present = prefix.tombstones & prefix.units.keys()
        if (new or present) and not self._is_dry:
            self._has_written = True
            files, incoming = list(map(tombstones.name, new)), f"{self._path}/{INCOMING}/{ids.SHARED_FOLDER}"
            self._rclone.send(shared, files, incoming)
            self._rclone.move(incoming, files, f"{self._path}/{ids.SHARED_FOLDER}")
            self._delete(f"{unit}/{name}" for unit in present for name in prefix.units[unit].placed)
        return {name: Report(*self._owner, name, FORGOTTEN) for name in sorted(new | present)}

    def _offer(self, prefix: Prefix, reports: list[Report]) -> None:
        fetched = self._fetch_manifests(prefix.unit(report.session_id) for report in reports)
        batch = Outgoing(self._workspace.empty("outgoing"))
        for done, report in enumerate(reports):
            self._workspace.progress("Scanning", done, len(reports))
            unit = prefix.unit(report.session_id)
            try:
                folder = Folder(self._root, unit.name)
                if obstacle := prefix.obstacle(unit.name, folder.names()):
                    raise Refused(f"{self._path}/{obstacle} on the remote is in the way; move that away")
                if unit.name == ids.SHARED_FOLDER:
                    batch.shared(unit, *self._ledgers(unit, fetched), prefix.tombstones, self._redactors, report)
                else:
                    is_suspect = self._memo.was_altered_there(unit.name, unit.signature())
                    batch.session(folder, _present(unit, fetched), is_suspect, self._redactors, report)
            except (Refused, OSError) as error:
                report.refuse(error)
            if batch.size > _BATCH_BYTES or report is reports[-1]:
                self._send(prefix, batch)
                batch = Outgoing(self._workspace.empty("outgoing"))

    def _ledgers(self, unit: Unit, fetched: str) -> tuple[Holding, Ledgers]:
        """The manifest, and the lines, which are kept even if they do not match it."""
        try:
            theirs = unit.read(fetched) or Holding()
        except Damaged:
            theirs = Holding()
        self._rclone.fetch(
            self._path, [unit.path(name) for name in layout.SHARED_LEDGERS if unit.listed(name)], fetched
        )
        return theirs, Ledgers.fetched(unit, fetched, theirs.cleaned_at)

    def _send(self, prefix: Prefix, batch: Outgoing) -> None:
        if batch.holdings and not self._is_dry:
            self._has_written, incoming = True, f"{self._path}/{INCOMING}"
            self._rclone.send(batch.scratch, batch.paths, incoming)
            self._rclone.send(batch.scratch, [f"{unit}/{layout.MANIFEST}" for unit in batch.holdings], incoming)
            self._put_in_place(prefix, batch.paths, batch.holdings)
            self._sent |= batch.holdings


def _present(unit: Unit, fetched: str) -> Holding:
    """What the remote really has of a session: a file that was removed or cut there is sent again."""
    try:
        theirs = unit.read(fetched)
    except Damaged:
        theirs = None
    if theirs is None:
        return Holding({}, {name: {"size": listed.size} for name, listed in unit.placed.items() if _is_data(name)})
    return Holding(theirs.manifest, {name: e for name, e in theirs.files.items() if unit.has(name, e["size"])})


def _is_data(name: str) -> bool:
    return not (layout.is_bookkeeping(name) or name == layout.TRACE or name.endswith(".partial"))
