"""Credentials that are known by their own shape: the rules that have an `anchor`.

A shape is `lead`, `anchor` and `rest` in a row. Its group named `secret` is masked, or else all of it. Other fields:

    trigger    picks the lines to look at, where the anchor would pick too many
    starts     each of these comes before the trigger in turn, so that the fast engine searches for it as a whole
    one_of     words, in any case, of which one comes first
    anywhere   it may begin within a word
    random     it must not read as words
    near       it counts only as a whole word close to this: a public id, or a telling name. With a `check`, one that
               is found vouches for the next, as in a table's column
    unless     it does not count if this is found in the word that the secret ends
    check      a test that no pattern can make, from checks.py
    generic    any other rule that finds the value names it better; within a digest it is there by chance

{gap} stands for white space with any line numbers in it, and {raw gap} for the same in a trigger.
"""

from __future__ import annotations

import re
from functools import cache

from . import blobs, layers, words
from .checks import CHECKS
from .patterns import regex, secret_group
from .spans import ASSIGNMENT, Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

Rule = dict[str, str]

_NEEDED_NAMES = rb"(?i)card|cc.?n|(?:\b|_)pan\b|mnemonic|seed|(?:recovery|backup|secret|wallet).?(?:phrase|words)"
_BEFORE, _AFTER = 100, 300  # how far a shape may stand from what it must be near
_LONGEST_NEAR = 600
_TOKEN_BYTES = blobs.DIGITS + b"_-"
_WORD_BYTES = _TOKEN_BYTES.translate(None, b"+/")
_MAY_MATCH_A_NEWLINE = r"\\[nsWD]|\[\^|\(\?[a-z]*s"
_WORD_REST = rb"\w*"
_NEXT_PART = rb"[-.+~]{1,2}(\w+)"
_IN_A_DIGEST = rb"sha[0-9]+[=:-][\w-]*\Z"
_FILLED_IN = rb"(?s).{0,24}?(?>[\W_]{0,2}(.)\1{3,}+)++.{0,4}"
_INSTRUCTION = rb"(?i)[_.-](?:your|replace|placeholder|insert|paste)[_.-]|[_.-]here\Z"


def trigger(rule: Rule) -> str:
    sought = rule.get("trigger") or rule.get("near") or rule["anchor"]
    # Given one group of them, hyperscan would search for what they have in common, or for nothing.
    starts = rule.get("starts", "").split() or [f"(?i:{word})" for word in rule.get("one_of", "").split()]
    return "|".join(start + sought for start in starts) or sought


def stays_in_row(rule: Rule) -> bool:
    return "anchor" in rule and "near" not in rule and not re.search(_MAY_MATCH_A_NEWLINE, _shape(rule))


def _shape(rule: Rule) -> str:
    shape = "".join(f"(?:{rule[part]})" for part in ("lead", "anchor", "rest") if part in rule)
    return f"(?i:{'|'.join(rule['one_of'].split())}){shape}" if "one_of" in rule else shape


def vouches(rule: Rule) -> bool:
    return "check" in rule


def needs_name(name: bytes) -> bool:
    """Says whether some format counts only beside this name. Then a JSON member is searched as `name: value`."""
    return bool(re.search(_NEEDED_NAMES, name))


def is_placeholder(value: bytes) -> bool:
    """Recognises a vendor's prefix followed by one repeated character, or by words that say what goes there."""
    value = value[:256]
    if re.search(rb"(.)\1{7}|([xX0*]{4}[_-]){2}", value) and re.fullmatch(_FILLED_IN, value):
        return True
    return bool(re.search(_INSTRUCTION, value)) and is_wordy(value)


def find(rule: Rule, text: bytes, is_near: bool = False) -> list[Span]:
    """Finds the rule's format in text. is_near says that what the rule must be near came just before the text."""
    pattern = regex(_shape(rule))
    rank = ASSIGNMENT + 1 if "generic" in rule else _rank(rule["anchor"])
    ranges = _near(rule, pattern, text, is_near) if "near" in rule else _anywhere(rule, pattern, text)
    return [Span(start, end, rule["id"], rank, text[start:end]) for start, end in ranges]


