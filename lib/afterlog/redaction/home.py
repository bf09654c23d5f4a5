"""The user's home directory, in each spelling, as whole path segments."""

from __future__ import annotations

import re

from .layers import ends_in_escape
from .spans import HOME, HOME_RULE, Span

_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_PLAIN_BEFORE = frozenset(b"\"' \t\n=:(`")
_PLAIN_AFTER = frozenset(b"\"' \t\n/\\:)`,")


def slug(path: bytes) -> bytes:
    """A path as Claude Code spells it in a folder's name."""
    return re.sub("[^A-Za-z0-9]", "-", path.decode(errors="replace")).encode()


class Home:
    def __init__(self, paths: list[bytes]) -> None:
        paths = [path.rstrip(b"/") for path in paths if path.startswith(b"/") and path.strip(b"/")]
        spellings = {*paths, *(slug(path) for path in paths if slug(path).strip(b"-"))}
        # Spellings that end alike, as /home/ann, /Users/ann and -home-ann do, are found by one search.
        self._by_ending: dict[bytes, list[bytes]] = {}
        for spelling in sorted(spellings, key=lambda spelling: (-len(spelling), spelling)):
            ending = re.findall(rb"[^/-]+[/-]*$", spelling)[0]
            self._by_ending.setdefault(ending, []).append(spelling)
        # A JSON writer may escape these; the lines that hold them are then decoded and searched.
        self.escaped = [
            max(re.split(rb"[^ !#-\[\]-~]", path), key=len) for path in paths if re.search(rb"[^ !#-\[\]-~]", path)
        ]

    def find(self, text: bytes) -> list[Span]:
        return [
            Span(start, end, HOME_RULE, HOME, b"")
            for ending, spellings in self._by_ending.items()
            for start, end in _ranges(text, ending, spellings)
        ]

    def mask(self, text: bytes) -> bytes:
        """What splicing find's result would give, quickly enough for text in which every line has a match."""
        ranges = [found for ending, spellings in self._by_ending.items() for found in _ranges(text, ending, spellings)]
        if not ranges:
            return text
        ranges.sort()
        view, pieces, done = memoryview(text), [], 0
        for start, end in ranges:
            if start >= done:
                pieces.append(view[done:start])
            done = max(done, end)
        pieces.append(view[done:])
        return b"~".join(pieces)


def _ranges(text: bytes, ending: bytes, spellings: list[bytes]) -> list[tuple[int, int]]:
    ranges, size, end = [], len(text), 0
    while (found := text.find(ending, end)) >= 0:
        end = found + len(ending)
        for spelling in spellings:
            if text.endswith(spelling, 0, end):
                start = end - len(spelling)
                plain = spelling[0] == 0x2F and end < size and text[end] in _PLAIN_AFTER
                if (plain and start and text[start - 1] in _PLAIN_BEFORE) or _is_whole(text, start, end):
                    ranges.append((start, end))
                    break
    return ranges


def _is_whole(text: bytes, start: int, end: int) -> bool:
    before, after = text[max(0, start - 32) : start], text[end : end + 4].decode(errors="ignore")
    if after[:1].isalnum():
        return False
    if before[-1:].isalnum() and not ends_in_escape(text, start):
        return text[start] == 0x2F and bool(re.search(rb"(?:^|[\s\"'])-[A-Za-z]\Z", before))  # -I/home/ann
    if text[start] != 0x2F:  # a slug. That of /root could be a flag.
        return text.count(b"-", start, end) > 1 or before.endswith(b"/")
    if after[:1] in ("_", "-") or (after[:1] == "." and after[1:2].isalnum()):
        return False
    if before.endswith((b"~", b".", b"_", b"}", b"*")) and not before.endswith((b"...", b"**")):
        return False  # ./root and ${prefix}/root are not the home
    return len(before) < 32 or bool(before.translate(None, _BASE64))
