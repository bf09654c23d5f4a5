"""One folder of the archive as of its last commit. Takes no lock, and sees through a write that was cut off."""

from __future__ import annotations

import os
import stat

from ..base import dirs, ids, jsonio
from ..base.errors import Refused
from ..base.files import File, Missing, read_whole, signature
from ..base.jsonio import Json
from ..base.lines import each_line, stored_blocks
from . import layout
from .cursor import Cursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .schema import BooksRecord, Intent, Manifest


INTENT = f"{layout.STAGING}/intent"
_MAX_RECORD = 256 << 20
_SECTIONS = ("sizes", "snapshots", "sources", "prefixes", "unmerged")
_KINDS: Json = {"agent": str, "files": dict, "left_out": dict, "missing_context": list}
_KINDS |= dict.fromkeys(("cwd", "root_commit", "title", "started_at"), str | None)


class Folder:
    def __init__(self, root: str, name: str) -> None:
        self.root, self.name, self.path = root, name, os.path.join(root, name)
        self.refresh()

    def refresh(self) -> None:
        """Catches up with what writers have committed."""
        self._books: BooksRecord | None = None
        self._books_signature = ""
        self.catch_up()

    def catch_up(self) -> None:
        """Refreshes for a reader, who does it for every file: books that look unchanged are not read again."""
        self._read_intent()
        if self._books is not None and self._books_signature != self.signature(layout.BOOKS):
            self._books = None

    def _read_intent(self) -> None:
        self._staged: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        intent: Any = os.access(self.join(INTENT), os.F_OK) and self._record(INTENT)
        # One of another shape is a newer format's, which the manifest then refuses.
        self.intent: Intent | None = intent if intent and _is_intent(intent) else None
        self.is_committed = False
        if not self.intent:
            return
        # A transaction is committed by the first of its renames.
        self.is_committed = not os.path.lexists(self.join(self.intent["moves"][0][0]))
        if self.is_committed:
            self._staged = {name: staged for staged, name in self.intent["moves"]}
        else:
            self._sizes = {name: before for name, (before, _) in self.intent["appends"].items()}

    def join(self, name: str) -> str:
        return f"{self.path}/{name}"

    def exists(self) -> bool:
        return os.path.isdir(self.path)

    @property
    def owner(self) -> str:
        """Gives HOST/USER for a copy that a pull brought, else nothing."""
        *_, fleet, host, user = ["", "", *self.root.split("/")]
        return f"{host}/{user}" if fleet == layout.FLEET else ""

    @property
    def remedy(self) -> str:
        """Gives the command that mends it."""
        if self.owner:
            return "afterlog pull"
        return "afterlog sweep" + ("" if self.name == ids.SHARED_FOLDER else f" {self.name}")

    def require_own(self) -> None:
        """Refuses a folder that this user may not write to. Any user of a shared root may pull."""
        try:
            status = os.lstat(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return
        if not stat.S_ISDIR(status.st_mode):
            raise Refused("its folder in the archive is a symlink or a file; move that away")
        if status.st_uid != os.geteuid() and self.name != ids.SHARED_FOLDER and not self.owner:
            raise Refused("its folder in the archive belongs to another user")

    def locate(self, name: str) -> str:
        staged = self._staged.get(name)
        return self.join(staged if staged and os.path.lexists(self.join(staged)) else name)

    def size(self, name: str) -> int | None:
        """Gives a file's committed size, or None unless it is a regular file that is reached through no link."""
        parent = name
        while parent := parent.rpartition("/")[0]:
            if os.path.islink(self.join(parent)):
                return None
        try:
            status = os.lstat(self.locate(name))
        except OSError:
            return None
        size = self._sizes.get(name, status.st_size)
        return min(size, status.st_size) if stat.S_ISREG(status.st_mode) and size >= 0 else None

    def _read(self, name: str) -> bytes:
        path = self.join(name)
        for place in (self.locate(name), path) if name in self._staged else (path,):  # a writer may rename it just now
            try:
                return read_whole(place, _MAX_RECORD)
            except Refused:
                continue
        return b""

    def _record(self, name: str) -> Json:
        content = self._read(name)
        return (jsonio.record(content) or {}) if content else {}

    def manifest(self) -> Manifest | None:
        """Reads the manifest. Gives None if there is none, or none that can be read."""
        return as_manifest(self._record(layout.MANIFEST))

    def has_foreign_manifest(self) -> bool:
        record = self._record(layout.MANIFEST)
        return bool(record) and "format" not in record

    def books(self) -> BooksRecord:
        if self._books is None:
            self._books_signature = self.signature(layout.BOOKS)
            self._books = _as_books(self._record(layout.BOOKS))
        return self._books

    def signature(self, name: str) -> str:
        """Gives what changes whenever a file does, and nothing for one that is missing."""
        try:
            return signature(os.lstat(self.locate(name)))
        except OSError:
            return ""

    def has(self, name: str) -> bool:
        return self.size(name) is not None

    def versions(self, name: str = layout.TRANSCRIPT) -> list[str]:
        return layout.versions(name, self.has)

    def cursor(self, name: str) -> Cursor | None:
        """Reads a copy's cursor, if it has one that fits it."""
        cursor = Cursor.parse(self._read(layout.cursor_name(name)))
        return cursor if cursor and cursor.size == self.size(name) else None

    def is_known_prefix(self, name: str, signature: str) -> bool:
        """Says whether this very source has been found to be a mere prefix of the copy, which gets no cursor."""
        return bool(signature) and self.books()["prefixes"].get(name) == [signature, self.size(name)]

    def is_foreign(self, name: str) -> bool:
        """Says whether a file is not as we left it, and so may not have passed through redact."""
        size = self.size(name)
        return size is not None and self.books()["sizes"].get(name) != size and not self.cursor(name)

    def damage(self, manifest: Manifest | None, size: int | None) -> str | None:
        """Says what is wrong with the transcript's copy, as far as its size shows."""
        entry = manifest["files"].get(layout.TRANSCRIPT) if manifest else None
        listed = entry["size"] if entry else None
        if not isinstance(listed, int) or (size is not None and size >= listed):
            return None
        if size is None:
            return "its transcript is missing"
        return f"its transcript was cut from {listed} bytes to {size}" if self.is_foreign(layout.TRANSCRIPT) else None

    def names(self) -> list[str]:
        """Lists every regular file but our bookkeeping."""
        found, pending = set(self._staged), [""]
        while pending:
            prefix = pending.pop()
            try:
                entries = list(os.scandir(self.join(prefix)))
            except FileNotFoundError:
                continue
            for entry in entries:
                if entry.is_dir(follow_symlinks=False) and prefix + entry.name != layout.STAGING:
                    pending.append(f"{prefix}{entry.name}/")
                elif entry.name == dirs.FINDER_FILE and prefix + entry.name not in self._sizes:
                    continue
                elif entry.is_file(follow_symlinks=False):
                    found.add(prefix + entry.name)
        return sorted(name for name in found if not layout.is_bookkeeping(name) and self._sizes.get(name, 0) >= 0)

    def open(self, name: str) -> File:
        """Opens a file, with its size set to what is committed."""
        for _ in range(100):
            self.catch_up()
            if self.size(name) is None:
                raise Missing(f"{name}: no such file")
            try:
                file = File(self.locate(name))
            except Missing:
                continue
            # An append notes its intent first. If none shows now and the file is as it was, none was under way.
            self.catch_up()
            size = self.size(name)
            if size is not None and (name in self._sizes or size == file.size) and file.is_at(self.locate(name)):
                file.size = size
                return file
            file.close()
        raise Refused(f"{name}: keeps changing; try again")

    def content(self, name: str) -> Iterator[bytes]:
        with self.open(name) as file:
            yield from file.chunks(0, file.size)

    def lines(self, name: str) -> Iterator[bytes]:
        """Reads a file by lines. A missing one has none."""
        return each_line(self.content(name) if self.size(name) else ())

    def blocks(self, name: str) -> Iterator[bytes]:
        """Reads a file of records by blocks of whole lines. A document is one line."""
        content = self.content(name) if self.size(name) else ()
        if layout.is_document(name):
            content = (chunk.replace(b"\n", b" ") for chunk in content)
        return stored_blocks(content)


def require_known_format(manifest: Json) -> None:
    version = manifest.get("format")
    if isinstance(version, int | float) and version > layout.FORMAT:
        raise Refused(f"is in archive format {version}, newer than this afterlog's {layout.FORMAT}; upgrade afterlog")


def as_manifest(record: Any) -> Manifest | None:
    """Checks the members on which readers rely. Refuses a newer format."""
    require_known_format(record)
    if record.get("format") != layout.FORMAT:
        return None
    for field, kind in _KINDS.items():
        if not isinstance(record.get(field, 0), kind):
            return None
    for entry in record["files"].values():
        if not (isinstance(entry, dict) and "size" in entry and "sha256" in entry):
            return None
    manifest: Manifest = record
    return manifest


def _is_intent(record: Json) -> bool:
    kinds = {"appends": dict, "moves": list, "removals": list}
    return all(isinstance(record.get(field), kind) for field, kind in kinds.items()) and bool(record["moves"])


def _as_books(record: Json) -> BooksRecord:
    empty: Any = {name: {} for name in _SECTIONS}
    books: BooksRecord = empty | {name: section for name, section in record.items() if isinstance(section, dict)}
    return books
