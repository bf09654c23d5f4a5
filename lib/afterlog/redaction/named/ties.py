"""The left side of an assignment: a telling name, what stands before it, and the link that leads to its value."""

from __future__ import annotations

import re

from .. import judge, lookalikes, names
from . import links
from .page import Page

_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_NAME_REST = rb"""(?x) (?: (?i:mot[ ]de[ ]|kata[ ]|m\S+t[ ](?=kh)) )? (?> [\w.-] | (?!\xef\xbc)[\x80-\xff] ){1,64}+
    (?: [ ](?i:key|codes?|content|value(?!=))\b )? (?: [ ][0-9]{1,2}(?=:) )?"""
_QUALIFIERS = rb"(?:[A-Za-z]+ ){1,2}\Z"  # as in "secret access key"
_MORE_SEGMENTS = rb"""[a-z_]{1,32}(?::(?:[a-z_]{1,32}|[0-9]{1,12})){1,6}(?:[\s"'`]|\\n|\Z)"""


class Tie:
    def __init__(self, page: Page, start: int, link: re.Match[bytes]) -> None:
        self.page, self.text = page, page.text
        self.start, self.end = start, link.end()  # of the name and the link together
        self.name, self.before = page.text[start : link.start()], page.row_before(start)
        self.link, self.form = link[0], link.lastgroup  # the form is the name of a group in links.LINK
        self.closed = link["closed"] or b""  # the quotes and brackets that close the name
        qualifiers = re.search(_QUALIFIERS, self.before[-40:]) if self.name.isalpha() or b" " in self.name else None
        self.phrase = qualifiers[0] + self.name if qualifiers else self.name
        is_a_selector = self.form in ("argument", "typed_in") and self.closed
        self.kind = names.kind_of(names.without_widget(self.phrase) if is_a_selector else self.phrase) or ""

    @property
    def is_plural(self) -> bool:
        return bool(re.search(rb"(?i)[^s]s\Z", self.name))

    def offer(self, start: int, end: int, style: str) -> bool:
        """Keeps the range if it holds a secret of this name, and says whether it does."""
        if self.name.lower() == b"key" and b"cache" in self.before.lower():
            return False
        in_url = self.before.endswith((b"?", b"&"))
        if not in_url and lookalikes.is_only_a_name(self.name, self.text[start : min(end, start + judge.JUDGED)]):
            return False
        return self.page.offer(start, end, self.kind, style, self.name)


def find(page: Page, position: int) -> tuple[Tie | None, int]:
    """Reads the name that has its telling word at position. Gives its tie, if it has one, and where the name ends."""
    rest = re.compile(_NAME_REST).match(page.text, position)
    if not rest:
        return None, position
    link = _link_after(rest)
    tie = Tie(page, _name_start(page, position), link) if link else None
    return tie if tie and tie.kind and not _is_no_assignment(tie) else None, rest.end()


def _name_start(page: Page, position: int) -> int:
    lead = page.text[max(0, position - 80) : position]
    length = len(lead) - len(lead.rstrip(_NAME_BYTES))
    return position - min(length, len(page.row_before(position)))  # grep's margin may end in a dash


def _link_after(name: re.Match[bytes]) -> re.Match[bytes] | None:
    """Finds the link. A name's last part may belong to it, as in password.equals(."""
    link = re.compile(links.LINK).match(name.string, name.end())
    if (not link or link.lastgroup == "call") and (last_dot := name[0].rfind(b".")) > 0:
        return re.compile(links.LINK).match(name.string, name.start() + last_dot) or link
    return link


def _is_no_assignment(tie: Tie) -> bool:
    """Recognises a file in /etc, a member of a type, the verb "pass", a program, and a segment of a longer name."""
    if tie.before.endswith(b"/etc/") or (tie.before.endswith(b"::") and tie.form != "call"):
        return True
    if tie.form == "space":
        return tie.name.lower() == b"pass" or names.is_a_program(tie.text, tie.start + len(tie.name))
    return tie.link == b":" and _is_a_segment(tie)


def _is_a_segment(tie: Tie) -> bool:
    """Says whether the name is part of an ARN, a cache's key, an image's name, or /etc/passwd as grep names it."""
    if tie.kind == names.MAYBE and re.compile(_MORE_SEGMENTS).match(tie.text, tie.end):
        return True
    is_before_a_tag = tie.before.endswith(b"/") and tie.text.startswith(b"sha-", tie.end)
    return tie.before.endswith(b":") or is_before_a_tag or tie.text.endswith(b"/etc/", 0, tie.start)
