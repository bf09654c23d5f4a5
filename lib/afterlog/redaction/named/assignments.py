"""A name, something that ties a value to it, and the value: settings, markup, flags, queries and source code.

`ties` reads the name and its link. The value is then a tag's content or a variable's default, which are read here,
or is left to `literals` if it is quoted and to `unquoted` if not.
"""

from __future__ import annotations

import re

from .. import names
from ..styles import ARGUMENT, LITERAL, LOOSE
from . import calls, literals, ties, unquoted, values
from .page import Page
from .ties import Tie

_OTHER_VARIABLE = rb'"?\$\{(?:\w+:[-=]|[A-Z][A-Z0-9_]*:)'  # not ${env:NAME}, which has no default
_DEFAULT = rb"""-?["']?([^?+}\n"'`][^}\n"']{0,4096})["']?\}"""


def read_at(page: Page, position: int) -> int:
    """Reads the name that has its telling word at position. Returns where reading may go on."""
    tie, name_end = ties.find(page, position)
    return max(name_end, _read(tie)) if tie else name_end


def _read(tie: Tie) -> int:
    """Offers the value that is tied to the name. Returns the end of what was masked, or 0."""
    if tie.form == "tag":
        return _read_tag(tie)
    if tie.form == "sign" and tie.before.endswith(b"${"):
        return _read_default(tie, tie.end, LITERAL)
    if tie.form == "sign" and (variable := re.compile(_OTHER_VARIABLE).match(tie.text, tie.end)):
        if end := _read_default(tie, variable.end(), ARGUMENT):
            return end
    if tie.form == "call" and not names.looks_one_up(tie.name):
        calls.read_own_arguments(tie.page, tie.end, tie.kind, tie.name)
    if literal := values.quoted(tie.text, tie.end):
        return literals.read(tie, literal)
    if tie.form in ("sign", "typed") and (end := literals.read_in_expression(tie)):
        return end
    if tie.form == "sign" or (tie.form == "space" and not tie.closed):
        return unquoted.read(tie)
    return 0


def _read_tag(tie: Tie) -> int:
    start = tie.end
    end = tie.text.find(b"]]>" if tie.link.endswith(b"[") else b"</", start, start + 4096)
    if end <= start or b"<" not in tie.before or tie.before.endswith(b"</"):
        return 0
    content = tie.text[start:end]
    is_plain = not re.search(rb"<\w+[ >/]|\n", content) and not values.has_loose_quote(content)
    # In <label for="password"> the name is of another element, and the content is for people.
    is_named = not tie.link.startswith((b'"', b"'")) or re.search(rb"""(?:name|key)=["']\Z""", tie.before)
    return end if is_plain and tie.offer(start, end, LITERAL if is_named else LOOSE) else 0


def _read_default(tie: Tie, start: int, style: str) -> int:
    """Reads a variable's default: ${NAME:-value} in a shell, ${name:value} in Spring."""
    default = re.compile(_DEFAULT).match(tie.text, start)
    return default.end() if default and tie.offer(*default.span(1), style) else 0
