"""Passwords as people make them up: words of their own, with a number, a sign, or digits for letters."""

from __future__ import annotations

import re

from . import commonplace, lookalikes, traits, vocabulary, words

_FOR_LETTERS = rb"(?<=[A-Za-z])[013457@$!]{1,2}(?=[a-z])"
_AS_LETTERS = bytes.maketrans(b"013457@$!", b"oieastasi")
_ONE_WORD = rb"[!#%&*?^~]?[A-Za-z0-9][\w!@#$%^&*?+~.=-]{5,63}"
_SIGN = rb"[#%^~]|[A-Za-z][!?@$&*](?![A-Za-z]+\.)"
# A branch, a host, an exclamation, or an attribute of an object.
_NAME_IN_SMALL_LETTERS = rb"[a-z]+[-_][a-z]+[-_][0-9]|[a-z]+-[a-z]+[0-9!?]|[a-z0-9_-]+(?:\.[a-z][a-z0-9_-]*)+"
_JOINED_WITH_A_DIGIT = (  # two words in small letters with a hyphen are a branch's name, or a host's
    rb"(?:[A-Z][a-z][a-z0-9]+|[a-z]{4,}(?=_|-[a-z]+-))(?:[_-][A-Za-z][a-z]{2,})+[0-9]"
)
_ENDING = rb"(?:ed|ing|ly|ion|ble|[ae]n(?:t|ce)|ive|ate|ous|al|ity|ist|[sa]tic|ness|[oa]ry|i[sz]e|ure|[ei]r|or)s?\Z"
_RUN_TOGETHER = rb"[a-z]{4,}+(?:[_-][a-z]{4,}|[A-Z][a-z]{3,})?"
_PHRASE = rb"[A-Za-z][A-Za-z0-9'-]*(?:(?:[,.!]? | [&+-] )\(?[A-Za-z0-9][A-Za-z0-9'-]*\)?)+[!?.@#$%&*]{0,3}"
_ENDS_IN_A_NUMBER = rb"[ (a-z][0-9]{2,}\W*\Z"


def is_password(value: bytes) -> bool:
    """Recognises one such as Walnut-Dolphin-81, W4lnut-rabbit or MarbleRaven!."""
    if not re.fullmatch(_ONE_WORD, value) or re.fullmatch(_NAME_IN_SMALL_LETTERS, value):
        return False
    if lookalikes.is_technical_name(value) or value.isupper():  # or a constant
        return False
    spelled = re.sub(_FOR_LETTERS, lambda stand_in: stand_in[0].translate(_AS_LETTERS), value)
    parts = _without_numbers(spelled)
    own = _own(parts)
    if not own or len(own) * 2 < len(parts) or _has_a_term(parts):
        return False
    return bool(re.search(rb"[0-9]", value)) or (len(parts) > 1 and bool(re.search(_SIGN, value))) or len(own) > 2


def is_joined_with_a_digit(value: bytes) -> bool:
    """Recognises a person's password such as maple_river7, unless it has a word of code or of a sentence."""
    return bool(re.fullmatch(_JOINED_WITH_A_DIGIT, value)) and not traits.has_common_word(value)


def is_run_together(value: bytes) -> bool:
    """Recognises words run together, such as ilovechelsea or blueWalnut.

    They are too long for most single words, and have neither their endings nor terms of code.
    """
    if len(value) < 11 or not re.fullmatch(_RUN_TOGETHER, value) or lookalikes.is_no_value(value):
        return False
    if re.search(_ENDING, value) or not vocabulary.ORDINARY.isdisjoint(words.split(value)):
        return False
    if not (value.isalpha() and value.islower()):
        return not traits.has_common_word(value) and not lookalikes.mentions_a_secret(value)
    return not any(len(term) > 3 and term in value for term in vocabulary.CODE)


def is_plain_word(value: bytes) -> bool:
    """Recognises a word that could be a weak password, and would be an odd name for a variable or a type."""
    if len(value) < 6:
        return False
    if re.fullmatch(rb"[a-z]+(-[a-z]+){2,}|[a-z]+", value):
        return len(traits.own_words(value)) * 2 > len(words.split(value))
    if traits.is_word_list(value, b"[_.]"):
        return True
    is_adorned = re.fullmatch(rb"[A-Za-z]+-[A-Za-z]+[0-9]?|[A-Za-z]+[!#$%]+", value)
    return bool(is_adorned) and not traits.has_common_word(value)


def has_own_words(value: bytes) -> bool:
    """Says whether most of the value's words are rare in software."""
    parts = _without_numbers(value)
    return len(_own(parts)) * 2 > len(parts)


def is_numbered_phrase(value: bytes) -> bool:
    """Recognises a passphrase that ends in a number, as a label or a message seldom does in any language."""
    parts = _words_of(value) if re.search(_ENDS_IN_A_NUMBER, value) else []
    return len(_own(parts)) > max(1, sum(len(word) > 1 for word in parts) // 2)


def is_about_its_owner(value: bytes) -> bool:
    """Recognises a passphrase such as "My dog Rex is 7 years old", by its number and its first person."""
    parts = _words_of(value) if re.match(rb"(?i)(?:i|my) ", value) else []
    return len(parts) > 3 and bool(_own(parts) and re.search(rb" [0-9]", value))


def is_long_phrase(value: bytes) -> bool:
    """Recognises four or more words, with any capitals and punctuation, that lack the short words of a sentence."""
    parts = _words_of(value)
    if len(parts) < 4 or min(map(len, parts)) < 3 or _has_a_term(parts):
        return False
    return len(_own(parts)) >= len(parts) - 1 and not (value[:1].isupper() and value.endswith((b".", b"?")))


def _words_of(phrase: bytes) -> list[bytes]:
    """Lists the words of what could be a passphrase; none, if it could not."""
    if not re.fullmatch(_PHRASE, phrase) or lookalikes.is_label(phrase):
        return []
    return _without_numbers(phrase)


def _without_numbers(value: bytes) -> list[bytes]:
    return [word for word in words.split(value) if word.isalpha()]


def _own(parts: list[bytes]) -> list[bytes]:
    return [word for word in parts if len(word) > 2 and word not in commonplace.WORDS and re.search(rb"[aeiouy]", word)]


def _has_a_term(parts: list[bytes]) -> bool:
    return not (vocabulary.CODE.isdisjoint(parts) and vocabulary.PROSE.isdisjoint(parts))
