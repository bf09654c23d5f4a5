"""The built-in rules, from the data in rules/."""

from __future__ import annotations

import os
import re

from ..base.keyed import hashed
from . import blobs, formats, keys, layers, margins, names
from .formats import Rule as Rule
from .named import cue_triggers, cues, cues_abroad
from .patterns import regex
from .spans import CONTEXT, Span
from .styles import LITERAL

_HERE = os.path.dirname(__file__)
_NAMED = os.path.join(_HERE, "named")
_RULES = os.path.join(_HERE, "rules")
_SHARE_A_PASS = ("calls", "continuations", "inserts", "commands")  # their cues are few, and seldom under way


def _files(folder: str, suffix: str) -> list[bytes]:
    contents = []
    for name in sorted(os.listdir(folder)):
        if name.endswith(suffix):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:
                contents.append(file.read())
    return contents


def version(fields: bytes) -> str:
    """Hashes the rules, the code that applies them, and the code that declares the records' fields."""
    return hashed(b"\0".join([fields, *_files(_RULES, ".toml"), *_files(_HERE, ".py"), *_files(_NAMED, ".py")]), 6)


def read_rules() -> list[Rule]:
    import tomllib

    rules = []
    for name in sorted(os.listdir(_RULES)):
        with open(os.path.join(_RULES, name), "rb") as file:
            for rule_id, fields in tomllib.load(file).items():
                present = {key: _with_margins(str(value)) for key, value in fields.items() if value}
                rules.append({"id": rule_id, "field": name.removesuffix(".toml"), **present})
    return rules


def _with_margins(field: str) -> str:
    for name, pattern in margins.IN_RULES.items():
        field = field.replace(name, pattern)
    return field


class Catalog:
    """The rules, and the numbered triggers that say which of them a text needs."""

    def __init__(self, rules: list[Rule], *more_triggers: str) -> None:
        """Numbers the triggers. more_triggers pick a line for the scanner, and call for no rule."""
        self.rules, self._more_triggers = rules, more_triggers
        self._named = [rule for rule in rules if "names" in rule]
        self._labels: dict[bytes, str] = {}
        self._triggered = [rule for rule in rules if "anchor" in rule or "trigger" in rule]
        # For each trigger of named/, the cues that it stands for, by their reader.
        cued = [cues_abroad.ABROAD, cue_triggers.STARTING_AT_TOKEN, cues.RARE]
        self._abroad = len(self._triggered)
        self._of_several_readers = set(range(self._abroad, self._abroad + len(cued)))
        cued += ({reader: [cue]} for reader, shown in cues.IN_ENGLISH.items() for cue in shown)
        self._cues = dict(enumerate(cued, len(self._triggered)))
        after_cues = len(self._triggered) + len(cued)
        self.keys, self.base64 = frozenset([after_cues]), frozenset([after_cues + 1])

    @property
    def triggers(self) -> list[str]:
        """Lists the triggers in the order of their numbers. Only a run that compiles them needs them."""
        return [
            *map(formats.trigger, self._triggered),
            cue_triggers.trigger(cues_abroad.ANY_WORD_ABROAD),
            cue_triggers.trigger(cue_triggers.LIKE_A_COUNT),
            cue_triggers.trigger(cues.ANY_RARE),
            *(cue_triggers.trigger(cue) for shown in cues.IN_ENGLISH.values() for cue in shown),
            keys.TRIGGER,
            blobs.TRIGGER,
            *layers.TRIGGERS,
            *self._more_triggers,
        ]

    @property
    def families(self) -> list[list[int]]:
        """Groups the triggers that suit one automaton: a reader's cues begin alike, and base64's goes with nothing."""
        own = {reader: sorted(self.cuing(reader) - self._of_several_readers) for reader in cues.IN_ENGLISH}
        shared = [number for reader in _SHARE_A_PASS for number in own.pop(reader)]
        return [*own.values(), shared, [*self.base64]]

    def _rules_of(self, triggered: set[int]) -> list[Rule]:
        return [self._triggered[number] for number in sorted(triggered) if number < len(self._triggered)]

    def find(self, text: bytes, triggered: set[int]) -> list[Span]:
        spans = []
        for rule in self._rules_of(triggered):
            spans += formats.find(rule, text) if "anchor" in rule else _find_in_context(rule, text)
        return spans

    def prefixed(self, triggered: set[int]) -> list[str]:
        """Lists the ids of the triggered rules whose trigger is the start of the secret itself."""
        return [rule["id"] for rule in self._rules_of(triggered) if "anchor" in rule and "near" not in rule]

    def awaiting(self, text: bytes, triggered: set[int]) -> list[Rule]:
        """Lists the triggered rules whose `near` the text shows."""
        return [rule for rule in self._rules_of(triggered) if "near" in rule and regex(rule["near"]).search(text)]

    def is_local(self, number: int) -> bool:
        """Says whether a trigger tells only of the text near its end.

        A word abroad does not: it makes its glued forms count anywhere.
        """
        return number < len(self._triggered) or (number in self._cues and number != self._abroad)

    def starts_in_row(self, number: int) -> bool:
        """Says whether a trigger's own row shows if it leads to anything: a finding, or a state for the next row."""
        return number in self._cues or formats.stays_in_row(self._triggered[number])

    def cuing(self, reader: str) -> set[int]:
        """Gives the numbers of the triggers that call for a reader in named/."""
        return {number for number, cued in self._cues.items() if reader in cued}

    def cued(self, triggered: set[int]) -> cues.Cues:
        """Gives, for each reader in named/ that a text needs, the cues that the text shows."""
        cued: cues.Cues = {}
        for number in sorted(triggered & self._cues.keys()):
            for reader, shown in self._cues[number].items():
                cued.setdefault(reader, []).extend(f"(?m){cue}" for cue in shown)
        return cued

    def label(self, name: bytes, kind: str) -> str:
        """Gives the rule to credit with a value that was found by this name."""
        if name not in self._labels:
            if len(self._labels) > 10_000:
                self._labels.clear()
            flat = name.lower().translate(None, b"_-. ").decode("latin-1")
            self._labels[name] = next((rule["id"] for rule in self._named if re.search(rule["names"], flat)), "")
        return self._labels[name] or ("password" if kind == names.PASSWORD else "secret-assignment")


def _find_in_context(rule: Rule, text: bytes) -> list[Span]:
    from . import judge  # late, as most inputs give it nothing to judge

    spans = []
    for match in regex(rule["pattern"]).finditer(text):
        if "unless" in rule and re.search(rule["unless"].encode(), match[0]):
            continue
        group = match.lastindex or 0
        start, end = match.span(group)
        ranges = [(start, end)]
        if "each" in rule:
            ranges = [
                (start + part.start(1), start + part.end(1)) for part in regex(rule["each"]).finditer(match[group])
            ]
        for start, end in ranges:
            if end - start > 2 and text[start] == text[end - 1] and text[start] in b"\"'":
                start, end = start + 1, end - 1
            if judge.is_secret(text[start:end], rule["kind"], rule.get("style", LITERAL)):
                spans.append(Span(start, end, rule["id"], CONTEXT, text[start:end]))
    return spans
