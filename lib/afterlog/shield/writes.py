"""Stops a write that would put a marker in place of a real secret. One that only speaks of markers goes through."""

from __future__ import annotations

import os
from collections import Counter
from functools import cache
from typing import NamedTuple

from .. import shielded
from ..agents import scripts
from ..base import markers
from ..base.errors import Refused
from ..base.files import TooLarge, read_text
from ..base.lines import MAX_LINE
from .masking import OutputMasker, marked_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..agents.actions import Action
    from ..agents.shielding import Shielding
    from ..base.jsonio import Json
    from .call import Call

_OVERWRITES = (
    "This would put a [REDACTED:...] marker in place of a real secret in {}, and the secret would be lost. "
    "The file holds the real value; afterlog masks it only in what you are shown. Make smaller edits that leave the "
    "masked text out of both the old and the new text, or ask the user to change that line."
)
_COPIES = (
    "This would write a line to {} that has a [REDACTED:...] marker in place of a real secret: afterlog masked the "
    "value in what you were shown. Copy it with a command that does not print it, such as cp or grep with a "
    "redirection, or write a placeholder of your own and tell the user."
)


class _Write(NamedTuple):
    """Text that a tool is about to put in a file."""

    path: str
    old: str | None  # what it replaces: None for the whole file or an unknown part, and empty for an addition
    new: str


def denial(tool: Shielding, call: Call) -> Json | None:
    files: dict[str, _File] = {}
    for write in _writes(tool.action(), call.directories[0]):
        if markers.START in write.new:
            if write.path not in files:
                files[write.path] = _File(write.path)
            files[write.path].apply(write)
    rows_of = cache(lambda text: marked_rows([text]))  # a command's text may go to any number of files
    was_shown = cache(shielded.was_shown_in(call.session))
    for path, file in files.items():
        if added := rows_of(file.after) - rows_of(file.before):
            if file.loses_a_secret(call):
                return tool.denial(_OVERWRITES.format(path))
            if any(map(was_shown, added)):
                return tool.denial(_COPIES.format(path))
    return None


def _writes(action: Action, cwd: str) -> Iterator[_Write]:
    start = _located(cwd, action.directory)
    for edit in action.edits:
        path = _located(start, edit.moved_from or edit.path)
        yield from (_Write(path, old, new) for old, new in edit.replacements())
    for change, text in scripts.possible_writes(action.script, ""):
        directory = _located(start, change.directory)
        # After a cd that fails, or that takes its directory from a variable, the best guess is where the script began.
        path = _located(directory if os.path.isdir(directory) else start, change.name)
        yield _Write(path, "" if change.way == "appends" else None, text)


def _located(directory: str, path: str) -> str:
    return os.path.join(directory, os.path.expanduser(path))


class _File:
    """A file's text as it is, and as it would be."""

    def __init__(self, path: str) -> None:
        try:
            self.before = read_text(path, MAX_LINE, follow=True).decode(errors="replace").replace("\r\n", "\n")
        except TooLarge as error:
            raise Refused(f"a file that was to be written could not be checked: {error}") from None
        except Refused:
            self.before = ""  # a new file, or one in which the model has seen nothing
        self.after = self.before

    def apply(self, write: _Write) -> None:
        old = write.old and write.old.replace("\r\n", "\n")
        if old and old in self.after:
            self.after = self.after.replace(old, write.new)
        elif old is None or markers.START in old:
            # A marker that the file lacks stands for some secret of its, and some agents edit the nearest match.
            self.after = write.new
        else:
            self.after = f"{self.after}\n{write.new}" if self.after else write.new

    def loses_a_secret(self, call: Call) -> bool:
        if not self.before:
            return False
        masker = OutputMasker(call)
        return bool(_secrets(masker, self.before) - _secrets(masker, self.after))


def _secrets(masker: OutputMasker, text: str) -> Counter[str]:
    return Counter(finding["fingerprint"] for finding in masker.mask(text)[1] for _ in range(finding["count"]))
