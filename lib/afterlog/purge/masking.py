"""Finds and masks the secrets that are wanted, with redact's own engine, and learns each value that it meets."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from .. import state
from ..base.findings import Trace
from ..base.keyed import fingerprint
from ..base.prefixes import common_size
from ..policy.redactors import Redactors
from ..redaction.engine import Progress, Redactor
from ..redaction.layers import unescaped_part
from ..redaction.memory import Memory, Needles, trace_of
from ..redaction.policy import Policy
from ..redaction.spans import ASSIGNMENT, KNOWN_RULE, Span
from ..redaction.spreading import spellings
from ..redaction.triggers import Literals

_SHORTEST_CUT = 20  # bytes of a value's start; fewer might be no more than its vendor's prefix
_SHORTEST_PLACE_NAME = 8
_GOES_ON = re.compile(rb"[A-Za-z0-9+/_-]")


@dataclass
class Found:
    """What one file holds."""

    secrets: Counter[str] = field(default_factory=Counter)  # by fingerprint
    sessions: set[str] = field(default_factory=set)  # that the lines or rows with secrets name


class Values(Memory):
    """The values of all sessions at once. It also finds one that was cut short, as in a title or a preview."""

    def __init__(self, literals: type[Literals], spared: bytes) -> None:
        super().__init__(state.key(), literals, spared)
        self.rules: dict[str, str] = {}  # by fingerprint, of all that is wanted so far
        self.unspread: set[str] = set()  # those too short or ordinary to be sought with nothing beside them
        self._starts = Needles(literals)
        self._by_start: dict[bytes, dict[bytes, str]] = {}
        self._met: set[bytes] = set()

    def __len__(self) -> int:
        """Grows whenever there is more to look for."""
        return super().__len__() + len(self._by_start)

    def is_full(self) -> bool:
        return False

    def recall(self, traces: list[Trace], were_learned: bool = False) -> None:
        new = {trace["fingerprint"]: trace for trace in traces if trace["fingerprint"] not in self.rules}
        self.rules |= {digest: trace["rule"] for digest, trace in new.items()}
        super().recall(list(new.values()))

    def learn(self, found: bytes, rule: str) -> None:
        if found in self._met:
            return
        self._met.add(found)
        super().learn(found, rule)
        spelled = spellings(found)
        if not spelled and (digest := fingerprint(found, state.key())) not in self._fingerprints:
            self.unspread.add(digest)
        for value in spelled:
            self.rules.setdefault(fingerprint(value, state.key()), rule)
            start = value[: max(_SHORTEST_CUT, len(value) // 2)]
            if start != value and unescaped_part(start) == start and b" " not in start:
                if start not in self._by_start:
                    self._starts.add(start)
                self._by_start.setdefault(start, {})[value] = rule

    def find(self, text: bytes) -> list[Span]:
        return super().find(text) + list(self._cut(text))

    def lines(self, text: bytes) -> set[int]:
        return super().lines(text) | {text.rfind(b"\n", 0, span.start) + 1 for span in self._cut(text)}

    def _cut(self, text: bytes) -> Iterator[Span]:
        for start, end in self._starts.ranges(text) if self._by_start else ():
            for value, rule in self._by_start[text[start:end]].items():
                size = common_size(value, text[start : start + len(value)])
                if size < len(value) and not _GOES_ON.match(text, start + size):  # else it is another, much alike
                    yield Span(start, start + size, rule, ASSIGNMENT, value)


class Sightings(Progress):
    """Notes the secrets of one file."""

    def __init__(self, values: Values, found: Found) -> None:
        super().__init__()
        self._values, self._found = values, found

    def note(self, span: Span, line: int) -> None:
        if span.value:
            self._found.secrets[digest := fingerprint(span.value, state.key())] += 1
            self._values.learn(span.value, span.rule)
            self._values.rules.setdefault(digest, span.rule)


class Masker:
    """Hands out redactors: open ones, which take whatever a rule finds, and ones that take only what is known."""

    def __init__(self, place_names: Iterable[str], chosen: Collection[str], given: Sequence[bytes]) -> None:
        """place_names: ids and directories, which agents need whole. chosen: the fingerprints known at the start."""
        self._place_names, self._chosen, self._given = os.fsencode("\n".join(place_names)), chosen, given
        self._open, self._known = _Sparing(self, is_open=True), _Sparing(self, is_open=False)
        self._known.extra_values = list(given)
        self.values = Values(self._open.rules.triggers.literals, self._place_names)
        self.given_traces = [trace_of(value, KNOWN_RULE, state.key()) for value in given]
        self.values.recall(self.given_traces)
        for value in given:
            self.values.learn(value, KNOWN_RULE)

    def redactor(self, directories: Sequence[str], is_open: bool) -> Redactor:
        return (self._open if is_open else self._known).get(directories, live=False)[0].remembering(self.values)

    def spares(self, value: bytes, is_open: bool) -> bool:
        if len(value) >= _SHORTEST_PLACE_NAME and value in self._place_names and value not in self._given:
            return True
        digest = fingerprint(value, state.key())
        return not (is_open or digest in self._chosen or digest in self.values.rules)

    def shown(self, text: str) -> str:
        """Masks a path or a message, as a file may be named after what it holds."""
        return self.redactor([], is_open=False).redact_text(text)


class _Sparing(Redactors):
    def __init__(self, masker: Masker, is_open: bool) -> None:
        super().__init__(secrets_only=True)
        self._masker, self._is_open = masker, is_open

    def policy(self, directories: Sequence[str], live: bool, missing: dict[str, str]) -> Policy:
        policy = super().policy(directories, live, missing)
        policy.exemptions.append(lambda value: self._masker.spares(value, self._is_open))
        return policy
