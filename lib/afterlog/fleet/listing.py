"""One owner's part of a remote, HOST/USER, as a listing shows it.

A push sends files to .incoming/ and then their manifest, which commits them. Only then are they moved into place. So
a session is whole at any moment: as it was, or as the manifest in .incoming/ says.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..archive import layout
from ..archive.inventory import Inventory
from ..base import ids, jsonio
from ..base.files import read_whole
from . import pushed
from .rclone import RemoteFile

INCOMING = ".incoming"


@dataclass
class RemoteFolder:
    """A session's folder on the remote, or the shared one."""

    name: str
    placed: dict[str, RemoteFile] = field(default_factory=dict)
    staged: dict[str, RemoteFile] = field(default_factory=dict)
    is_committed: bool = False  # known once the manifests are read

    def signature(self) -> str:
        """Gives what changes whenever a file here does. The state folder holds digests of this very text."""
        return f"([{_spelled(self.placed)}], [{_spelled(self.staged)}])"

    def manifests(self) -> list[str]:
        """Gives the paths to fetch before `read`."""
        places = ((self.placed, self.name), (self.staged, f"{INCOMING}/{self.name}"))
        found = ((files.get(layout.MANIFEST), path) for files, path in places)
        return [f"{path}/{layout.MANIFEST}" for listed, path in found if listed and listed.size <= pushed.MAX_BYTES]

    def read(self, fetched: str) -> Inventory | None:
        """Reads its manifest, if it has one."""
        staged = f"{fetched}/{INCOMING}/{self.name}/{layout.MANIFEST}"
        # One that is not JSON was cut off on its way.
        self.is_committed = os.path.isfile(staged) and bool(jsonio.record(read_whole(staged, pushed.MAX_BYTES)))
        if not (listed := self.listed(layout.MANIFEST)):
            return None
        if listed.size > pushed.MAX_BYTES:
            raise pushed.DamagedManifest(f"is over the limit of {pushed.MAX_BYTES} bytes")
        return pushed.parse(read_whole(f"{fetched}/{self.path(layout.MANIFEST)}", pushed.MAX_BYTES), self.name)

    def path(self, name: str) -> str:
        is_staged = self.is_committed and name in self.staged
        return f"{INCOMING}/{self.name}/{name}" if is_staged else f"{self.name}/{name}"

    def listed(self, name: str) -> RemoteFile | None:
        return self.staged[name] if self.is_committed and name in self.staged else self.placed.get(name)

    def has(self, name: str, size: int) -> bool:
        """Says whether a file is there, as far as the listing shows."""
        listed = self.listed(name)
        return listed is not None and listed.size == size


class Listing:
    """All that one owner has on the remote."""

    def __init__(self, listing: Iterable[tuple[str, RemoteFile]] = ()) -> None:
        self.folders: dict[str, RemoteFolder] = {}
        self.tombstones: set[str] = set()
        self.loose: set[str] = set()  # files beside the sessions' folders
        self.has_empty_folder = False
        for path, listed in listing:
            self.add(path, listed)

    def add(self, path: str, listed: RemoteFile) -> None:
        """Files one path. What belongs to no session is left alone."""
        if path.endswith("/") or not path:
            self.has_empty_folder = True
            return
        name, _, rest = path.removeprefix(f"{INCOMING}/").partition("/")
        if "/" not in path:
            self.loose.add(path)
        if rest and (ids.is_valid(name) or name == ids.SHARED_FOLDER):
            remote = self.folders.setdefault(name, RemoteFolder(name))
            (remote.staged if path.startswith(f"{INCOMING}/") else remote.placed)[rest] = listed
        if ids.is_valid(session := path.removeprefix(f"{ids.SHARED_FOLDER}/{layout.TOMBSTONES}")):
            self.tombstones |= {session} - {path}

    def obstacle(self, name: str, files: list[str]) -> str | None:
        """Finds a file where one of these needs a folder, or the reverse."""
        there, ours = set(self.folder(name).placed), {*files, layout.MANIFEST}
        clashes = sorted(there & _folders(ours) | ours & _folders(there))
        return name if name in self.loose else f"{name}/{clashes[0]}" if clashes else None

    def folder(self, name: str) -> RemoteFolder:
        return self.folders.get(name) or RemoteFolder(name)


def _spelled(files: dict[str, RemoteFile]) -> str:
    return ", ".join(f"({name!r}, Listed(size={size}, time={time!r}))" for name, (size, time) in sorted(files.items()))


def _folders(paths: set[str]) -> set[str]:
    return {path[:end] for path in paths for end, character in enumerate(path) if character == "/"}
