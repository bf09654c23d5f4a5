"""Whether a value with no recognisable prefix is a secret, going by what its name says and how it is written."""

from __future__ import annotations

import re
from functools import lru_cache

from . import lookalikes, personal, traits, vocabulary, words
from .names import MAYBE, PASSWORD, SECRET, TOKEN, WEAK
from .styles import ARGUMENT, LITERAL, LOOSE

APP_PASSWORD = rb"[a-z]{4}(?: [a-z]{4}){3}"  # as Google shows one
JUDGED = 256  # a longer value is judged by this much, so that rejecting one never costs more
_SHORTEST = {PASSWORD: 4, SECRET: 8, MAYBE: 6, TOKEN: 8, WEAK: 20}

# Patterns are compiled on first use, by re's own cache.
# A publishable key, an account as Twilio names it, or an entry of a cache.
_TYPED_ID = rb"(?:pk_live|pk_test|phc)_\w+|[A-Z]{2}[0-9a-f]{32}|[a-z_-]{4,}:[0-9a-f]{8}-[0-9a-f-]{27}"
# On Ethereum a token is a coin, and is given by its contract's public address.
_CONTRACT = rb"0x[0-9A-Fa-f]{40}"
_A_COIN = rb"(?i)(?!.*(?:auth|access|api|bearer|refresh|session|captcha|secret|bot)).*token.*"
_NAMES_A_LOGIN = rb"(?i)(?:auth|credentials|creds)\Z"
_LOGIN = rb"(?!catalog:|commit:)[A-Za-z][\w.@-]{0,63}:(?!.*[0-9]\.[0-9])([^\s:/]{6,64})"  # no package, and no image
_NO_FORMS_FIELD = rb"(?i)\A-|\A(?:db|wifi|admin|root|smtp|master)[_-]?pass|\Apassphrase\Z"
# It begins as no time does, and does not repeat itself as a sample does.
_DRAWN_NUMBER = rb"(?=[0-9]{20,64}\Z)(?!20[0-9]{2}[01][0-9][0-3]|1[5-9]|0{4}|.*(.{8}).*\1)"
# Some words or versions, or some folders in a bucket, and a digest.
_CACHE_KEY = (
    rb"((?>(?:[A-Za-z][a-z0-9_.]{0,11}|[0-9]+\.[0-9x.]{1,6})[-/]){2,}+|[a-z]{4,}(?:/[a-z0-9_-]{1,16})*/)[0-9a-f-]{16,}"
)
_CLAUSE = rb"(?:%b){4}.*[\x80-\xbf]" % words.UNSPACED
_IDENTIFIER = rb"[-*&!@:+]*[A-Za-z_][\w'./|:=-]*[?:=]?"


def is_secret(value: bytes, kind: str, style: str, name: bytes = b"") -> bool:
    # Under other weak names, such as tokenBalance, a long number is an amount.
    if kind == WEAK and name[-3:].lower() == b"key" and re.match(_DRAWN_NUMBER, value):
        kind = TOKEN
    if b":" in value and re.search(_NAMES_A_LOGIN, name) and (login := re.fullmatch(_LOGIN, value)):
        return _is_secret(login[1], PASSWORD, LOOSE) or _is_secret(value, kind, style)
    if kind in (TOKEN, WEAK) and re.fullmatch(_CONTRACT, value) and re.fullmatch(_A_COIN, name):
        return False
    value = value[:JUDGED]
    return _is_secret(value, kind, style) or (b" " in value and _is_no_message(value, kind, style, name))


def _is_no_message(value: bytes, kind: str, style: str, name: bytes) -> bool:
    """Says whether words are a passphrase by where they stand. Under a form field's name they may be a translation."""
    if kind not in (PASSWORD, SECRET) or style == LOOSE:
        return False
    is_a_setting = not name or name.isupper() or bool(re.search(_NO_FORMS_FIELD, name))
    is_plain = value.islower() and b"," not in value
    return (is_a_setting or is_plain) and personal.is_long_phrase(value) and not lookalikes.is_no_value(value)


@lru_cache(maxsize=4096)  # code gives the same few expressions to its secrets over and over
def _is_secret(value: bytes, kind: str, style: str) -> bool:
    if style == ARGUMENT:
        return _is_secret(value, kind, LOOSE) or (kind == PASSWORD and personal.is_run_together(value))
    if (
        len(value) < _SHORTEST[kind]
        or lookalikes.is_no_value(value)
        or (style != LITERAL and lookalikes.is_expression(value))
    ):
        return False
    if is_app_password(value) or (style != LOOSE and _is_scrambled(value)):
        return True
    if kind in (PASSWORD, SECRET, MAYBE) and _is_personal(value, kind, style):
        return True
    if kind == WEAK:
        return _is_plainly_a_key(value)
    if kind == TOKEN:
        return _is_drawn(value) or (style == LITERAL and _is_made_up_token(value))
    if kind == MAYBE and re.fullmatch(rb"[a-z]{1,9}[0-9]", value):  # as many a module's name is
        return False
    if kind == MAYBE or style == LOOSE:
        return _looks_like_a_password(value) and not (style == LOOSE and lookalikes.is_technical_name(value))
    if re.search(rb"\s", value):
        return _is_passphrase(value, style)
    if lookalikes.names_a_secret(value, style == LITERAL):
        return False
    return style == LITERAL or _looks_like_a_password(value) or personal.is_plain_word(value)


def _is_personal(value: bytes, kind: str, style: str) -> bool:
    if b" " in value:
        is_sentence = kind == PASSWORD and style != LOOSE and personal.is_about_its_owner(value)
        return is_sentence or (kind != MAYBE and personal.is_numbered_phrase(value))
    # Under any other name, words in small letters are as often what a secret is called.
    return (kind == PASSWORD or not value.islower()) and personal.is_password(value)


