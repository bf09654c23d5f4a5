"""All the findings in one line, at whatever depth of JSON, escapes or base64 they lie."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import lru_cache

from . import formats, jsonwalk, judge, layers, multiline, screens
from .catalog import Catalog
from .home import Home
from .policy import Policy
from .sieve import Sieve
from .spans import ASSIGNMENT, HOME_RULE, MARKER_START, Span, merge, shift
from .triggers import Triggers

MAX_DEPTH = 16  # layers of encoding; each costs one more pass over the text
_MARKER = rb"\[REDACTED:([\w.-]{1,64})\]"
_HEADERS = (b"authorization", b"cookie")


class Scanner:
    def __init__(self, catalog: Catalog, triggers: Triggers, policy: Policy) -> None:
        self._catalog, self._triggers, self._policy = catalog, triggers, policy
        self.home = Home(policy.homes, triggers.literals)
        self.sieve = Sieve(triggers, policy, self.home)
        # Only these make a marker: text cannot hide a secret by dressing it as one.
        ids = [rule["id"] for rule in catalog.rules] + [pattern.id for pattern in policy.patterns]
        self._marker_ids = {name.encode() for name in ids}
        self._in_base64 = False
        self.refusing: list[str] = []  # the hard_fail rules that matched in the last scan

    def scan(self, line: bytes, carry: str) -> tuple[list[Span], str]:
        """The merged findings of a line, and what the next line needs to know of it."""
        self.refusing = []
        return self._scan(line, 0, carry)

    def _scan(self, text: bytes, depth: int, carry: str = "") -> tuple[list[Span], str]:
        if depth < MAX_DEPTH and jsonwalk.is_json(text):
            spans, carry_out = self._scan_json(text, depth, carry if carry.startswith("key") else "")
            if b"\n" not in text and not text.startswith(b'{"'):  # one row of a pretty-printed document
                rows, state = self._scan_rows(self._blank(text)[0], "" if carry.startswith("key") else carry)
                if not state.startswith("key") and all(span.rule != multiline.KEY_RULE for span in rows):
                    spans, carry_out = spans + rows, carry_out or state
            return merge(spans), carry_out
        spans, carry = self._scan_text(text, carry)
        layer = next((layer for layer in layers.LAYERS if layer.occurs_in(text)), None)
        if layer and depth < MAX_DEPTH:
            spans += layer.lift(text, self._scan_peeled(layer.peel(text), depth + 1))
        return merge(spans), carry

    def _scan_peeled(self, text: bytes, depth: int) -> list[Span]:
        spans = self._scan(text, depth)[0]
        for span in spans:
            span.quote = b""  # how a quote is written under this layer is not known
        return spans

    def _scan_json(self, text: bytes, depth: int, carry: str) -> tuple[list[Span], str]:
        is_screen = depth < 2 and screens.SIGN in text
        spans = screens.find(text, lambda screen: self._scan_peeled(screen, depth + 1)) if is_screen else []
        place, first = jsonwalk.Place(), not text.startswith(b'{"')
        for start, end in jsonwalk.walk(text, place):
            raw = text[start:end]
            if place.is_number:
                spans += shift(self._scan_number(raw, place), start)
                continue
            if depth == 0 and place.is_image(raw):  # a key's shape can turn up in one by chance
                continue
            # The rows of a key may be the strings of an array, as in a patch or a notebook.
            carry, first = carry if first or place.previous else "", False
            is_suspect = carry or self.sieve.is_suspect(raw)
            is_named = place.previous or place.paired_name or (place.name and _is_telling(place.name))
            if not (is_suspect or is_named):
                continue
            value = layers.BACKSLASH.peel(raw)
            found: list[Span] = []
            if is_suspect:
                found, carry = self._scan_string(value, depth, carry, place)
            if is_named:
                found = merge(found + self._scan_by_name(value, place))
            if found:
                spans += shift(layers.BACKSLASH.lift(raw, found), start)
        return spans, "" if b"}" in text[-3:] else carry

    def _scan_string(self, value: bytes, depth: int, carry: str, place: jsonwalk.Place) -> tuple[list[Span], str]:
        refusing = len(self.refusing)
        found, carry = self._scan(value, depth + 1, carry)
        if found and depth == 0 and (place.is_id(value) or _is_by_chance(found[0], value, place)):
            del self.refusing[refusing:]
            return [], ""
        return found, carry

    def _scan_by_name(self, value: bytes, place: jsonwalk.Place) -> list[Span]:
        name, style = place.paired_name or place.name, judge.LITERAL
        if re.fullmatch(rb"--[\w-]+", place.previous) and not value.startswith(b"-"):
            name = place.previous
        elif place.previous.lower().endswith(_HEADERS):
            name = place.previous
        elif place.previous and not judge.kind_of(name) and re.fullmatch(rb"[\w.-]+", place.previous):
            name, style = place.previous, judge.LOOSE  # a pair, or just a list of words
        if name.lower().endswith(_HEADERS):
            return self._scan_beside(name, value)
        if formats.needs_name(name) and (found := self._scan_beside(name, value)):
            return found
        if not judge.kind_of(name) or not judge.is_named_secret(name, self._blank(value)[0], style):
            return []
        if jsonwalk.is_json(value) and value.lstrip().startswith((b"{", b"[")):
            return []
        return self._kept([Span(0, len(value), self._catalog.label(name), ASSIGNMENT, value)])

    def _scan_beside(self, name: bytes, value: bytes) -> list[Span]:
        row = name + b": " + self._blank(value)[0]
        found = self._catalog.find(row, self._triggers.which(row))
        return self._kept([span for span in shift(found, -len(name) - 2) if span.start >= 0])

    def _scan_number(self, number: bytes, place: jsonwalk.Place) -> list[Span]:
        """A number is masked whole or not at all, and becomes a string. Token counts are left for their readers."""
        if place.name.lower().endswith(b"tokens"):
            return []
        found = [span for pattern in self.sieve.patterns_for(number) for span in pattern.find(number)]
        found += [span for value in self._policy.values for span in value.find(number)]
        if formats.needs_name(place.name):
            found += self._scan_beside(place.name, number)
        if len(number) >= 6 and number.isdigit() and judge.kind_of(place.name) == judge.PASSWORD:
            found.append(Span(0, len(number), self._catalog.label(place.name), ASSIGNMENT, number))
        found = self._kept([span for span in found if span.value == number])[:1]
        for span in found:
            span.quote = b'"'
        return found

    def _scan_text(self, text: bytes, carry: str) -> tuple[list[Span], str]:
        opaque, markers = self._blank(text)
        triggered = self._triggers.which(opaque)
        spans = self._catalog.find(opaque, triggered)
        if carry or triggered & self._catalog.multiline:
            rows, carry = self._scan_rows(opaque, carry)
            spans += rows
        if triggered & self._catalog.base64 and not self._in_base64:
            spans += self._scan_base64(opaque)
        for value in self._policy.values:
            spans += value.find(opaque)
        spans = self._kept(spans) + self.home.find(text)
        for pattern in self.sieve.patterns_for(text):
            found = self._kept([span for span in pattern.find(text) if not _is_within(span, markers)])
            if found and pattern.can_refuse:
                self.refusing.append(pattern.id)
            spans += found
        return spans, carry

    def _scan_rows(self, opaque: bytes, carry: str) -> tuple[list[Span], str]:
        spans, carry = multiline.find(opaque, carry, self._catalog.label(b"secret"))
        return self._kept(spans), carry

    def _scan_base64(self, text: bytes) -> list[Span]:
        spans = []
        self._in_base64 = True
        try:
            for start, end, content in layers.base64_texts(text):
                found = [span for span in self._scan(content, MAX_DEPTH // 2)[0] if span.rule != HOME_RULE]
                if found:
                    best = min(found, key=lambda span: span.rank)
                    spans.append(Span(start, end, best.rule, best.rank, best.value))
        finally:
            self._in_base64 = False
        return spans

    def _kept(self, spans: list[Span]) -> list[Span]:
        allowed, disabled = self._policy.allowed, self._policy.disabled
        if allowed or disabled:
            return [span for span in spans if span.rule not in disabled and span.value not in allowed]
        return spans

    def _blank(self, text: bytes) -> tuple[bytes, list[int]]:
        """text with NULs for its markers, which no built-in rule matches; and each marker's start and end."""
        if MARKER_START not in text:
            return text, []
        opaque = bytearray(text)
        edges: list[int] = []
        for marker in re.finditer(_MARKER, text):
            if marker[1] in self._marker_ids:
                start, end = marker.span()
                opaque[start:end] = bytes(end - start)
                edges += (start, end)
        return bytes(opaque), edges


@lru_cache(maxsize=4096)
def _is_telling(name: bytes) -> bool:
    return bool(judge.kind_of(name)) or name.lower().endswith(_HEADERS) or formats.needs_name(name)


def _is_by_chance(first: Span, value: bytes, place: jsonwalk.Place) -> bool:
    """A string that is nothing but a credential is no signature, whatever it is called."""
    return first.end - first.start < len(value.rstrip(b"=")) and place.is_signature(value)


def _is_within(span: Span, edges: list[int]) -> bool:
    index = bisect_right(edges, span.start)
    return index % 2 == 1 and span.end <= edges[index]
