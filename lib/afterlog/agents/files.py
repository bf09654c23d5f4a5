"""Sources that are files, as those of most agents are."""

from __future__ import annotations

import errno
import os
import stat

from .. import notes
from ..base import atomic
from ..base.dirs import FINDER_FILE
from ..base.files import File, Readable, TooLarge, signature
from ..base.lines import BLOCK
from .sources import GLANCE, SideFile, Source, Sources, Status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from .sources import Strays


_PACKED = ".zst"
_LITTER = (".DS_Store", "._")
UNKNOWN = "not a form that afterlog knows"
OUT_OF_BOUNDS = "a symlink that leads out of the agent's transcripts, or in a circle"


class FileSource(Source):
    def status(self) -> Status | None:
        try:
            found = os.lstat(self.id)
        except OSError:
            return None
        return Status(signature(found), found.st_size, found.st_mtime)

    def open(self, limit: int, remedy: str = "") -> Readable:
        return File(self.id)

    def head(self) -> bytes:
        with File(self.id) as file:
            return file.read(0, BLOCK)

    def stated_size(self) -> int | None:
        return status.size if (status := self.status()) else None


class _PackedSource(FileSource):
    is_packed = True

    def open(self, limit: int, remedy: str = "") -> Readable:
        """Unpacks it.

        Finding that it is too large or cut short takes unpacking it, so a refusal holds until the file changes.
        """
        from ..base import zstd

        status, note = self.status(), notes.UNPACKING.get(self.id)
        if status and note.get("signature") == status.signature:
            if "fault" in note:
                raise zstd.Unsound(note["fault"])
            if limit <= note["exceeds"]:
                raise TooLarge(limit, remedy)
        try:
            return zstd.Unpacked(self.id, limit, remedy)
        except (TooLarge, zstd.Unsound) as error:
            if status and limit > GLANCE:
                found = {"exceeds": limit} if isinstance(error, TooLarge) else {"fault": str(error)}
                notes.UNPACKING.put(self.id, {"signature": status.signature, **found})
            raise

    def head(self) -> bytes:
        from ..base import zstd

        return zstd.head(self.id, BLOCK)

    def stated_size(self) -> int | None:
        from ..base import zstd

        return zstd.stated_size(self.id)


class FileSources(Sources):
    """Finds sessions that are kept as files. A subclass lists their paths."""

    def paths(self, strays: Strays) -> dict[str, list[str]]:
        """Finds each session's files. A folder's path ends in a slash."""
        raise NotImplementedError

    def paths_of(self, session: str, hint: str) -> list[str]:
        raise NotImplementedError

    def current(self, paths: list[str]) -> list[str]:
        """Leaves out those of one session's files that the agent keeps only in passing."""
        return paths

    def every(self, strays: Strays | None = None) -> dict[str, list[Source]]:
        found = self.paths({} if strays is None else strays)
        return {session: list(map(self.at, self.current(paths))) for session, paths in found.items()}

    def of(self, session: str, hint: str = "") -> list[Source]:
        return list(map(self.at, self.paths_of(session, hint)))

    def at(self, source_id: str) -> Source:
        return _PackedSource(source_id) if source_id.endswith(_PACKED) else FileSource(source_id)

    def remembered(self, source_id: str) -> list[Source]:
        if not source_id.startswith("/"):
            return []
        is_packed_now = not os.path.lexists(source_id) and os.path.lexists(source_id + _PACKED)
        return [self.at(source_id + _PACKED if is_packed_now else source_id)]

    def of_event(self, session: str, named: str) -> list[Source]:
        is_there = os.path.lexists(named)
        if is_there and (os.path.islink(named) or not os.path.isfile(named)):
            return [self.at(named)]  # to be refused, not worked round
        paths = self.paths_of(session, named)
        is_a_subagents = paths and self.session_of(named) not in (None, session)
        if is_there and not is_a_subagents:
            paths = [named, *paths]
        return list(map(self.at, self.current(paths)))

    def transcripts(self, found: Sequence[Source], named: str = "") -> list[Source]:
        """Puts the newest first, but an empty one last. Two names of one file count once."""
        ranked = {}
        for source in reversed(found):
            try:
                status = os.lstat(source.id)
            except OSError:
                continue
            rank = status.st_size > 0, status.st_mtime_ns, source.id == named, source.id
            ranked[status.st_dev, status.st_ino] = rank, source
        return [source for _, source in sorted(ranked.values(), key=lambda entry: entry[0], reverse=True)]


def listing(folder: str, strays: Strays) -> list[os.DirEntry[str]]:
    """Lists a folder of an agent's, but for what the system or a killed restore left. One that cannot be is a stray."""
    try:
        found = list(os.scandir(folder))
    except OSError as error:
        if os.path.lexists(folder):
            reasons = {errno.ENOTDIR: UNKNOWN, errno.ENOENT: "a symlink that leads nowhere"}
            strays[folder] = reasons.get(error.errno or 0, f"cannot be listed: {error.strerror}")
        return []
    return [entry for entry in found if not (entry.name.startswith(_LITTER) or atomic.is_temporary(entry.name))]


def files_below(top: str, bounds: str, prefix: str = "") -> Iterator[SideFile]:
    """Walks a session's folder. No link may lead out of bounds. prefix goes before each relative name."""
    if not os.path.isdir(top):
        return
    bounds = os.path.realpath(bounds) + "/"
    pending: list[tuple[str, str, tuple[str, ...]]] = [("", top, ())]
    while pending:
        relative, path, visited = pending.pop()
        mode, fault = _mode(path), ""
        if stat.S_ISLNK(mode):
            mode = _mode(path := os.path.realpath(path))
            if not path.startswith(bounds) or path in visited or (top + "/").startswith(path + "/"):
                fault = OUT_OF_BOUNDS
        if not fault and stat.S_ISDIR(mode) and (names := _names(path)) is not None:
            parent, visited = relative and relative + "/", (*visited, os.path.realpath(path))
            pending += [(parent + name, f"{path}/{name}", visited) for name in reversed(names)]
            continue
        if not fault and mode and not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            fault = "not a regular file"
        yield SideFile(prefix + (relative or "."), FileSource(path), fault)


def _mode(path: str) -> int:
    try:
        return os.lstat(path).st_mode
    except OSError:
        return 0


def _names(folder: str) -> list[str] | None:
    try:
        names = set(os.listdir(folder)) - {FINDER_FILE}
        return sorted(name for name in names if not atomic.is_temporary(name))  # a killed restore's
    except OSError:
        return None  # opening it as a file gives the reason
