"""Calls that take a secret by position: well-known functions, and whatever makes a service's client."""

from __future__ import annotations

import re

from ..judge import LOOSE
from ..names import PASSWORD, SECRET, TOKEN, WEAK
from . import values
from .cues import MAKES_A_CLIENT
from .page import Page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# How a function's name ends, which of its arguments is secret, and of what kind.
_FUNCTIONS = (
    (rb"PlainAuth|getConnection|mysqli?(?:_connect)?|PDO|ftplib\.FTP|create_(?:super)?user", 2, PASSWORD),
    (rb"jwt\.\w+|createHmac|AES\.(?:en|de)crypt", 1, SECRET),
    (rb"hmac\.new|SecretKeySpec|Fernet|hmacShaKeyFor|SymmetricSecurityKey|cookieParser", 0, SECRET),
    (rb"Wallet|privateKeyToAccount|from_key", 0, TOKEN),
    (rb"password_(?:hash|verify)|bcrypt\.\w+|Hash::make", 0, PASSWORD),
    (rb"(?i:auth(?:enticate)?|log_?in)|sign[Ii]n\w*|Credentials?|AuthenticationToken|WiFi\.begin", 1, PASSWORD),
    (rb"Authenticator|AuthProvider|AuthTokens\.basic", 1, PASSWORD),
)
_LOOKS_ONE_UP = (
    rb"(?:\b|_)(?i:get|find|fetch|load|delete|remove|update|select|cancel|revoke)(?!Instance)\w*\Z"  # by its id
)
_MOST_ARGUMENTS = 4
_FUNCTION = rb"([\w.:]{1,40})(?: ?= ?)?\([ ]?"
_WRAPPER = rb"Some\(|[\w.]{0,24}(?:GetBytes|Buffer\.from)\(|\[\]byte\("
_OTHER_ARGUMENT = rb"(?>[^,(){}\n]|\{[^{}\n]{0,120}\}|\([^()\n]{0,120}\)){0,200}+"


def read_at(page: Page, position: int) -> int:
    call = re.compile(_FUNCTION).match(page.text, position)
    if not call:
        return position
    name = page.text[max(0, position - 40) : call.end(1)]
    literals = list(_literals(page.text, call.end()))
    if re.search(rb"(?:%b)\Z" % MAKES_A_CLIENT.encode(), name) and not re.search(_LOOKS_ONE_UP, name):
        for literal in filter(None, literals):
            page.offer(literal.start, literal.end, WEAK, LOOSE)
    for ending, index, kind in _FUNCTIONS:
        if re.search(rb"(?:%b)\Z" % ending, name):
            if index < len(literals) and (secret := literals[index]):
                page.offer(secret.start, secret.end, kind, LOOSE)
            break
    return call.end()


def _literals(text: bytes, position: int) -> Iterator[values.Quoted | None]:
    """Each argument's text, or None if it is an expression."""
    for _ in range(_MOST_ARGUMENTS):
        wrapper = re.compile(_WRAPPER).match(text, position)
        yield values.quoted(text, wrapper.end() if wrapper else position)
        skipped = values.quoted(text, position)
        comma = re.compile(_OTHER_ARGUMENT + rb",[ ]?").match(text, skipped.after if skipped else position)
        if not comma:
            return
        position = comma.end()
