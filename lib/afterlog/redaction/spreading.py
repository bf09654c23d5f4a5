"""Which values are masked with no name beside them, once they have been found, and in which spellings."""

from __future__ import annotations

import re
from binascii import a2b_base64, b2a_base64

from . import blobs, judge, names, vocabulary, words
from .patterns import regex

_SHORTEST, _SHORTEST_RUN, _SHORTEST_PHRASE, _LONGEST = 8, 12, 15, 4096
_ADDRESS = rb"[a-z][a-z0-9.-]*:[0-9][0-9.]{0,6}"  # a host and its port, or an image and its version
_IDENTIFIER = rb"[a-z]\w*[_A-Z]\w*|[A-Z0-9]+_[A-Z0-9_]+|.*\..*"
_SPEAKABLE = rb"(?=(?:.*[aeiouy]){2})(?!.*[^aeiouy]{5})[a-z]+"  # a product's name need not read as a word
_TELLING = (b"pass", b"password", b"secret", b"token", b"key")
# What a finding may have taken in after its value: another setting, more of a command, or cat's signs for a row's end.
_TAIL = rb"[,;&] ?[A-Za-z][\w -]*=|(?:&&|\|\|?|;|>>?)[a-z./~_-]*\Z|(?:\^M\$?|\$)\Z"
_OLD_AND_NEW = rb"([^/|#]+)[/|#][A-Za-z_.]{3,40}=(.+)"  # in sed's s/NAME=old/NAME=new/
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
        found += (half for half in replaced.groups() if judge.is_secret(half, names.PASSWORD, judge.LOOSE))
    if b"%" in value:
        found.append(re.sub(rb"%([2-9A-Fa-f][0-9A-Fa-f])", lambda escape: bytes.fromhex(escape[1].decode()), value))
    if len(value) % 4 == 0 and re.fullmatch(rb"[A-Za-z0-9+/]+={0,2}", value):
        if re.fullmatch(rb"[!-~]+", decoded := a2b_base64(value).strip()):
            found.append(decoded)
    found += [login[1] for spelling in found if (login := re.fullmatch(rb"[A-Za-z][\w.@-]{1,63}:(.+)", spelling))]
    return list(filter(_may_spread, dict.fromkeys(found)))


def encodings(value: bytes) -> list[tuple[str, bytes]]:
    """Gives the forms that no layer is taken off: a web form's, and base64 too short or too foreign to tell as text."""
    blobs_of = (b2a_base64(echoed, newline=False) for echoed in (value, value + b"\n") if len(value) >= _SHORTEST)
    found = [("base64", blob) for blob in blobs_of if not regex(blobs.TEXT_RUN).search(blob)]
    return [*found, ("form", value.replace(b" ", b"+"))] if b" " in value else found


def decoded(spelled: bytes, encoding: str) -> bytes:
    return a2b_base64(spelled).removesuffix(b"\n") if encoding == "base64" else spelled.replace(b"+", b" ")


def is_wordlike(value: bytes) -> bool:
    """Recognises words, a number, and words with numbers between them."""
    return words.reads_as_words(re.sub(rb"[0-9]+", b" ", value))


def _may_spread(value: bytes) -> bool:
    """Says whether a value is worth masking elsewhere.

    One that is short is not, nor is a word or a name that the session is likely to use for something else.
    """
    if len(value) < _SHORTEST or len(set(value)) < 4 or re.fullmatch(_ADDRESS, value):
        return False
    if len(value) < _SHORTEST_RUN and re.fullmatch(_SPEAKABLE, value):
        return False
    if not (re.fullmatch(rb"[\w. -]+", value) and is_wordlike(value)):
        return True
    return _is_numbered_as_a_password(value) or _is_a_passphrase(value)


def _is_numbered_as_a_password(value: bytes) -> bool:
    """Says whether the digits suggest a password. A name such as postgres1 or k8s-cluster has one and no capital."""
    digits = len(re.findall(rb"[0-9]", value))
    has_both_cases = value not in (value.lower(), value.upper())
    return digits > 1 or (digits == 1 and (has_both_cases or judge.is_joined_with_a_digit(value)))


def _is_a_passphrase(value: bytes) -> bool:
    if len(value) < _SHORTEST_PHRASE:
        return False
    parts = words.split(value)
    if re.fullmatch(_IDENTIFIER, value):
        return len(parts) > 3 and b"." not in value and (vocabulary.CODE | vocabulary.PROSE).isdisjoint(parts)
    is_a_things_name = b"-" in value and sum(part in vocabulary.CODE for part in parts) * 2 >= len(parts)
    return not is_a_things_name or any(part in _TELLING for part in parts)
