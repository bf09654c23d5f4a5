"""The values that were found in one place, so that they are masked in every other.

A value from an earlier run is known only by its trace, which may be written down: its size, its keyed fingerprint, and
a hint of two bits from each of a few bytes. The hint finds candidates in one pass, and the fingerprint confirms them.
"""

from __future__ import annotations

import re
from hashlib import blake2b

from . import words
from .layers import unescaped_part
from .spans import ASSIGNMENT, Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..base.findings import Trace
    from .triggers import Literals

MAX_LEARNED = 4096
_SHORTEST, _SHORTEST_NUMBER, _SHORTEST_PHRASE, _LONGEST = 8, 12, 20, 4096
_HINT_BYTES, _LONG_HINT_BYTES = 8, 12  # the longer one only for a value that has bits to spare
# Digits, vowels and punctuation each fall into all four classes, so that no ordinary text is all of one.
_CLASSES = bytes(b"0123"[(byte ^ byte >> 2 ^ byte >> 5) & 3] for byte in range(256))
# Compiling one needle takes about as long as searching this many bytes for it, and starting a search this many.
_COMPILING_COST, _SEARCH_COST = 100_000, 200


def fingerprint(value: bytes, key: bytes) -> str:
    """Digests a value with a key, or a reader could test guesses at a password."""
    return blake2b(value, key=key, digest_size=8).hexdigest()


def may_spread(value: bytes) -> bool:
    """Says whether a secret is worth masking with no name beside it. A short one, a word or an identifier is not."""
    if len(value) < (_SHORTEST_NUMBER if value.isdigit() else _SHORTEST) or len(set(value)) < 4:
        return False
    if not (re.fullmatch(rb"[A-Za-z_. -]+", value) and words.reads_as_words(value)):
        return True
    return len(value) >= _SHORTEST_PHRASE and not re.search(rb"[_.]|[a-z][A-Z]", value)


def trace_of(value: bytes, rule: str, key: bytes) -> Trace:
    plain = unescaped_part(value)
    hinted = plain[: _LONG_HINT_BYTES if len(plain) >= _SHORTEST_PHRASE else _HINT_BYTES]
    return {
        "rule": rule,
        "fingerprint": fingerprint(value, key),
        "size": len(value),
        "hint": hinted.translate(_CLASSES).decode(),
        "lead": value.index(plain),
        "is_escaped": plain != value,
    }


class _Needles:
    """A growing set of strings to search for. New ones are compiled in with the rest once that would have paid."""

    def __init__(self, literals: type[Literals]) -> None:
        self._literals, self._compiled, self._recent = literals, literals([]), list[bytes]()
        self._spent = 0

    def add(self, needle: bytes) -> None:
        self._recent.append(needle)

    def ranges(self, text: bytes) -> Iterator[tuple[int, int]]:
        self._spent += len(self._recent) * (len(text) + _SEARCH_COST)
        if self._spent > _COMPILING_COST * (len(self._compiled.needles) + len(self._recent)):
            self._compiled, self._recent, self._spent = self._literals(self._compiled.needles + self._recent), [], 0
        yield from self._compiled.ranges(text)
        for needle in self._recent:
            start = text.find(needle)
            while start >= 0:
                yield start, start + len(needle)
                start = text.find(needle, start + 1)


class Memory:
    def __init__(self, key: bytes, literals: type[Literals], traces: Iterable[Trace] = (), spared: bytes = b"") -> None:
        """spared: a text that must stay as it is, such as the session's id. No part of it is learned."""
        self._key, self._spared = key, spared
        self.learned: list[Trace] = []
        self._fingerprints: set[str] = set()
        # The values of this run by their unescaped part: each with its rule, and where in it that part begins.
        self._values: dict[bytes, list[tuple[bytes, str, int]]] = {}
        self._traces: dict[bytes, list[Trace]] = {}  # by their hint
        self._parts, self._hints = _Needles(literals), _Needles(literals)
        for trace in traces:
            self._fingerprints.add(trace["fingerprint"])
            if (hint := trace["hint"].encode()) not in self._traces:
                self._hints.add(hint)
            self._traces.setdefault(hint, []).append(trace)

    def __bool__(self) -> bool:
        return bool(self._fingerprints)

    def wants(self, value: bytes) -> bool:
        """Says whether a value that was found is new, and of a kind that spreads."""
        if len(self._fingerprints) >= MAX_LEARNED or len(value) > _LONGEST or b"\n" in value or b"\0" in value:
            return False
        return (
            value not in self._spared and fingerprint(value, self._key) not in self._fingerprints and may_spread(value)
        )

    def learn(self, value: bytes, rule: str) -> None:
        self.learned.append(trace := trace_of(value, rule, self._key))
        self._fingerprints.add(trace["fingerprint"])
        if (part := unescaped_part(value)) not in self._values:
            self._parts.add(part)
        self._values.setdefault(part, []).append((value, rule, trace["lead"]))

    def find(self, text: bytes) -> list[Span]:
        """Finds the values in decoded text."""
        found = self._occurrences(text, is_raw=False)
        return [Span(start, end, rule, ASSIGNMENT, text[start:end]) for start, end, rule in found]

    def lines(self, text: bytes) -> set[int]:
        """Gives the offset of each line that may hold one, in text whose quotes and backslashes are still escaped."""
        found, line_end = set(), 0
        for start in sorted(start for start, _, _ in self._occurrences(text, is_raw=True)):
            if start >= line_end:
                found.add(text.rfind(b"\n", 0, start) + 1)
                line_end = text.find(b"\n", start) + 1 or len(text)
        return found

    def _occurrences(self, text: bytes, is_raw: bool) -> Iterator[tuple[int, int, str]]:
        """In raw text a value with escapes cannot be confirmed, so its unescaped part stands for it."""
        for start, end in self._parts.ranges(text) if self._values else ():
            for value, rule, lead in self._values[text[start:end]]:
                if is_raw:
                    yield start, end, rule
                elif start >= lead and text.startswith(value, start - lead):
                    yield start - lead, start - lead + len(value), rule
        if not self._traces:
            return
        classes = text.translate(_CLASSES)
        for start, end in self._hints.ranges(classes):
            for trace in self._traces[classes[start:end]]:
                first = start - trace["lead"]
                if is_raw and trace["is_escaped"]:
                    yield start, end, trace["rule"]
                elif first >= 0 and fingerprint(text[first : first + trace["size"]], self._key) == trace["fingerprint"]:
                    yield first, first + trace["size"], trace["rule"]
