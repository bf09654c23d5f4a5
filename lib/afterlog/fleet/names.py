"""Which names may travel. A remote's are untrusted, and whatever is pushed must fit every host that pulls."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from ..archive import layout

# Control characters, bytes that are not UTF-8, and the stand-ins that rclone would read as other characters.
_ODD = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\u2400-\u2421\u201b\uff0f]|(^|/)\uff0e+(/|$)")
# The bytes of a path and of each part. rclone's crypt fits no longer part into 255 bytes, and a path grows likewise.
_LIMITS, ENCRYPTED_LIMITS = (768, 255), (320, 143)
_OWNER = re.compile(r"\w[\w.@$+-]{0,63}")
OWNER_RULE = "must be 1 to 64 letters, digits or any of . _ - @ $ +, and start with a letter, digit or underscore"


def is_owner(name: str) -> bool:
    """Says whether a host or a user may have this name."""
    return bool(_OWNER.fullmatch(name))


def is_plain(name: str) -> bool:
    return layout.is_safe(name) and not _ODD.search(name)


def folded(name: str) -> str:
    """Folds a name. Those that fold alike are one file on macOS."""
    return unicodedata.normalize("NFC", name).casefold()


def twins(names: Iterable[str]) -> set[str]:
    distinct = set(names)
    counts = Counter(map(folded, distinct))
    return {name for name in distinct if counts[folded(name)] > 1}


def is_too_long(name: str, limits: tuple[int, int] = _LIMITS) -> bool:
    return len(name.encode()) > limits[0] or any(len(part.encode()) > limits[1] for part in name.split("/"))


def unfit(names: Iterable[str]) -> dict[str, str]:
    """Finds those of one session's files that cannot travel, and why. Of two that clash, the first can."""
    files: set[str] = set()
    folders: set[str] = set()
    faults = {}
    for name in names:
        if not is_plain(name):
            faults[name] = "its name is not a plain relative path"
        elif is_too_long(name):
            faults[name] = "its name is too long"
        else:
            key = folded(name)
            parents = {key[:position] for position, character in enumerate(key) if character == "/"}
            if any(layout.is_bookkeeping(part) or part == layout.TRACE for part in (key, *parents)):
                faults[name] = "its name is kept for afterlog's own use"
            elif key in files or key in folders or parents & files:
                faults[name] = "its name clashes with another's, if only where case is ignored"
            else:
                files.add(key)
                folders |= parents
    return faults