def is_app_password(value: bytes) -> bool:
    if not re.fullmatch(APP_PASSWORD, value):
        return False
    # Four short words of a sentence have a vowel each, and read as words.
    return not (all(re.search(rb"[aeiouy]", group) for group in value.split()) and words.reads_as_words(value))


def _is_drawn(value: bytes) -> bool:
    if len(value.split()) > 1 or not value.isascii():
        return False
    if value.isdigit() or value.startswith(b"0x"):
        return len(value) >= 20
    if traits.has_drawn_part(value):  # words may lead up to it
        return True
    if (
        re.search(rb"[\\|()\[\]]", value)
        or traits.letters_read_as_words(value)
        and not re.fullmatch(rb"[0-9a-f-]+", value)
    ):
        return False
    return len(value) >= 16 or not re.fullmatch(rb"[a-z_.-]+|[A-Z_.-]+", value)


def _is_scrambled(value: bytes) -> bool:
    """Says whether the value is drawn from the whole keyboard, as by a password manager or for WordPress's salts.

    The signs in such a value mean nothing.
    """
    if len(value) < 16 or not re.fullmatch(rb"[ -\[\]-~]+", value) or value.count(b" ") > len(value) // 48 * 5:
        return False
    return bool(re.search(rb"[!@#$%^&*~?<>]", value)) and traits.is_jumbled(value)


def _is_made_up_token(value: bytes) -> bool:
    """Recognises a token that a person made up, such as dev-token-2024."""
    is_numbered = re.fullmatch(rb"(?=.{12})[A-Za-z][\w!-]*[0-9]{3}[\w!-]*", value)
    return bool(is_numbered) and not lookalikes.names_a_secret(value, is_literal=True)


def _is_plainly_a_key(value: bytes) -> bool:
    if not re.fullmatch(rb"(base64:|[0-9]+\|)?[\w+/=.,~-]+(:[\w+/=-]{16,})?", value) or len(set(value)) <= 8:
        return False
    if re.search(rb"\.[a-z]{2,4}\Z|/.*\.[a-z]{5,8}\Z", value) or re.fullmatch(_TYPED_ID, value) or value.isdigit():
        return False
    if (cached := re.fullmatch(_CACHE_KEY, value)) and re.search(rb"[g-z][a-z]{2}|\Av[0-9]", cached[1]):
        return False
    return _is_drawn(value) and not words.reads_as_words(value)


def _looks_like_a_password(value: bytes) -> bool:
    """Says whether the value would stand out from the code or the sentence around it."""
    if re.search(rb"\s", value):
        is_participle = re.match(rb"[a-z]+(?:ed|ing|ly) ", value)  # "stored somewhere safe enough"
        return value.count(b" ") > 2 and value.islower() and traits.is_word_list(value, b" ") and not is_participle
    if len(value) < 6 or re.fullmatch(_CLAUSE, value):
        return False
    if not re.search(rb"[A-Za-z]", value):
        return bool(re.fullmatch(rb"[0-9]+|[0-9]{4,}(-[0-9]{4,})+|[\x80-\xff]{6,}[0-9]{2,}\W?", value))
    if traits.has_drawn_part(value):
        return True
    if traits.is_word_list(re.sub(rb"[0-9](?=-)", b"", value, count=1), b"-?"):
        return value.islower() or personal.has_own_words(value)  # unlike a header's name, or a class's
    if re.match(rb"[A-Z]{3,}_[A-Za-z0-9]", value):  # a constant
        return False
    if not re.fullmatch(_IDENTIFIER, value):
        has_sign_of_one = re.search(rb"[0-9]|[A-Za-z][!@#$%^&*+]+[A-Za-z]", value)
        return bool(has_sign_of_one) or _is_drawn(value) or traits.is_jumbled(value)
    if traits.has_code_word(value):
        return bool(re.fullmatch(rb"[A-Za-z]+[0-9]{3,}", value))  # Secret2024
    if not traits.letters_read_as_words(value):
        return len(value) >= 10 or bool(re.search(rb"[0-9]", value))
    has_a_number = re.search(rb"[0-9]{2}", value) or (value.isalnum() and not value.isalpha())
    return bool(has_a_number) or personal.is_joined_with_a_digit(value)


def _is_passphrase(value: bytes, style: str) -> bool:
    """Says whether a value with spaces is a passphrase.

    Words with spaces are more often a label, a message or a scrap of code between two strings.
    """
    if value != value.strip() or b"\n" in value or len(value) > 200 or re.match(rb"[,+.%)]|![A-Za-z]+ ", value):
        return False
    parts = value.lower().split()
    is_worded = not vocabulary.PROSE.isdisjoint(parts)
    if re.search(rb"[A-Za-z][0-9!@#$]|[0-9!@#$][A-Za-z]|\xc3.[0-9]", value.rstrip(b"!")):
        is_sentence = is_worded and (style != LITERAL or lookalikes.mentions_a_secret(value))
        return not is_sentence and not value.endswith((b".", b":", b"?"))
    if not re.fullmatch(rb"[A-Za-z]+( [A-Za-z]+| [0-9]+)+!?|[0-9]{3,}( [0-9]{3,})+", value):
        return False
    if lookalikes.is_label(value):
        return False
    if is_worded or not vocabulary.CODE.isdisjoint(parts):
        known = sum(part in vocabulary.PROSE or part in vocabulary.CODE for part in parts)
        return style == LITERAL and value.islower() and known * 2 < len(parts)
    if len(parts) > 2 and (value.islower() or value.istitle()):
        return True
    return style == LITERAL and (not value[:1].isupper() or bool(re.search(rb"[0-9]{2}", value)))
