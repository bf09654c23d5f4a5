"""What a value is made of: drawn letters, a programmer's terms, or a person's own words."""

from __future__ import annotations

import re

from . import vocabulary, words

_STAND_INS = (b"test", b"fake", b"mock", b"sample", b"some")
# A pattern, an alphabet, a template or an address.
_STRUCTURED = rb"a-z|A-Z|0-9|lmnopq|\(\?:|%[sd]\W|\$\{|\{\{|@[\w.-]+\.[a-z0-9]+\Z"


def letters_read_as_words(value: bytes) -> bool:
    return words.reads_as_words(re.sub(rb"[0-9]+(?![A-Za-z0-9])", b"", value))


def has_code_word(value: bytes) -> bool:
    """Says whether the value has a word of code. Short ones do not count in random text, where they occur by chance."""
    found = vocabulary.CODE.intersection(words.split(value))
    is_snake_case = len(found) > 1 and re.fullmatch(rb"[a-z]+(?:_[a-z]+)+", value)
    return bool(is_snake_case) or any(len(word) > 4 for word in found) or (bool(found) and letters_read_as_words(value))


def has_common_word(value: bytes) -> bool:
    return has_code_word(value) or not vocabulary.PROSE.isdisjoint(words.split(value))


def has_drawn_part(value: bytes) -> bool:
    return any(not words.reads_as_words(part) for part in re.findall(rb"[A-Za-z0-9]{12,}", value))


def own_words(value: bytes) -> list[bytes]:
    return [
        word for word in words.split(value) if len(word) > 3 and word not in vocabulary.CODE and word not in _STAND_INS
    ]


def is_word_list(value: bytes, glue: bytes) -> bool:
    """Recognises three or more words that make neither a sentence nor a programmer's name."""
    if not re.fullmatch(
        rb"[a-z]{3,}+(?:%b[a-z]{3,}+){2,}|[A-Z][a-z]{2,}+(?:%b[A-Z][a-z]{2,}+){2,}" % (glue, glue), value
    ):
        return False
    parts, own = words.split(value), own_words(value)
    return len(own) >= max(3, len(parts) - 1) and vocabulary.PROSE.isdisjoint(parts)


def is_jumbled(value: bytes) -> bool:
    """Recognises letters that spell nothing, and stand among many signs or seldom repeat and are of both cases."""
    if len(value) < 10 or re.search(_STRUCTURED, value):
        return False
    head = value[:32]
    capitals, smalls = (len(re.findall(letters, head)) for letters in (rb"[A-Z]", rb"[a-z]"))
    has_many_signs = len(value) >= 32 and len(set(re.findall(rb"[!@#$%^&*]", value))) > 3  # as Django draws them
    is_varied = has_many_signs or (min(capitals, smalls) >= 2 and len(set(head)) * 3 >= len(head) * 2)
    return is_varied and not letters_read_as_words(value)
