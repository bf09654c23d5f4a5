"""Who may read what is written: only its owner, unless the root is shared with a group."""

from __future__ import annotations

import os
import stat

from .. import config
from ..base import dirs


class Permissions:
    """The modes and the group that new files below one root get."""

    def __init__(self, root: str) -> None:
        """Creates the root."""
        umask = config.UMASK.get()
        self._directory_mode = 0o700 | 0o777 & ~(0o077 if umask is None else umask)
        self._group = -1
        if not os.path.isdir(root):
            dirs.make(os.path.dirname(root))
            self.make_directory(root)
        status = os.stat(root)
        if umask is None and status.st_mode & stat.S_IWGRP:
            self._directory_mode = 0o700 | status.st_mode & 0o775
        if self._directory_mode & 0o070:
            self._group = status.st_gid
            self._directory_mode |= status.st_mode & stat.S_ISGID

    def _grant(self, descriptor: int, mode: int) -> None:
        if self._group >= 0 and os.fstat(descriptor).st_gid != self._group:
            try:
                os.fchown(descriptor, -1, self._group)
            except PermissionError:
                mode &= ~0o070  # not a member: the access meant for the root's group must not go to another
        os.fchmod(descriptor, mode)

    def grant_file(self, descriptor: int) -> None:
        self._grant(descriptor, self._directory_mode & 0o666)

    def make_directory(self, path: str) -> bool:
        """Makes a folder, and says whether it is new."""
        try:
            os.mkdir(path, self._directory_mode)
        except FileExistsError:
            return False
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            self._grant(descriptor, self._directory_mode)
        finally:
            os.close(descriptor)
        return True

    def umask(self) -> int:
        """Gives the umask with which a shared file is born shared, so that no other user meets it before it is."""
        return 0o777 & ~self._directory_mode

    def open(self, path: str, flags: int) -> int:
        """Opens a file, never through a symlink, and creates it if need be."""
        flags |= os.O_NOFOLLOW | os.O_NONBLOCK
        try:
            descriptor = os.open(path, flags | os.O_CREAT | os.O_EXCL, self._directory_mode & 0o666)
        except FileExistsError:
            return os.open(path, flags)
        try:
            self.grant_file(descriptor)
        except OSError:
            os.close(descriptor)
            raise
        return descriptor
