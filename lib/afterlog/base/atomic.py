"""Writes a whole file so that a reader sees all of it or none. The archive's own files go by its transactions."""

from __future__ import annotations

import os
import stat
import sys

from . import dirs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


_TEMPORARY = (".afterlog-", ".tmp")
_BARRIER_SYNC, _FULL_SYNC = 85, 51  # F_BARRIERFSYNC and F_FULLFSYNC in macOS's <sys/fcntl.h>


def sync(descriptor: int) -> None:
    """Has what was written reach the disk before anything that is written later."""
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there fsync leaves the drive free to reorder
        import fcntl

        for request in (_BARRIER_SYNC, _FULL_SYNC):  # the second waits for the drive's cache to empty
            try:
                fcntl.fcntl(descriptor, request)
                return
            except OSError:
                continue  # a network's file system may have neither


def is_temporary(name: str) -> bool:
    """Knows what a write leaves behind if it is killed."""
    return name.startswith(_TEMPORARY[0]) and name.endswith(_TEMPORARY[1])


def fill(descriptor: int, content: Iterable[bytes], durable: bool = True) -> None:
    """Writes content to an open file, and closes it."""
    with open(descriptor, "wb", 1 << 16) as file:  # the content may come line by line
        file.writelines(content)
        file.flush()
        if durable:
            sync(descriptor)


def write(
    path: str,
    content: Iterable[bytes],
    *,
    replace: bool = True,
    durable: bool = True,
    inherit: bool = False,
    temporary: str = "",
) -> None:
    """Writes a private temporary file beside path, and moves it there.

    With inherit, a file that it replaces hands on its mode and owner.
    Without replace, a file that is there raises FileExistsError.
    temporary is a name that the caller has to itself. Used again and again, it lets kills leave no pile.
    """
    folder = os.path.dirname(path)
    dirs.make(folder)
    temporary = os.path.join(folder, temporary or str(os.getpid()).join(_TEMPORARY))
    try:
        fill(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600), content, durable)
        if inherit:
            _inherit(path, temporary)
        if replace:
            os.rename(temporary, path)
        else:
            os.link(temporary, path)
    finally:
        if os.path.lexists(temporary):
            os.unlink(temporary)


def _inherit(old_path: str, new_path: str) -> None:
    try:
        old = os.stat(old_path)
    except FileNotFoundError:
        return
    os.chmod(new_path, stat.S_IMODE(old.st_mode))
    if os.geteuid() == 0:
        os.chown(new_path, old.st_uid, old.st_gid)
