"""Which values are masked with no name beside them, once they have been found, and in which spellings."""

from __future__ import annotations

import re
from binascii import a2b_base64, b2a_base64

from . import blobs, judge, layers, names, personal, vocabulary, words
from .patterns import regex
from .styles import LOOSE

_SHORTEST, _SHORTEST_RUN, _SHORTEST_PHRASE, _LONGEST = 8, 12, 15, 4096
# A host and its port, or an image and its version.
_ADDRESS = rb"(?:[a-z][a-z0-9.-]*|[0-9]+(?:\.[0-9]+){3}):[0-9][0-9.]{0,6}"
_IDENTIFIER = rb"[a-z]\w*[_A-Z]\w*|[A-Z0-9]+_[A-Z0-9_]+|.*\..*"
# A product's or a person's name need not read as a word.
_SPEAKABLE = rb"(?=(?:.*[aeiouy]){2})(?!.*[^aeiouy.]{5})[a-z]+(?:\.[a-z]+)?|[A-Z][a-z]+(?:SQL|DB|MQ)"
_LONG_WORD = rb"[A-Za-z][a-z]{1,15}(?:ation|ility|ically)|[A-Z][a-z]{1,18}(?:dung|tung|rung|keit|schaft)"
_TELLING = (b"pass", b"password", b"secret", b"token", b"key")
# What a finding may have taken in after its value: another setting, more of a command, or cat's signs for a row's end.
_TAIL = rb"[,;&] ?[A-Za-z][\w -]*=|(?:&&|\|\|?|;|>>?)[a-z./~_-]*\Z|(?:\^M\$?|\$)\Z"
_OLD_AND_NEW = rb"([^/|#]+)[/|#][A-Za-z_.]{3,40}=(.+)"  # in sed's s/NAME=old/NAME=new/
_RESPELLED = {"form": (b" ", b"+"), "sql": (b"'", b"''")}
_IN_A_FORM = rb"[A-Za-z][a-z]+(?:\+(?:[A-Za-z][a-z]*|[0-9]+))+"
_LIST = rb"[\w-]{12,}(?:,[\w-]{12,})+"


def spellings(value: bytes) -> list[bytes]:
    """Gives what a finding holds that is worth masking elsewhere.

    A finding takes in all that might be part of the secret, in the encoding of its place. Elsewhere it stands bare.
    """
    if len(value) > _LONGEST or b"\n" in value or b"\0" in value:
        return []
    found = [value, re.split(_TAIL, value)[0].rstrip(b".,;:!?"), re.sub(rb"\\(\W)", rb"\1", value)]
    if re.fullmatch(_LIST, value):
        found += value.split(b",")
    if replaced := re.fullmatch(_OLD_AND_NEW, value):
        found += (half for half in replaced.groups() if judge.is_secret(half, names.PASSWORD, LOOSE))
    found += (layer.peel(value) for layer in layers.LAYERS if layer.occurs_in(value))
    found.append(decoded(value, "sql"))
    if re.fullmatch(_IN_A_FORM, value):
        found.append(decoded(value, "form"))
    if len(value) % 4 == 0 and re.fullmatch(rb"[A-Za-z0-9+/]+={0,2}", value):
        content = a2b_base64(value).strip()
        if content.decode(errors="surrogateescape").isprintable():
            found.append(content)
    found += [login[1] for spelling in found if (login := re.fullmatch(rb"[A-Za-z][\w.@-]{1,63}:(.+)", spelling))]
    return [spelling for spelling in dict.fromkeys(found) if b"\n" not in spelling and _may_spread(spelling)]


def encodings(value: bytes) -> list[tuple[str, bytes]]:
    """Gives the forms that no layer is taken off: a form's, SQL's, and base64 too short or foreign to tell as text."""
    blobs_of = (b2a_base64(echoed, newline=False) for echoed in (value, value + b"\n") if len(value) >= _SHORTEST)
    found = [("base64", blob) for blob in blobs_of if not regex(blobs.TEXT_RUN).search(blob)]
    return found + [
        (name, value.replace(*respelled)) for name, respelled in _RESPELLED.items() if respelled[0] in value
    ]


def decoded(spelled: bytes, encoding: str) -> bytes:
    if encoding == "base64":
        return a2b_base64(spelled).removesuffix(b"\n")
    plain, written = _RESPELLED[encoding]
    return spelled.replace(written, plain)


def may_be_in_a_word(value: bytes) -> bool:
    """Says whether the value could by chance be part of a longer word or number. It then counts only by itself."""
    return (value.isalnum() or value.islower() or len(value) < _SHORTEST_RUN) and _is_wordlike(value)


def _is_wordlike(value: bytes) -> bool:
    """Recognises words, a number, and words with numbers between them."""
    return words.reads_as_words(re.sub(rb"[0-9]+", b" ", value))


def _may_spread(value: bytes) -> bool:
    """Says whether a value is worth masking elsewhere.

    One that is short is not, nor is a word or a name that the session is likely to use for something else.
    """
    if len(value) < _SHORTEST or len(set(value)) < 4 or re.fullmatch(_ADDRESS, value):
        return False
    if (len(value) < _SHORTEST_RUN and re.fullmatch(_SPEAKABLE, value)) or _is_one_word(value):
        return False
    if not (re.fullmatch(rb"[\w. -]+", value) and _is_wordlike(value)):
        return True
    return _is_numbered_as_a_password(value) or _is_a_passphrase(value)


def _is_one_word(value: bytes) -> bool:
    """Recognises a long word by its ending, and a word of another language by its letters."""
    text = value.decode(errors="replace")
    is_foreign = not text.isascii() and text.isalpha() and text[1:].islower() and len(text) < _SHORTEST_PHRASE
    return is_foreign or bool(re.fullmatch(_LONG_WORD, value))


def _is_numbered_as_a_password(value: bytes) -> bool:
    """Says whether the digits suggest a password. A name such as postgres1 or k8s-cluster has one and no capital."""
    digits = len(re.findall(rb"[0-9]", value))
    has_both_cases = value not in (value.lower(), value.upper())
    return digits > 1 or (digits == 1 and (has_both_cases or personal.is_joined_with_a_digit(value)))


def _is_a_passphrase(value: bytes) -> bool:
    if len(value) < _SHORTEST_PHRASE:
        return False
    if value.istitle() and personal.is_password(value):
        return True
    parts = words.split(value)
    if re.fullmatch(_IDENTIFIER, value):
        return len(parts) > 3 and b"." not in value and (vocabulary.CODE | vocabulary.PROSE).isdisjoint(parts)
    is_a_things_name = b"-" in value and sum(part in vocabulary.CODE for part in parts) * 2 >= len(parts)
    return not is_a_things_name or any(part in _TELLING for part in parts)
