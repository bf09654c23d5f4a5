"""Which directories AFTERLOG_EXCLUDE names."""

from __future__ import annotations

import os

from .. import config
from ..base import dirs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ALIKE = 0.8


def matching(directories: list[str]) -> str:
    """Gives the excluded folder that holds any of these directories, under whatever spelling."""
    entries = [*config.EXCLUDE.get(), *(os.path.join(dirs.home(), entry) for entry in _relative())]
    for folder in (folder for entry in entries for folder in _readings(entry)):
        if any(_lies_in(directory, folder) for directory in directories):
            return folder
    return ""


def faults() -> list[str]:
    """Names each entry that protects nothing, or not in the way that it was written."""
    unknown = [
        f"{config.EXCLUDE.name}: {dirs.contract(entry)} is no directory; give full paths, with colons between them"
        for entry in config.EXCLUDE.get()
        if not os.path.isdir(entry)
    ]
    unsteady = [
        f"{config.EXCLUDE.name}: {entry} names another folder in each working directory; give its full path"
        for entry in _relative()
        if os.path.isdir(entry)
    ]
    return [*unknown, *unsteady, *_overlooked()]


def _relative() -> list[str]:
    return [entry for entry in config.EXCLUDE.text().split(":") if entry and not entry.startswith(("/", "~", "$"))]


def _overlooked() -> Iterator[str]:
    """Names the exclusions that are never read: those under a misspelt name, and those that a later line replaces."""
    from difflib import get_close_matches

    name, lines = config.EXCLUDE.name, config.file_lines()
    settings = [known for setting in config.SETTINGS for known in setting.names]
    for written in dict.fromkeys([*(key for key, _ in lines), *os.environ]):
        if written != name and get_close_matches(written.upper(), settings, 1, _ALIKE) == [name]:
            yield f"{written} is no setting, and excludes nothing; write {name}"
    values = [value for key, value in lines if key == name]
    if any(name not in later and earlier not in later for earlier, later in zip(values, values[1:], strict=False)):
        yield f"{name} is set twice in config.env, and only the last counts; give one line, with colons between paths"


def _readings(entry: str) -> list[str]:
    """Gives all that an entry may have been meant to name. When in doubt, more is excluded."""
    if os.path.isdir(entry):
        return [entry]
    import re
    from glob import glob

    # An entry has been made absolute, so a later path in it is one that begins after a wrong separator.
    pieces = re.split(r"[,;\s]+(?=[/~$])|[,;\s]+$", re.sub(r"^.*?/(?=\s|\$)", "", entry))
    paths = [dirs.absolute(os.path.expandvars(piece)) for piece in pieces if piece]
    return [entry, *paths, *(found for path in paths for found in glob(path))]


def _lies_in(directory: str, folder: str) -> bool:
    if dirs.below(directory, folder) is not None:
        return True
    # Of a folder that is gone or closed to us, no file system can say which names were its own.
    is_unknown = not os.path.isdir(folder)
    if is_unknown or not (directory + folder).isascii():
        from unicodedata import normalize

        for spell in (os.path.normpath, os.path.realpath):
            paths = (spell(path).casefold() if is_unknown else spell(path) for path in (directory, folder))
            if dirs.below(*(normalize("NFC", path) for path in paths)) is not None:
                return True
    # A file system that ignores case, or a second mount, gives one folder names that look unrelated.
    while directory.strip("/"):
        try:
            if os.path.samefile(directory, folder):
                return True
        except OSError:
            pass  # it is gone, but a folder above it may not be
        directory = os.path.dirname(directory)
    return False