@cache
def _rank(anchor: str) -> int:
    """Ranks a format by its anchor. Of two that match, the one that spells out more is the more specific."""
    return -1 - len(re.sub(r"\[[^]]*\]|\{[^}]*\}|\([^)]*\)|\\", "", anchor))


def _anywhere(rule: Rule, pattern: re.Pattern[bytes], text: bytes) -> Iterator[tuple[int, int]]:
    position, retries, group = 0, 0, secret_group(pattern)
    while match := pattern.search(text, position):
        if ("anywhere" in rule or layers.starts_word(text, match.start())) and (found := _secret(rule, match, group)):
            position, retries = _token_end(text, found[1]), 0
            yield found[0], position
        elif retries < 4:  # a real token may begin within a false one, as in task-sk-…
            position, retries = match.start() + 1, retries + 1
        else:
            position, retries = match.end(), 0


def _near(rule: Rule, pattern: re.Pattern[bytes], text: bytes, is_near: bool) -> Iterator[tuple[int, int]]:
    searched_to, group = 0, secret_group(pattern)
    signs = [(0, 0)] if is_near else (sign.span() for sign in regex(rule["near"]).finditer(text))
    for sign_start, sign_end in signs:
        for first, last in ((sign_start - _BEFORE, sign_start), (sign_end, sign_end + _AFTER)):
            position = max(first, searched_to)
            while position < last and (match := pattern.search(text, position, last + _LONGEST_NEAR)):
                if match.start() >= last:
                    break
                position = match.end()
                is_apart = match.end() <= sign_start or match.start() >= sign_end
                found = _secret(rule, match, group) if is_apart else None
                # A check may leave out the end of a match, such as the first word of the next row.
                if found and _is_whole(text, match.start(), found[1] if "check" in rule else match.end()):
                    yield found
                    if vouches(rule) and match.start() >= sign_end:
                        last = max(last, match.end() + _AFTER)
            searched_to = max(searched_to, last)


def _is_whole(text: bytes, start: int, end: int) -> bool:
    if start and text[start - 1] in _TOKEN_BYTES and not layers.ends_in_escape(text, start):
        if text[start - 1] not in b"+-" or text[start - 2 : start - 1] not in (b"", b"\n"):  # but for a diff's sign
            return False
    return end == len(text) or text[end] not in _TOKEN_BYTES


def _secret(rule: Rule, match: re.Match[bytes], group: int) -> tuple[int, int] | None:
    """Gives the range to mask, if the match passes the rule's tests."""
    start, end = match.span(group)
    value = match.string[start : min(end, start + 1024)]
    if ("random" in rule and is_wordy(value)) or is_placeholder(value):
        return None
    before = match.string[max(0, start - 40) : start]
    if "unless" in rule and regex(rule["unless"]).search(before[len(before.rstrip(_WORD_BYTES)) :] + value):
        return None
    if "generic" in rule and re.search(_IN_A_DIGEST, before):
        return None
    if "check" not in rule:
        return start, end
    part = CHECKS[rule["check"]](value, before)
    return part and (start + part[0], end - len(value) + part[1])


def is_wordy(value: bytes) -> bool:
    parts = re.split(rb"[_.-]", value[:256])
    if any(len(part) >= 20 and not words.reads_as_words(part) for part in parts):
        return False
    return words.reads_as_words(b" ".join(parts[1:] or parts))


def _token_end(text: bytes, end: int) -> int:
    """Extends a token's end over whatever is drawn and joined on, as vendors lengthen their tokens and add parts."""
    rest = re.compile(_WORD_REST).match(text, end)
    assert rest
    position = end = rest.end()
    while position - end < 12 and (part := re.compile(_NEXT_PART).match(text, position)):
        position = part.end()
        if len(part[1]) >= 8 and not part[1].isdigit() and not words.reads_as_words(part[1]):
            end = position
    return end
