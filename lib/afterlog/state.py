"""The user's private state: the digest key, locks, and small notes. Capture goes on if it cannot be written."""

from __future__ import annotations

import fcntl
import os
from hashlib import blake2b

from . import config
from .base import jsonio
from .base.errors import Refused
from .base.files import read_whole
from .base.jsonio import Json
from .base.lines import write_all

_key = b""


def make_dirs(folder: str) -> None:
    """Like os.makedirs, but private all the way down."""
    if not os.path.isdir(folder):
        make_dirs(os.path.dirname(folder))
        try:
            os.mkdir(folder, 0o700)
        except FileExistsError:
            pass


def open_lock(path: str) -> int:
    make_dirs(os.path.dirname(path))
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)


def replace(path: str, content: bytes, durable: bool = False, only_if_absent: bool = False) -> None:
    """Writes a whole file. One temporary name for the folder, under a lock, so that kills leave no pile."""
    folder = os.path.dirname(path)
    lock = open_lock(os.path.join(folder, ".lock"))
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if only_if_absent and os.path.exists(path) and os.path.getsize(path) == len(content):
            return
        temporary = os.path.join(folder, ".new")
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600)
        try:
            write_all(descriptor, content)
            if durable:
                os.fsync(descriptor)
        finally:
            os.close(descriptor)
        os.rename(temporary, path)
    finally:
        os.close(lock)


def key() -> bytes:
    """Keys every digest of unredacted bytes. Without a state folder it lasts one process: slower, but as safe."""
    global _key
    if not _key:
        path = os.path.join(config.state_dir(), "key")
        _key = _read(path)
        if len(_key) != 32:
            _key = os.urandom(32)
            try:
                replace(path, _key, durable=True, only_if_absent=True)
                _key = _read(path) or _key
            except OSError:
                pass
    return _key


def digest(text: str) -> str:
    """A keyed name for something that may not be written down."""
    return blake2b(text.encode(errors="surrogatepass"), key=key(), digest_size=8).hexdigest()


def _read(path: str) -> bytes:
    try:
        return read_whole(path, 256 << 20)
    except Refused:
        return b""


class Notes:
    """A folder of JSON objects. Their names are hashed, so any text can be one."""

    def __init__(self, kind: str) -> None:
        self._folder = os.path.join(config.state_dir(), kind)

    def _path(self, name: str) -> str:
        hashed = blake2b(name.encode(errors="surrogatepass"), digest_size=12).hexdigest()
        return os.path.join(self._folder, hashed + ".json")

    def get(self, name: str) -> Json:
        content = _read(self._path(name))
        return (jsonio.record(content) or {}) if content else {}

    def _paths(self) -> list[str]:
        names = sorted(os.listdir(self._folder)) if os.path.isdir(self._folder) else []
        return [os.path.join(self._folder, name) for name in names if name.endswith(".json")]

    def all(self) -> list[Json]:
        return [note for path in self._paths() if (note := jsonio.record(_read(path)))]

    def clear(self) -> None:
        for path in self._paths():
            os.unlink(path)

    def put(self, name: str, note: Json, durable: bool = False) -> None:
        try:
            replace(self._path(name), jsonio.dumps(note) + b"\n", durable)
        except OSError:
            pass

    def drop(self, name: str) -> None:
        try:
            os.unlink(self._path(name))
        except OSError:
            pass
