"""The user's home directory, in each spelling, as whole path segments."""

from __future__ import annotations

import re

from . import blobs
from .layers import BACKSLASH, ends_in_escape, unescaped_part
from .spans import HOME, HOME_RULE, Span
from .triggers import Literals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_WINDOW = 1 << 19
_PLAIN_BEFORE = frozenset(b"\"' \t\n=:(`")
_PLAIN_AFTER = frozenset(b"\"' \t\n/:)`,")
# Where /Users is found again: on macOS's data volume, and on Windows' drive under WSL. As paths and as slugs.
_MOUNTS = (b"/System/Volumes/Data", b"-System-Volumes-Data", b"/mnt/c", b"-mnt-c")


def _in_ascii_json(path: bytes) -> bytes:
    """Spells a path as Python's JSON writer does. Other escapes are found too, but more slowly."""
    if path.isascii():
        return path
    return "".join(f"\\u{ord(c):04x}" if "\x80" <= c <= "\ud7ff" else c for c in path.decode(errors="replace")).encode()


class Home:
    def __init__(self, paths: list[bytes], slug: Callable[[str], str], literals: type[Literals]) -> None:
        paths = [path.rstrip(b"/") for path in paths if path.startswith(b"/") and path.strip(b"/")]
        slugs = [name for path in paths if (name := slug(path.decode(errors="replace")).encode()).strip(b"-")]
        self.spellings = sorted({*paths, *slugs, *map(_in_ascii_json, paths)})
        self._spellings = literals(self.spellings)
        # JSON must escape a quote in a path; the lines that hold the rest of it are then decoded and searched.
        self.needles = [part for path in paths if (part := unescaped_part(path)) != path]

    def _ranges(self, text: bytes) -> list[tuple[int, int]]:
        size, whole = len(text), []
        for start, end in self._spellings.ranges(text):
            is_plainly_whole = (  # nearly all are, and nearly every line has one
                0 < start
                and end < size
                and text[start] == 0x2F
                and (text[start - 1] in _PLAIN_BEFORE or text[start - 2 : start] == b"\\n")
                and text[end] in _PLAIN_AFTER
            )
            if is_plainly_whole or _is_whole(text, start := _with_mount(text, start), end):
                whole.append((start, end))
        return whole

    def may_be_in(self, text: bytes) -> bool:
        return any(map(text.__contains__, self.spellings))

    def find(self, text: bytes) -> list[Span]:
        return [Span(start, end, HOME_RULE, HOME, b"") for start, end in self._ranges(text)]

    def mask(self, text: bytes) -> bytes:
        """Replaces the home with ~, as splicing find's result would, but fast enough for a match in every line."""
        if len(text) > 2 * _WINDOW and not any(b" " in needle for needle in self.spellings):
            return b"".join(map(self._mask, _windows(text)))
        return self._mask(text)

    def _mask(self, text: bytes) -> bytes:
        if not (ranges := self._ranges(text)):
            return text
        ranges.sort()
        pieces, done = [], 0
        for start, end in ranges:
            if start >= done:
                pieces.append(text[done:start])
            if end > done:
                done = end
        pieces.append(text[done:])
        return b"~".join(pieces)


def _windows(text: bytes) -> Iterator[bytes]:
    """Cuts text at spaces, where no verdict changes, so that a giant line's matches are never all held at once."""
    start = 0
    while (end := text.find(b" ", start + _WINDOW)) >= 0:
        yield text[start:end]
        start = end
    yield text[start:]


def _with_mount(text: bytes, start: int) -> int:
    """Moves a match's start back over one of the mounts."""
    if text.endswith(_MOUNTS, 0, start) and text.startswith(b"Users", start + 1):
        return start - next(len(mount) for mount in _MOUNTS if text.endswith(mount, 0, start))
    return start


def _is_whole(text: bytes, start: int, end: int) -> bool:
    before, after = text[max(0, start - 32) : start], BACKSLASH.peel(text[end : end + 12]).decode(errors="ignore")
    if after[:1].isalnum():
        return False
    if before.endswith(b"\\") and text[start] == 0x2F:  # half of an escape: it is found once that is decoded
        return False
    if before[-1:].isalnum() and not ends_in_escape(text, start):
        return text[start] == 0x2F and bool(re.search(rb"(?:^|[\s\"'])-[A-Za-z]\Z", before))  # -I/home/ann
    if text[start] != 0x2F:  # a slug. That of /root could be a flag.
        return text.count(b"-", start, end) > 1 or before.endswith(b"/")
    if after[:1] in ("_", "-") or (after[:1] == "." and after[1:2].isalnum()):
        return False
    if before.endswith(b"../.."):  # a linter's way from /tmp to the home. That to /root could lead to any folder.
        return text.count(b"/", start, end) > 1
    if before.endswith((b"~", b".", b"_", b"}", b"*")) and not before.endswith((b"...", b"**")):
        return False  # ./root and ${prefix}/root are not the home
    return len(before) < 32 or bool(before.translate(None, blobs.DIGITS))
