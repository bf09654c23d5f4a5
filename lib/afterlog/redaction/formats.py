"""Credentials that are known by their own shape: the rules that have an `anchor`."""

from __future__ import annotations

import re

from . import layers, words
from .patterns import regex, secret_group
from .spans import Span

Rule = dict[str, str]

_WORD_REST = rb"[A-Za-z0-9_]*"
_NEEDED_NAMES = rb"(?i)card|cc.?n|(?:\b|_)pan\b|mnemonic|seed|(?:recovery|backup|wallet).?(?:phrase|words)"


def trigger(rule: Rule) -> str:
    return rule["anchor"]


def needs_name(name: bytes) -> bool:
    """Is there a format that counts only beside this name? Then a JSON member is searched as `name: value`."""
    return bool(re.search(_NEEDED_NAMES, name))


def find(rule: Rule, text: bytes) -> list[Span]:
    pattern = regex("".join(f"(?:{rule[part]})" for part in ("lead", "anchor", "rest") if part in rule))
    group, word_rest = secret_group(pattern), re.compile(_WORD_REST)
    # Of two formats that match, the one that spells out more is the more specific.
    rank = -1 - len(re.sub(r"\[[^]]*\]|\{[^}]*\}|\([^)]*\)|\\", "", rule["anchor"]))
    spans, position, retries = [], 0, 0
    while match := pattern.search(text, position):
        start, end = match.span(group)
        if ("anywhere" in rule or layers.starts_word(text, match.start())) and not _is_wordy(rule, text, start, end):
            tail = word_rest.match(text, end)
            position = end = tail.end() if tail else end
            spans.append(Span(start, end, rule["id"], rank, text[start:end]))
            retries = 0
        elif retries < 4:  # a real token may begin within a false one, as in task-sk-…
            position, retries = match.start() + 1, retries + 1
        else:
            position, retries = match.end(), 0
    return spans


def _is_wordy(rule: Rule, text: bytes, start: int, end: int) -> bool:
    if "random" not in rule:
        return False
    parts = re.split(rb"[_.-]", text[start : min(end, start + 256)])
    if any(len(part) >= 20 and not words.reads_as_words(part) for part in parts):
        return False
    return words.reads_as_words(b" ".join(parts[1:] or parts))
