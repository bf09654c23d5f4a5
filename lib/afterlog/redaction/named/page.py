"""A text that is being read, and the secrets found in it so far."""

from __future__ import annotations

import re

from .. import judge
from ..margins import MARGIN
from ..spans import ASSIGNMENT, CONTEXT, Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..fields import Fields
    from .outline import Member

_INDENT = rb"(?:[-+<>*#; \t]|//)*"  # with a diff's signs, bullets and comment signs
_DOCUMENT = rb'(?>\s|\\+[nrt])*+[{\[](?>[\s{\[]|\\+[nrt])*+\\*"'
# As Kubernetes says it: secret "db-2024" not found, and <set to the key 'url' in secret 'db-2024'>
_BEFORE_A_NAME = (b'ecret "', b'ecrets "', b"in secret '")
_SAID_OF_A_NAME = (b'" not found', b'" does not exist', b'" already exists', b'" created', b'" deleted', b"'>")
_HELMS_CHECKSUM = rb'\bchecksum/[\w.-]+"?: "?\Z'  # an annotation that is named after the file which it digests
_LONGEST_MARGIN = 240


class Page:
    def __init__(self, text: bytes, label: Callable[[bytes, str], str], fields: Fields) -> None:
        """Takes a text with NULs for its markers. label gives the rule to credit for a name and its kind."""
        self.text, self._label, self.fields = text, label, fields
        self.spans: list[Span] = []
        self.members: list[Member] = []  # those read so far that a later sibling could still tell of
        self.digests: set[tuple[int, int]] = set()  # ranges that are no secret, whatever name stands before them

    def offer(self, start: int, end: int, kind: str, style: str, name: bytes = b"", rule: str = "") -> bool:
        """Keeps the range if it holds a secret, and says whether it does."""
        if not judge.is_secret(self.text[start : min(end, start + judge.JUDGED)], kind, style, name):
            return False
        if self.text.startswith(_SAID_OF_A_NAME, end) and self.text.endswith(_BEFORE_A_NAME, 0, start):
            return False
        if end - start == 64 and re.search(_HELMS_CHECKSUM, self.text[max(0, start - 64) : start]):
            return False
        return self.keep(start, end, kind, name, rule)

    def keep(self, start: int, end: int, kind: str, name: bytes = b"", rule: str = "") -> bool:
        value = self.text[start:end]
        if re.match(_DOCUMENT, value):  # a document of its own, which must stay one
            return False
        self.spans.append(Span(start, end, rule or self._label(name, kind), CONTEXT if rule else ASSIGNMENT, value))
        return True

    def row_end(self, position: int) -> int:
        end = self.text.find(b"\n", position)
        return len(self.text) if end < 0 else end

    def after_margin(self, row_start: int) -> int:
        margin = re.compile(MARGIN).match(self.text, row_start)
        return margin.end() if margin else row_start

    def after_indent(self, position: int) -> int:
        indent = re.compile(_INDENT).match(self.text, position)
        return indent.end() if indent else position

    def row_before(self, position: int, most: int = _LONGEST_MARGIN) -> bytes:
        """Gives the row up to position without its margin, or as much of that as matters."""
        floor = max(0, position - most)
        start = self.text.rfind(b"\n", floor, position) + 1 or floor
        return self.text[min(self.after_margin(start), position) : position]


def is_indent(text: bytes) -> bool:
    return bool(re.fullmatch(_INDENT, text))
