"""Tags that a client or a web page puts right around a command or its output. What they hold begins and ends a row."""

from __future__ import annotations

import re

_QUALIFIER = "(?:[a-z]{1,12}[-_])"  # without one, input and error are words of any document
_NAME = rf"{_QUALIFIER}{{0,3}}(?:stdout|stderr|output)|{_QUALIFIER}{{1,3}}(?:input|args|error)|pre"
_TAG = rf"<(?:/?(?:{_NAME})|pre [^<>\n]{{0,200}})>".encode()
SIGN = r"(?:stdout|stderr|output|[-_](?:input|args|error)|</pre)>"
_MAY_HOLD_A_SECRET = rb"(?=\w*[0-9])\w{16}|://"  # in an attribute
_NAMES_A_VALUE = rb"pass|pwd|secret|token|key|auth|cred"  # as <secret-output> does


def opened(text: bytes) -> bytes:
    """Turns each such tag into a row's end and spaces, so that every other byte keeps its place."""
    return re.sub(_TAG, _as_row_end, text) if b"<" in text else text


def opened_raw(block: bytes) -> bytes:
    """Turns each such tag in raw lines into an escaped newline, as the lines must stay as many."""
    return re.sub(_TAG, rb"\\n", block) if b"<" in block else block


def ends_with_a_command(text: bytes) -> bool:
    """Says whether the text ends with the tag that closes what the user typed into the client's shell."""
    return text.endswith((b"-input>", b"_input>"))


def _as_row_end(tag: re.Match[bytes]) -> bytes:
    if re.search(_NAMES_A_VALUE, tag[0].partition(b" ")[0]):
        return tag[0]
    if re.search(_MAY_HOLD_A_SECRET, tag[0]):
        return tag[0][:-1] + b"\n"
    padding = b" " * (len(tag[0]) - 1)
    return b"\n" + padding if tag[0].startswith(b"</") else padding + b"\n"
