"""Tests of a format that no pattern can make. Each takes a value and the text before it, and gives the part to mask."""

from __future__ import annotations

import re

from . import words

Part = tuple[int, int] | None

# Prose cannot go twelve words without one of these, and BIP-39's English list has none of them.
_FUNCTION_WORDS = (
    rb"\b(?:the|and|for|are|was|with|from|not|but|has|its|your|which|should|would|could|been|were|these|those|their"
    rb"|than|does|our|words|mnemonic)\b"
)
_SHORTEST_SEED = 12
_FEWEST_STEPS = 9  # of the 15 between the bytes of the shortest key


def card_number(value: bytes, before: bytes) -> Part:
    digits = [digit - ord("0") for digit in value if digit not in b" -"]
    if len(set(digits)) <= 3 or before.endswith(b"."):  # a processor's test card, or a fraction
        return None
    luhn = sum(sum(divmod(digit * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    # A mistyped number gives away nearly as much, but only its name can tell of it.
    if luhn % 10 == 0 or re.search(rb"(?i)(?:card|cc)[ _-]?(?:number|num|no)\W{1,6}\Z", before):
        return 0, len(value)
    return None


def seed_phrase(value: bytes, _before: bytes) -> Part:
    """Finds a run of words with no grammar in it. Spares the phrases that tools use as samples, which repeat a word."""
    start = 0
    for end, next_start in [*(word.span() for word in re.finditer(_FUNCTION_WORDS, value)), (len(value), 0)]:
        run = list(re.compile(rb"[a-z]+").finditer(value, start, end))
        distinct = {word[0] for word in run}
        if len(run) >= _SHORTEST_SEED and len(distinct) > 8 and sum(map(len, distinct)) >= 4 * len(distinct):
            # A lone word on a row of its own, after a whole phrase, is the start of whatever follows.
            is_over = len(run) % 3 == 1 and b"\n" in value[run[-2].end() : run[-1].start()]
            return run[0].start(), run[-2 if is_over else -1].end()
        start = next_start
    return None


def _mixed_case(value: bytes, _before: bytes) -> Part:
    """Accepts a value that mixes cases and reads as no words. Digests and most ids are in one case; names are words."""
    body = max(re.split(rb"[_.-]", value), key=len)
    capitals = len(re.findall(rb"[A-Z]", body))
    smalls = len(re.findall(rb"[a-z]", body))
    is_drawn = 8 * min(capitals, smalls) >= len(body) and not words.reads_as_words(re.sub(rb"[0-9]{2,}", b" ", body))
    return (0, len(value)) if is_drawn else None


def _drawn(value: bytes, _before: bytes) -> Part:
    """Accepts letters and digits that no person put together, with no part that is a word."""
    parts = re.split(rb"[_/-]", value)
    if any(len(part) > 4 and part.isalpha() and words.reads_as_words(part) for part in parts):
        return None
    is_mixed = re.search(rb"[0-9]", value) and re.search(rb"[A-Za-z]", value)
    return (0, len(value)) if (is_mixed or value.isalpha()) and not words.reads_as_words(value) else None


def _drawn_bytes(value: bytes, _before: bytes) -> Part:
    """Accepts a list of bytes in which few steps from one to the next are alike.

    A blank key repeats one byte, and a sample's counts up.
    """
    items = re.findall(rb"-?\b(?:0x[0-9A-Fa-f]{1,2}|[12]?[0-9]{1,2})(?=,|\Z)", value)
    numbers = [int(item, 16 if b"x" in item else 10) for item in items]
    steps = {later - earlier for earlier, later in zip(numbers, numbers[1:], strict=False)}
    return (0, len(value)) if len(numbers) > value.count(b",") and len(steps) >= _FEWEST_STEPS else None


CHECKS = {
    "drawn": _drawn,
    "drawn-bytes": _drawn_bytes,
    "card-number": card_number,
    "seed-phrase": seed_phrase,
    "mixed-case": _mixed_case,
}
