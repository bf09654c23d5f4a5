"""All of a user's patterns as one, so that thirty cost one pass, over raw lines as over decoded text."""

from __future__ import annotations

import re
from functools import cache, cached_property

import re2

from .patterns import options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_QUOTED = r"(?s)\\Q(.*?)(?:\\E|\Z)|\\."
# In a pattern: a class, an escape, a group's name, or a character that is an anchor or may be escaped in JSON.
_PART = (
    r"(?s)\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^]\\])*\]|\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\[0-7]{1,3}|\\."
    r'|\(\?P?<\w+>|[$^.~"\0-\x1f]'
)
_ANCHORS = ("^", "$", r"\b", r"\B", r"\A", r"\z")
# What follows the backslashes, at any depth of JSON.
_ESCAPES = {
    "\n": "n",
    "\r": "r",
    "\t": "t",
    "\b": "b",
    "\f": "f",
    '"': '"',
    "\\": "",
    "\x1b": "u001[bB]",
    "\0": "u0000",
}


class Unions:
    def __init__(self, regexes: list[str], homes: list[bytes]) -> None:
        self._regexes = [re.sub(_QUOTED, _unquoted, regex) for regex in regexes]
        self._homes = "".join("|" + _literal(home.decode(errors="replace")) for home in homes)

    def match(self, text: bytes) -> bool:
        """Says whether any of the patterns matches in decoded text."""
        return any(union.search(text) for union in self._exact)

    def lines(self, block: bytes) -> set[int]:
        """Gives the offset of each raw line in which a pattern may match, once it is decoded or its home reads ~."""
        starts = set()
        for union in self._loose:
            position = 0
            while position < len(block) and (match := union.search(block, position)):
                starts.add(block.rfind(b"\n", 0, match.start()) + 1)
                position = block.find(b"\n", match.start()) + 1 or len(block)
        return starts - {len(block)}

    @cached_property
    def _exact(self) -> list[Any]:
        return _compiled([re.sub(_PART, _unnamed, regex) for regex in self._regexes], within_line=False)

    @cached_property
    def _loose(self) -> list[Any]:
        return _compiled([re.sub(_PART, self._loosened, regex) for regex in self._regexes], within_line=True)

    def _loosened(self, part: re.Match[str]) -> str:
        if part[0] in _ANCHORS:  # within a raw line a string does not begin or end where it does once decoded
            return "(?:)"
        if part[0].startswith("("):
            return _unnamed(part)
        matched = _awkward_characters(part[0])
        escapes = [_ESCAPES[character] for character in matched if character in _ESCAPES]
        others = rf"|\\+(?:{'|'.join(escapes)})" if escapes else ""
        if "~" in matched:
            others += self._homes
        return f"(?:{part[0]}{others})"


def _literal(text: str) -> str:
    return "".join(rf"\x{{{ord(character):x}}}" for character in text)


def _unquoted(part: re.Match[str]) -> str:
    return part[0] if part[1] is None else _literal(part[1])


def _unnamed(part: re.Match[str]) -> str:
    """Drops a group's name, as two patterns may use the same one."""
    return "(?:" if part[0].startswith("(") else part[0]


@cache
def _awkward_characters(atom: str) -> list[str]:
    """Lists the characters that a raw line may spell otherwise, and that this class, escape or character matches."""
    pattern = re2.compile(f"(?s){atom}".encode(), options(latin1=False))
    return [found.decode() for found in pattern.findall("".join([*_ESCAPES, "~"]).encode())]


def _compiled(regexes: list[str], within_line: bool) -> list[Any]:
    """Compiles the patterns into as few unions as RE2 has room for."""
    chosen = options(latin1=False)
    chosen.max_mem, chosen.never_capture, chosen.never_nl = 64 << 20, True, within_line
    try:
        return [re2.compile("|".join(f"(?:{regex})" for regex in regexes).encode(), chosen)]
    except re2.error:
        if len(regexes) == 1:
            return [re2.compile(b"")]  # too large once loosened: it may match anywhere
        half = len(regexes) // 2
        return _compiled(regexes[:half], within_line) + _compiled(regexes[half:], within_line)
