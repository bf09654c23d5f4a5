"""Well-known functions that take a secret by position, most of them just after the user's name."""

from __future__ import annotations

import re

from ..judge import LOOSE
from ..names import PASSWORD, SECRET, TOKEN
from . import values
from .page import Page

# How a function's name ends, which of its arguments is secret, and of what kind.
_FUNCTIONS = (
    (rb"PlainAuth|getConnection|mysqli?(?:_connect)?|PDO|ftplib\.FTP|create_(?:super)?user", 2, PASSWORD),
    (rb"jwt\.\w+|createHmac|AES\.(?:en|de)crypt", 1, SECRET),
    (rb"hmac\.new|SecretKeySpec|Fernet|hmacShaKeyFor|SymmetricSecurityKey|cookieParser", 0, SECRET),
    (rb"Wallet|privateKeyToAccount|from_key", 0, TOKEN),
    (rb"password_(?:hash|verify)|bcrypt\.\w+|Hash::make", 0, PASSWORD),
    (rb"", 1, PASSWORD),
)
_FUNCTION = rb"([\w.:]{1,40})(?: ?= ?)?\([ ]?"
_WRAPPER = rb"Some\(|[\w.]{0,24}(?:GetBytes|Buffer\.from)\(|\[\]byte\("
_OTHER_ARGUMENT = rb"(?>[^,(){}\n]|\{[^{}\n]{0,120}\}|\([^()\n]{0,120}\)){0,200}+"


def read_at(page: Page, position: int) -> int:
    text = page.text
    call = re.compile(_FUNCTION).match(text, position)
    if not call:
        return position
    name = text[max(0, position - 8) : call.end(1)]
    index, kind = next(entry[1:] for entry in _FUNCTIONS if re.search(rb"(?:%b)\Z" % entry[0], name))
    position = call.end()
    for _ in range(index):
        skipped = values.quoted(text, position)
        comma = re.compile(_OTHER_ARGUMENT + rb",[ ]?").match(text, skipped.after if skipped else position)
        if not comma:
            return call.end()
        position = comma.end()
    if wrapper := re.compile(_WRAPPER).match(text, position):
        position = wrapper.end()
    if literal := values.quoted(text, position):
        page.offer(literal.start, literal.end, kind, LOOSE)
    return call.end()
