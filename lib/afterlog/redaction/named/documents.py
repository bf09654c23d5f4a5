"""Splits the rows of JSON, YAML, HCL, INI and XML into members, for the outline to judge.

A member's level is the column at which the members of its object start. That one measure serves for indentation and for
brackets, on one row or on many.
"""

from __future__ import annotations

import re
from functools import lru_cache

from .. import checks, names, vocabulary
from ..margins import NAME_START
from ..styles import LITERAL, LOOSE, SETTING
from . import cues, values
from .outline import Member, Outline
from .page import Page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..fields import Fields

_TOKEN = (
    rb"""(?x)
    < (?P<tag>[\w:]{1,40}) (?:(?<=alue)[ ][^<>]{1,80})? > (?P<content>[^<]{0,4096}+) </[\w:]+>
  | < (?P<parent>[\w:]{1,40}) > \Z
  | (?P<open> [{\[] | <[\w:-]{1,40}(?=[ ]) ) [ ]*
  | (?P<close> [}\]] | /> )
  | (?P<tag_end> > )
  | %b (?:[a-z]{1,12}:(?=\w+=["']))? (?P<quote>["']?) (?P<name>[\w./@$-]{1,120}+) (?P=quote)
    (?: [ \t]*(?:=>|=|:(?!//))[ \t]* | [ ](?=\{) )
  | (?P<item> ["'] )
  | \\.
"""
    % NAME_START
)
_OPENS_A_DOCUMENT = rb"""[{\[][ ]?["']\w[\w.-]{0,64}["']|<[\w:-]{1,40}[ ][\w:]{1,40}=["']"""
_LONGEST_OPENING, _DEEPEST = 96, 2
_COMMENTED_OUT = rb"""[{\[]*["']?[\w.-]+["']? *[:=]|<?[\w-]+[ >]\S*[=<]|\w+ "\S+" \{|<[\w:]+ id: """
_SECRET_RESOURCE = rb'resource "\w+_secret(?:_v1)?" "[\w-]+" \{\Z'  # in Terraform
_BLOCK = rb"""([a-z]+) [^"']*:"""
_OPENS_A_SEED_PHRASE = cues.OPENS_A_SEED_PHRASE.encode()
_LIST_OF_WORDS = rb'(?:\s*+"[a-z]{3,8}",?){12,24}\s*+\]'
_ONE_WORD = rb"""[^\s"'\\{}\[\]<]++(?<![:,])"""
_SECTION = rb"\[([\w.-]+)\][ ]*"


def read_row(page: Page, start: int, end: int, state: str) -> str:
    for opening in re.compile(_OPENS_A_SEED_PHRASE).finditer(page.text, start, end):
        _read_seed_phrase(page, opening.end())
    outline = Outline(page, state)
    _read_into(outline, page, start, end)
    return outline.state()


@lru_cache(maxsize=2048)
def tells(row: bytes, fields: Fields) -> bool:
    """Says whether the row tells anything of other members. Many that show a cue are code, and do not."""
    page = Page(row, lambda _name, _kind: "", fields)
    outline = Outline(page, "")
    _read_into(outline, page, 0, len(row))
    return outline.has_opened or bool(re.search(_OPENS_A_SEED_PHRASE, row))


def _read_into(outline: Outline, page: Page, start: int, end: int) -> None:
    text = page.text
    margin = min(page.after_margin(start), end)
    position = min(page.after_indent(margin), end)
    if text.endswith(b"<", margin, position):
        position -= 1
    if text[margin:end].strip() == b"---" or text.startswith(b'{"', start):
        outline.close(0)
    if position == end:
        return
    if b"#" in text[margin:position]:
        margin += 2  # what is commented out keeps its level
        # A remark among the members must not end their object.
        if not re.compile(_COMMENTED_OUT).match(text, position, end) or outline.would_close(position - margin):
            return
    if section := re.compile(_SECTION).fullmatch(text, position, end):
        outline.close(0)
        outline.add(Member(-1, section[1]))
        return
    if re.compile(_SECRET_RESOURCE).match(text, position, end):
        outline.add(Member(position - margin, b"secret"))
        return
    level, is_item = position - margin, text.endswith(b"- ", margin, position)
    if (block := re.compile(_BLOCK).fullmatch(text, position, end)) and block[1] in vocabulary.OPENS_A_BLOCK:
        outline.close(level)
        return
    if is_item:
        outline.close_siblings(level)
    if outline.awaits_text(level) and re.compile(_ONE_WORD).fullmatch(text, position, end):
        outline.add(Member(level, b"", (position, end), LOOSE))
    elif not _read_members(page, outline, (position, end), [level], margin):
        if is_item and values.ends_row(text, last := values.bare_end(text, position, values.ROW)):
            outline.add(Member(level, b"", (position, last), LOOSE))
        else:
            outline.close(level)


