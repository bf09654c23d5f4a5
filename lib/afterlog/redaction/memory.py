"""The values that were found in one place, so that they are masked in every other.

A value from an earlier run is known only by its trace, which may be written down: its size, its keyed fingerprint, and
a hint of two bits from each of a few bytes. The hint finds candidates in one pass, and the fingerprint confirms them.
"""

from __future__ import annotations

import re

from ..base.keyed import fingerprint
from .layers import starts_word, unescaped_part
from .spans import ASSIGNMENT, Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..base.findings import Trace
    from .triggers import Literals

MAX_LEARNED = 4096
_MOST_WITH_ENCODINGS = 256  # beyond that it is a dump, and the room is better spent on more values
_LONG = 20
_GLUED_LEAD = rb"(?:(?<![\w-])-[A-Za-z]|\\(?:0|x00))\Z"
_HINT_BYTES, _LONG_HINT_BYTES = 8, 12  # the longer one only for a value that has bits to spare
# Digits, vowels and punctuation each fall into all four classes, so that no ordinary text is all of one.
_CLASSES = bytes(b"0123"[(byte ^ byte >> 2 ^ byte >> 5) & 3] for byte in range(256))
# Compiling one needle takes about as long as searching this many bytes for it, and starting a search this many.
_COMPILING_COST, _SEARCH_COST = 100_000, 200


def trace_of(value: bytes, rule: str, key: bytes, is_word: bool = False) -> Trace:
    plain = unescaped_part(value)
    hinted = plain[: _LONG_HINT_BYTES if len(plain) >= _LONG else _HINT_BYTES]
    return {
        "rule": rule,
        "fingerprint": fingerprint(value, key),
        "size": len(value),
        "hint": hinted.translate(_CLASSES).decode(),
        "lead": value.index(plain),
        "is_escaped": plain != value,
        "is_word": is_word,
    }


def encoded(value: bytes, rule: str, key: bytes) -> list[tuple[bytes, Trace]]:
    """Gives each encoded form of a value that must be sought by itself, and its trace."""
    from .spreading import encodings

    return [(blob, trace_of(blob, rule, key) | {"encoding": encoding}) for encoding, blob in encodings(value)]


def _bare(value: bytes, trace: Trace) -> bytes:
    """Decodes a value that was found in an encoded form.

    A finding is of the value itself, whatever its form: it is one credential, and one that the user may allow.
    """
    if "encoding" not in trace:
        return value
    from .spreading import decoded

    return decoded(value, trace["encoding"])


def _is_set_off(text: bytes, start: int) -> bool:
    """Says whether a word begins at start, or the value of a flag such as -p."""
    return starts_word(text, start) or bool(re.search(_GLUED_LEAD, text[max(0, start - 4) : start]))


class Needles:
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
    def __init__(self, key: bytes, literals: type[Literals], spared: bytes = b"") -> None:
        """Starts empty. No part of spared is learned: it must stay as it is, like the session's id and directories."""
        self._key, self._spared, self._room = key, spared, MAX_LEARNED
        self.learned: list[Trace] = []
        self._fingerprints: set[str] = set()
        self._values: dict[bytes, list[tuple[bytes, Trace]]] = {}  # those of this run, by their unescaped part
        self._traces: dict[bytes, list[Trace]] = {}  # those of earlier runs, by their hint
        self._parts, self._hints = Needles(literals), Needles(literals)

    def __len__(self) -> int:
        return len(self._fingerprints)

    def recall(self, traces: list[Trace], were_learned: bool = False) -> None:
        """Takes in values of earlier runs. Those that this session learned count towards the limit."""
        for trace in traces:
            self._fingerprints.add(trace["fingerprint"])
            if (hint := trace["hint"].encode()) not in self._traces:
                self._hints.add(hint)
            self._traces.setdefault(hint, []).append(trace)
        if were_learned:
            self._room -= sum("is_passed" not in trace for trace in traces)

    def lacks(self, trace: Trace) -> bool:
        return trace["fingerprint"] not in self._fingerprints

    def is_full(self) -> bool:
        return len(self.learned) >= self._room

    def learn(self, found: bytes, rule: str) -> None:
        from .spreading import may_be_in_a_word, spellings  # late, as most inputs hold no secret

        for value in spellings(found):
            if value in self._spared or not self._may_add(value):
                continue
            self._add(value, trace_of(value, rule, self._key, may_be_in_a_word(value)))
            for blob, trace in encoded(value, rule, self._key) if len(self) < _MOST_WITH_ENCODINGS else ():
                if self._may_add(blob):
                    self._add(blob, trace)

    def _may_add(self, value: bytes) -> bool:
        """Says whether it is new, and there is room for it."""
        return not self.is_full() and fingerprint(value, self._key) not in self._fingerprints

    def _add(self, value: bytes, trace: Trace) -> None:
        self.learned.append(trace)
        self._fingerprints.add(trace["fingerprint"])
        if (part := unescaped_part(value)) not in self._values:
            self._parts.add(part)
        self._values.setdefault(part, []).append((value, trace))

    def find(self, text: bytes) -> list[Span]:
        """Finds the values in decoded text."""
        spans = []
        for start, trace in self._occurrences(text, is_raw=False):
            value = text[start : (end := start + trace["size"])]
            if trace["is_word"] and (not _is_set_off(text, start) or text[end : end + 1].isalnum()):
                continue
            if "is_passed" not in trace or value not in self._spared:
                spans.append(Span(start, end, trace["rule"], ASSIGNMENT, _bare(value, trace)))
        return sorted(spans, key=lambda span: -span.end)  # of two that begin together, the longer names the finding

    def lines(self, text: bytes) -> set[int]:
        """Gives the offset of each line that may hold one, in text whose quotes and backslashes are still escaped."""
        found, line_end = set(), 0
        for start in sorted(start for start, _ in self._occurrences(text, is_raw=True)):
            if start >= line_end:
                found.add(text.rfind(b"\n", 0, start) + 1)
                line_end = text.find(b"\n", start) + 1 or len(text)
        return found

    def _occurrences(self, text: bytes, is_raw: bool) -> Iterator[tuple[int, Trace]]:
        """Finds where values start. In raw text one with escapes cannot be confirmed, so its plain part will do."""
        for start, end in self._parts.ranges(text) if self._values else ():
            for value, trace in self._values[text[start:end]]:
                if is_raw:
                    yield start, trace
                elif (first := start - trace["lead"]) >= 0 and text.startswith(value, first):
                    yield first, trace
        if not self._traces:
            return
        classes = text.translate(_CLASSES)
        for start, end in self._hints.ranges(classes):
            for trace in self._traces[classes[start:end]]:
                first = start - trace["lead"]
                if is_raw and trace["is_escaped"]:
                    yield start, trace
                elif first >= 0 and fingerprint(text[first : first + trace["size"]], self._key) == trace["fingerprint"]:
                    yield first, trace
