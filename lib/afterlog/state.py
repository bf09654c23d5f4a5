"""The user's private state folder: the digest key, locks and small files. Capture goes on if it cannot be written."""

from __future__ import annotations

import os

from .base import atomic, dirs
from .base.errors import Refused
from .base.files import read_whole
from .base.keyed import fingerprint
from .base.locks import Lock

_KEY_BYTES = 32
_key = b""


def path(name: str) -> str:
    return os.path.join(dirs.state(), name)


def folder_lock(file: str) -> Lock:
    """Opens the lock that the writers of this file, and of those beside it, share."""
    return Lock.at(os.path.join(os.path.dirname(file), ".lock"))


def replace(file: str, content: bytes, durable: bool = False) -> None:
    """Writes a whole file in one of our private folders."""
    with folder_lock(file) as lock:
        lock.take_soon()
        replace_locked(file, content, durable)


def replace_locked(file: str, content: bytes, durable: bool) -> None:
    """Writes a whole file for a caller that holds the folder's lock."""
    atomic.write(file, [content], durable=durable, temporary=".new")


def read(file: str) -> bytes:
    """Reads a whole file. One that is missing or unreadable is empty."""
    try:
        return read_whole(file, 256 << 20)
    except Refused:
        return b""


def key() -> bytes:
    """Gives the key for every digest of unredacted bytes. Without a state folder it lasts one process."""
    global _key
    if not _key:
        _key = read(path("key"))
    if len(_key) != _KEY_BYTES:
        _key = _new_key(path("key"))
    return _key


def _new_key(file: str) -> bytes:
    fresh = os.urandom(_KEY_BYTES)
    try:
        with folder_lock(file) as lock:
            lock.take()
            if len(made_meanwhile := read(file)) == _KEY_BYTES:
                return made_meanwhile
            replace_locked(file, fresh, durable=True)
    except OSError:
        pass  # slower, as no cursor can be checked by its digests, but as safe
    return fresh


def digest(text: str) -> str:
    """Gives a keyed name for something that may not be written down."""
    return fingerprint(text.encode(errors="surrogatepass"), key())


def key_id() -> str:
    """Names the key, so that digests that were made with another can be told from those that can be checked."""
    return digest("")[:4]