def _read_members(
    page: Page, outline: Outline, row: tuple[int, int], levels: list[int], margin: int, depth: int = 0
) -> bool:
    """Adds the row's members to the outline, and says whether it held anything but plain words.

    depth counts the literals that the row lies within.
    """
    text, (first, end) = page.text, row
    position, is_in_a_tag = first, False
    while token := re.compile(_TOKEN).search(text, position, end):
        position, member = token.end(), None
        if token["tag"]:
            outline.add(Member(levels[-1], token["tag"], token.span("content"), LITERAL))
        elif token["parent"]:
            outline.add(Member(levels[-1], token["parent"]))
        elif token["open"]:
            levels.append(position - margin if position < end else levels[0] + 1)
            outline.close_siblings(levels[-1])
            is_in_a_tag = token["open"].startswith(b"<")
        elif token["close"]:
            inner = levels.pop() if len(levels) > 1 else levels[0] + int(token.start() == first)
            if re.compile(rb"\},(?: ?\{|\Z)").match(text, token.start(), end):
                outline.end_item(inner, levels[-1])
            else:
                outline.close(inner)
        elif token["tag_end"] and len(levels) > 1:
            outline.pass_inwards(levels.pop(), levels[-1])
        elif token["name"]:
            member, position = _member(text, token, levels[-1], end, is_alone=token.start() == first)
        elif token["item"] and (literal := values.quoted(text, token.start())):
            member, position = Member(levels[-1], b"", (literal.start, literal.end), LOOSE), literal.after
        elif token["item"]:
            break  # never closed
        if not member:
            continue
        outline.add(member)
        if member.value and depth < _DEEPEST and (opening := _document_in(text, *member.value)):
            if opening.end() > member.value[1]:  # it was cut at a quote of its own
                position = opening.start()
            else:
                _read_members(page, outline, member.value, [levels[-1] + 1], margin, depth + 1)
                outline.close(levels[-1] + 1)
    if is_in_a_tag and len(levels) == 2:
        outline.leave_open(levels[1], levels[0])
    return position > first


def _read_seed_phrase(page: Page, position: int) -> None:
    """Keeps a seed phrase that is written as a list of words.

    Each word gets a marker, so that JSON stays valid. All make one finding, as a word alone is easy to guess.
    """
    listed = re.compile(_LIST_OF_WORDS).match(page.text, position)
    found = list(re.compile(rb"[a-z]+").finditer(page.text, *listed.span())) if listed else []
    phrase = b" ".join(word[0] for word in found)
    if checks.seed_phrase(phrase, b"") == (0, len(phrase)):
        for word in found:
            page.keep(*word.span(), names.SECRET, rule="seed-phrase")
            page.spans[-1].value = phrase if word is found[0] else b""


def _document_in(text: bytes, start: int, end: int) -> re.Match[bytes] | None:
    """Finds where a document opens within a value, as in curl -d '{"name": …}'."""
    opening = re.compile(_OPENS_A_DOCUMENT).search(text, start, end + _LONGEST_OPENING)
    return opening if opening and opening.start() < end else None


def _member(text: bytes, token: re.Match[bytes], level: int, end: int, is_alone: bool) -> tuple[Member, int]:
    """Gives the member whose name is token, and where its value ends."""
    name, start = token["name"], token.end()
    if literal := values.quoted(text, start):
        return Member(level, name, (literal.start, literal.end), LITERAL), literal.after
    if start == end or re.compile(rb"""\{|\[(?![\w!]{8})|[|>][+-]?\Z""").match(text, start, end):
        return Member(level, name), start
    if is_alone and not token["quote"] and not re.compile(rb"\w+,\w*Value=").match(text, start, end):
        last = values.whole_end(text, start, values.bare_end(text, start, values.ROW), values.ROW)
        last = values.phrase_end(text, start, last)
        return Member(level, name, (start, last), SETTING if values.ends_row(text, last) else LOOSE), last
    word = re.compile(rb"""[^\s,{}\[\]"'\\<>]*""").match(text, start, end)
    last = word.end() if word else start
    # Under a quoted name it is a number or a constant of JSON's, which tells but cannot take a marker.
    return Member(level, name, (start, last), "" if token["quote"] else LOOSE), last
