"""The quoted values of an assignment: right after its link, within an expression, and in a list."""

from __future__ import annotations

import re

from .. import names
from ..styles import LITERAL, LOOSE
from . import calls, links, values
from .ties import Tie

_EARLIER_TARGETS = rb"[-+ \t]*(?:var |const )?(?:[\w.]+, ?)+"
_ID_ENDING_IN_PW = rb"(?=.*[0-9])[A-Z0-9]{18,}PW"
_MOST_HARMLESS = 4  # items of a list, after which it is taken for a list of something else


def read(tie: Tie, first: values.Quoted) -> int:
    """Reads on from the literal that stands right after the link. Returns the end of what was masked, or 0."""
    literal = _own_in_tuple(tie, first)
    style = _style(tie, literal)
    return _read_on(tie, literal, style, is_list=tie.form == "among") if style else 0


def read_in_expression(tie: Tie) -> int:
    """Reads a literal that code leads up to: a fallback, a wrapping call, a list, or a condition."""
    return _read_behind_lead_in(tie) or _read_choice(tie)


def _own_in_tuple(tie: Tie, first: values.Quoted) -> values.Quoted:
    """Picks this name's literal from a tuple. In `user, password = "a", "b"` the first is another name's."""
    if tie.form != "sign" or b"=" not in tie.link or not re.fullmatch(_EARLIER_TARGETS, tie.before):
        return first
    literal = first
    for _ in range(tie.before.count(b",")):
        comma = re.compile(rb", ?").match(tie.text, literal.after)
        if not comma or not (following := values.quoted(tie.text, comma.end())):
            return first
        literal = following
    return literal


def _style(tie: Tie, literal: values.Quoted) -> str | None:
    """Gives the style in which to judge the literal, or None if it is not this name's value."""
    if _lies_between_strings(tie, literal):
        return None
    if re.compile(rb" ?\+ ?[A-Za-z_]").match(tie.text, literal.after):  # the first piece of something built
        return LOOSE
    if tie.form == "call":
        return _style_in_a_call(tie, literal)
    if tie.form == "argument" and (literal.is_a_name or re.fullmatch(_ID_ENDING_IN_PW, tie.name)):
        return None
    if tie.form in ("argument", "paired", "among"):  # define("DB_PASSWORD", "…") rather than a list of names
        return LITERAL if tie.name.isupper() and re.search(rb"""\( ?["']\Z""", tie.before) else LOOSE
    if tie.form == "space":
        is_certain = tie.name.startswith(b"-") or re.search(rb"(?:#define|setx|ENV|:)[ ]?\Z", tie.before)
        return LITERAL if is_certain and not tie.closed else LOOSE
    if tie.form == "sign" and tie.before.rstrip(b"\"'").endswith(b"? "):  # shown ? "password" : "text"
        return LOOSE
    if tie.form == "returned":
        return LOOSE if tie.kind in names.TELLING else None
    return LOOSE if literal.is_markup or tie.form == "piped" else LITERAL


def _lies_between_strings(tie: Tie, literal: values.Quoted) -> bool:
    """Says whether the literal's first quote closes a string and does not open one, as in "Password: " + name + "!"."""
    quote = tie.text[literal.end : literal.end + 1]
    is_within_a_string = quote not in tie.closed and tie.before.count(quote) % 2 == 1 and tie.form != "typed_in"
    return is_within_a_string and tie.text[literal.start] in b" ,.+)%;]}"


def _style_in_a_call(tie: Tie, literal: values.Quoted) -> str | None:
    is_static = tie.before.endswith(b"::")  # then its first argument says whose secret is set
    if re.search(rb"(?:\A|\.)(?i:set|with)[^.]*\Z", tie.name) and not is_static:
        return LITERAL
    is_only_argument = tie.text.startswith(calls.CLOSINGS, literal.after)
    return LOOSE if is_only_argument and not names.looks_one_up(tie.name) else None


def _read_behind_lead_in(tie: Tie) -> int:
    lead_in = re.compile(links.LEAD_IN).match(tie.text, tie.end)
    if not lead_in or (lead_in["call"] and names.looks_one_up(lead_in[0])):
        return 0
    is_certain = lead_in["fallback"] or re.search(rb"(?i)(?:str|string|from|byte|secret)\( ?\Z", lead_in[0])
    literal = values.quoted(tie.text, lead_in.end())
    return _read_on(tie, literal, LITERAL if is_certain else LOOSE, is_list=not lead_in["fallback"])


def _read_choice(tie: Tie) -> int:
    """Reads both branches of `condition ? "a" : "b"`."""
    is_told = tie.kind != names.MAYBE or tie.is_plural  # not passwordBorder
    condition = re.compile(links.CONDITION).match(tie.text, tie.end) if is_told else None
    return _read_on(tie, values.quoted(tie.text, condition.end()), LOOSE, is_list=False) if condition else 0


def _read_on(tie: Tie, literal: values.Quoted | None, style: str, is_list: bool) -> int:
    """Offers a literal and those that go with it: the rest of a list, a second half, a new value after the old."""
    end, harmless = 0, 0
    while literal and harmless < _MOST_HARMLESS:
        gap = re.compile(links.NEXT_LITERAL).match(tie.text, literal.after)
        assert gap
        if tie.offer(literal.start, literal.end, style):
            end = literal.after
        elif tie.text.startswith(b"[", tie.end) or gap["otherwise"]:
            harmless += 1
        elif end and (b"+" in gap[0] or tie.text.startswith(b"{", tie.end)):  # a separator, or an owner
            harmless += 1
        else:
            break
        style = LOOSE
        literal = values.quoted(tie.text, gap.end()) if is_list or not gap["comma"] else None
    return end
