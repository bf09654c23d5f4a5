"""A change to a file that is the user's: shown first, backed up, and not made if something else manages the file."""

from __future__ import annotations

import codecs
import difflib
import itertools
import os
import re
import time
from collections.abc import Iterator

from ..base import atomic, dirs
from ..base.errors import Refused
from ..base.files import Missing, read_whole

_MAX_BYTES = 16 << 20
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Change:
    """One file's text as it is and as it will be. None is for a file that is not there."""

    def __init__(self, path: str, keeps_backup: bool = True) -> None:
        self.path, self.name, self._keeps_backup = path, dirs.contract(path), keeps_backup
        self._content = self._read()
        content = self._content or b""
        self._mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
        self._codec = (_MARKS.get(self._mark, "utf-8"), "surrogateescape")
        try:
            self.before = None if self._content is None else content[len(self._mark) :].decode(*self._codec)
        except UnicodeError:
            raise Refused(f"{self.name}: is not text") from None
        self.after = self.before
        self.backup: str | None = None
        self.summary = ""  # shown in the place of the diff, unless that is asked for

    def _read(self) -> bytes | None:
        try:
            return read_whole(self.path, _MAX_BYTES, follow=True)
        except Missing:
            return None
        except Refused as error:
            raise Refused(f"{self.name}: {error}") from None

    def __bool__(self) -> bool:
        return self.before != self.after

    def diff(self) -> Iterator[str]:
        old, new = (re.split("\r?\n", text.rstrip("\r\n")) if text else [] for text in (self.before, self.after))
        old_name, new_name = ("/dev/null" if text is None else self.name for text in (self.before, self.after))
        return difflib.unified_diff(old, new, old_name, new_name, n=2, lineterm="")

    def obstacle(self) -> str | None:
        """Says why the file must be left to its manager. Modes count even for root, whom they would not stop."""
        target = os.path.realpath(self.path)
        if self.before is None and os.path.islink(self.path):
            return "is a link that leads nowhere"
        folder = os.path.dirname(target)
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        for path in (folder,) if self.before is None else (target, folder):
            if not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
                return "is read-only" if path == target else "is in a read-only folder"
        return None

    def apply(self) -> None:
        """Makes the change. It writes through a link, so that a dotfile manager's link stays one."""
        if self._read() != self._content:
            raise Refused(f"{self.name} changed while you were being asked, and was left alone; run this again")
        target = os.path.realpath(self.path)
        if self._content is not None and self._keeps_backup:
            self.backup = self._back_up(self._content)
        if self.after is None:
            os.unlink(self.path)
        else:
            _replace(target, self._mark + self.after.encode(*self._codec))

    def _back_up(self, content: bytes) -> str:
        stem = f"{self.path}.afterlog-{time.strftime('%Y%m%d-%H%M%S')}"
        names = (f"{stem}{f'-{number}' if number else ''}.bak" for number in itertools.count())
        path = next(name for name in names if not os.path.lexists(name))
        _replace(path, content)
        return path


def _replace(path: str, content: bytes) -> None:
    if os.path.exists(path) and os.stat(path).st_nlink > 1:  # a rename would part it from its other names
        with open(path, "wb") as file:
            file.write(content)
    else:
        atomic.write(path, [content], inherit=True)
