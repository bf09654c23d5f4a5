"""Calls that take a secret by position: well-known functions, and whatever makes a service's client."""

from __future__ import annotations

import re

from .. import names
from ..names import PASSWORD, WEAK
from ..styles import ARGUMENT, LOOSE
from . import values
from .page import Page
from .takers import FUNCTIONS, MAKES_A_CLIENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_TAKES_AN_ID = rb"(?:\b|_)(?i:get|find|fetch|load|delete|remove|update|select|cancel|revoke)(?!Instance)\w*\Z"
ANY = 9  # as an index: any of them
MOST_ARGUMENTS = 4
CLOSINGS = (b")", b" )")
_FUNCTION = rb"((?:[\w.:]|->){1,40})(?: ?=)? ?\([ ]?"
_WRAPPER = rb"(?:Some|[\w.]{0,24}(?:GetBytes|Buffer\.from)|\[\]byte)\( ?"
_ANY_WRAPPER = rb"""(?:\w+(?:\(\))?\.){0,3}\w+\((?=["'])"""
_OTHER_ARGUMENT = rb"(?>[^,(){}\n]|\{[^{}\n]{0,120}\}|\([^()\n]{0,120}\)){0,200}+"


def read_at(page: Page, position: int) -> int:
    call = re.compile(_FUNCTION).match(page.text, position)
    if not call:
        return position
    for kind, index in secrets_of(page.text[max(0, position - 40) : call.end(1)]):
        read_arguments(page, call.end(), kind, index)
    return call.end()


def secrets_of(function: bytes) -> list[tuple[str, int]]:
    """Lists the kind and the index of each argument that may be secret."""
    is_client = _ends_in(MAKES_A_CLIENT, function) and not re.search(_TAKES_AN_ID, function)
    known = [(kind, index) for ending, index, kind in FUNCTIONS if _ends_in(ending, function)]
    return known[:1] + ([(WEAK, ANY)] if is_client else [])


def _ends_in(ending: str, function: bytes) -> bool:
    return bool(re.search(rb"(?:%b)\Z" % ending.encode(), function))


def read_arguments(page: Page, position: int, kind: str, index: int) -> int:
    """Offers the argument at index, counted from position. Returns how many commas it passed on this row."""
    literals = list(_literals(page.text, position))
    for literal in filter(None, literals if index == ANY else literals[index : index + 1]):
        page.offer(literal.start, literal.end, kind, ARGUMENT)
    return len(literals) - 1


def count_arguments(text: bytes, position: int) -> int:
    """Counts the arguments from position on that a comma ends."""
    return len(list(_literals(text, position))) - 1


def read_own_arguments(page: Page, position: int, kind: str, function: bytes) -> None:
    """Offers the arguments of a function whose own name tells of a secret.

    A password comes last, and a key is known by its look wherever it stands.
    """
    if (wrapper := re.compile(_ANY_WRAPPER).match(page.text, position)) and not names.looks_one_up(wrapper[0]):
        position = wrapper.end()
    literals = list(_literals(page.text, position))
    for literal in filter(None, literals):
        is_last = literal is literals[-1] and page.text.startswith(CLOSINGS, literal.after) and kind == PASSWORD
        page.offer(literal.start, literal.end, kind if is_last else WEAK, LOOSE, function)


def _literals(text: bytes, position: int) -> Iterator[values.Quoted | None]:
    """Yields each argument's text, or None if it is an expression."""
    for _ in range(MOST_ARGUMENTS):
        wrapper = re.compile(_WRAPPER).match(text, position)
        yield values.quoted(text, wrapper.end() if wrapper else position)
        skipped = values.quoted(text, position)
        comma = re.compile(_OTHER_ARGUMENT + rb",[ \t]*").match(text, skipped.after if skipped else position)
        if not comma:
            return
        position = comma.end()
