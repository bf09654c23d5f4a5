"""Changes to one folder, all or none, under its lock.

Whole files are staged. Then the intent is noted, the appends are made and synced, and the staged files are renamed
into place: data, cursors, manifest. The first rename commits. The next writer undoes an intent that did not get that
far, and finishes one that did.
"""

from __future__ import annotations

import os
import stat

from ..base import atomic, dirs, jsonio
from ..base.errors import Refused
from ..base.files import File
from ..base.locks import Lock
from . import layout
from .folder import INTENT, Folder
from .spool import Spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..base.files import Readable
    from .permissions import Permissions
    from .schema import Intent

PATIENCE_SECONDS = 30  # of a writer that has other sessions to see to, and unlike an event can come again
_ABSENT = -1


class Busy(Refused):
    def __init__(self) -> None:
        super().__init__("another process holds its folder, and may be stopped; try again when it has ended")


class Transaction:
    """Gathers changes to a folder, and commits all or none of them."""

    def __init__(self, folder: Folder, permissions: Permissions, patience: float | None = None) -> None:
        """patience: the seconds after which to give up on a folder that another writer holds."""
        self.folder, self._permissions, self._patience = folder, permissions, patience
        self._moves: list[tuple[str, str]] = []  # a name, and its staged name
        self._appends: list[tuple[str, Readable]] = []
        self._removals: list[str] = []
        self._staged = 0

    def __enter__(self) -> Transaction:
        self._umask = os.umask(self._permissions.umask())
        try:
            self._lock = self._take_lock()
        except BaseException:
            os.umask(self._umask)
            raise
        try:
            self._recover()
        except BaseException:
            self._release()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._recover()
            if os.listdir(self.folder.path) == [layout.LOCK]:  # nothing was ever committed here
                os.unlink(self.folder.join(layout.LOCK))
                os.rmdir(self.folder.path)
        except OSError:
            pass  # the next writer tries again, and readers see through it until then
        finally:
            self._release()

    def _release(self) -> None:
        self._lock.close()
        os.umask(self._umask)

    def _take_lock(self) -> Lock:
        path = self.folder.join(layout.LOCK)
        while True:
            if self._permissions.make_directory(self.folder.path):
                _sync(self.folder.root)
            self.folder.require_own()
            try:
                lock = Lock(self._permissions.open(path, os.O_RDWR))
            except FileNotFoundError:
                continue
            if self._patience is None:
                lock.take()
            elif not lock.take_within(self._patience):
                lock.close()
                raise Busy
            if os.fstat(lock.descriptor).st_nlink:  # else its holder removed the folder, which was empty
                return lock
            lock.close()

    def _recover(self) -> None:
        folder = self.folder
        folder.refresh()
        staging = folder.join(layout.STAGING)
        if not os.path.lexists(staging):
            return
        if os.path.islink(staging):
            os.unlink(staging)
        else:
            folder.manifest()  # a newer format's intent may mean something else
            if folder.intent:
                if folder.is_committed:
                    self._finish(folder.intent)
                else:
                    self._undo(folder.intent)
                os.unlink(folder.join(INTENT))
            for name in os.listdir(staging):
                os.unlink(f"{staging}/{name}")
            os.rmdir(staging)
        folder.refresh()

    def _undo(self, intent: Intent) -> None:
        for name, (before, after) in intent["appends"].items():
            try:
                descriptor = os.open(self._checked(name), os.O_WRONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            except FileNotFoundError:
                continue
            try:
                if before <= os.fstat(descriptor).st_size <= after:  # more than that is someone else's
                    if before == _ABSENT:
                        os.unlink(self.folder.join(name))
                    else:
                        os.ftruncate(descriptor, before)
                    atomic.sync(descriptor)
            finally:
                os.close(descriptor)

    def _finish(self, intent: Intent) -> None:
        join = self.folder.join
        for staged, name in intent["moves"]:
            if os.path.lexists(self._checked(staged)):
                os.rename(join(staged), self._checked(name))
        for name in intent["removals"]:
            if os.path.lexists(self._checked(name)):
                os.unlink(join(name))
        for parent in {os.path.dirname(join(name)) for _, name in intent["moves"]}:
            _sync(parent)

    def _checked(self, name: str) -> str:
        if not layout.is_safe(name):  # in the shared folder, an intent may be another user's
            raise Refused(f"{INTENT} names a file outside its folder")
        return self.folder.join(name)

    def _make_way(self, name: str) -> None:
        """Finds now what would fail a rename, when it can still fail one file alone."""
        path = self.folder.path
        for part in name.split("/")[:-1]:
            path = f"{path}/{part}"
            if os.path.islink(path):
                os.unlink(path)  # another hook's link to the source: it holds nothing
            if not self._permissions.make_directory(path) and not os.path.isdir(path):
                raise Refused("a file in the archive has the name of its folder")
        try:
            if stat.S_ISDIR(os.lstat(self.folder.join(name)).st_mode):
                raise Refused("a folder in the archive has its name")
        except FileNotFoundError:
            pass

    def _new_staged(self) -> str:
        self._permissions.make_directory(self.folder.join(layout.STAGING))
        self._staged += 1
        return f"{layout.STAGING}/{self._staged}"

    def _write(self, name: str, content: Iterable[bytes], flags: int = 0) -> None:
        atomic.fill(self._permissions.open(self.folder.join(name), os.O_WRONLY | flags), content)

    def put(self, name: str, content: Iterable[bytes] | Spool) -> None:
        self._make_way(name)
        staged = self._new_staged()
        if not isinstance(content, Spool):
            self._write(staged, content)
        elif not content.link_as(self.folder.join(staged)):
            self._write(staged, content.chunks())
        self._moves.append((name, staged))

    def keep(self, name: str, as_name: str) -> None:
        """Gives a file a second name, so that it is never without one while it is replaced."""
        self._make_way(as_name)
        staged = self._new_staged()
        try:
            os.link(self.folder.join(name), self.folder.join(staged))
            self._moves.append((as_name, staged))
        except OSError:  # not every file system has hard links
            with File(self.folder.join(name)) as file:
                self.put(as_name, file.chunks())

    def append(self, name: str, content: Readable) -> None:
        self._make_way(name)
        if os.path.islink(self.folder.join(name)):
            os.unlink(self.folder.join(name))
        self._appends.append((name, content))

    def remove(self, name: str) -> None:
        self._removals.append(name)

    def remove_empty_folders(self) -> None:
        """Removes empty folders and Finder's lists of names at once: a rescrub may have masked those names."""
        for parent, _, files in os.walk(self.folder.path, topdown=False):
            if dirs.FINDER_FILE in files:
                os.unlink(f"{parent}/{dirs.FINDER_FILE}")
            if not os.listdir(parent):
                os.rmdir(parent)

    def savepoint(self) -> tuple[int, int, int]:
        return len(self._moves), len(self._appends), len(self._removals)

    def restore(self, savepoint: tuple[int, int, int]) -> None:
        moves, appends, removals = savepoint
        del self._moves[moves:], self._appends[appends:], self._removals[removals:]

    def commit(self) -> None:
        """Makes the changes. Appends need at least one put to commit them, such as a cursor or the books."""
        if not self._moves:
            return
        staged = dict(self._moves)  # of two puts of one name, the later counts
        additions: dict[str, list[Readable]] = {}
        for name, part in self._appends:
            additions.setdefault(name, []).append(part)
        order = sorted(staged, key=lambda name: (name == layout.MANIFEST, layout.is_bookkeeping(name)))
        appends = {}
        for name, parts in additions.items():
            before = self.folder.size(name)
            appends[name] = [_ABSENT if before is None else before, (before or 0) + sum(part.size for part in parts)]
        moves = [[staged[name], name] for name in order]
        intent: Intent = {"appends": appends, "moves": moves, "removals": self._removals}
        self._write(INTENT, [jsonio.dumps(intent)])
        _sync(self.folder.join(layout.STAGING))
        for name, parts in additions.items():
            self._write(name, (chunk for part in parts for chunk in part.chunks()), os.O_APPEND)
        os.rename(self.folder.join(moves[0][0]), self.folder.join(moves[0][1]))
        self.restore((0, 0, 0))
        self._recover()


def _sync(directory: str) -> None:
    descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    try:
        atomic.sync(descriptor)
    finally:
        os.close(descriptor)
