"""A row that breaks off between a name and its literal: code as a formatter lays it out, a prompt, a page's cells.

The state is the kind and how the next row must begin. In a call it is the kind, the secret's index among the arguments
still to come, and how many more rows may hold them.
"""

from __future__ import annotations

import re

from .. import names
from ..styles import LOOSE
from . import calls, links, values
from .page import Page

# How a row breaks off after a name.
_BREAKS_OFF = (
    rb"""(?x)
    (?P<cell> [\w-]+ (?:[ ][\w-]+){0,2} ) </(?:t[dh]|dt)> \Z
  | (?: > | \)[ ]pp? | \]: ) [ ] [\w.$@"'\[\]]*? (?P<evaluated> \w+ ) (?:["']\])? \Z
  | \[" (?P<dumped> [\w-]+ ) "[\w":]*\]=> \Z
  | [0-9]\) [ ] " (?P<listed> [\w-]+ ) " \Z
  | (?<![\w-]) (?:
        (?<=["']) (?P<argument> [\w.-]+ ) ["'],
      | (?P<operand> [\w-]+ ) ["']?[)\]]? [ ] (?:\?\?|\|\||or)
      | (?P<looked_up> [\w.-]+ ) ["'][)\]]
      | (?P<declared> \w+ ) (?: \[\w*\] | :[ ][\w&'\[\]<> ]{1,32} ) [ ]= (?:[ ]\()?
      | (?P<wrapped> \w+ ) (?:[ ]?=|:)[ ] (?:new[ ])? (?P<function> [\w.:()]+ ) \(
      | (?: (?P<begun> \w+ ) [ ]?=[ ]? | (?P<bracketed> \w+ ) [ ]?=[ ]?\( ) ["'] [\w+/=.\0-]{8,} ["']
      | (?P<getter> \w+ ) %b (?: [ ]\{ | : )
      | (?<=def[ ]) (?:self\.)? (?P<method> \w+ )
      | (?P<setter> (?i:set|with)\w+ ) \( ) \Z
"""
    % links.NO_PARAMETERS
)
# What then stands before the value.
_RESUMES = {
    "cell": rb"<[td]d\b[^<>]{0,80}>(?:<(?:code|b)>)?",
    "evaluated": rb"(?:=> |Out\[[0-9]+\]: |\$[0-9]+ = (?:0x[0-9a-f]+ )?)?",
    "begun": rb"(?<=[ \t])[+.] ",
    "bracketed": rb"(?:[+.] )?",  # Python joins literals that follow each other
    "getter": rb"(?:return )?",
    "listed": rb"[0-9]+\) ",  # as redis-cli prints pairs
    "dumped": rb"string\([0-9]+\) ",  # by PHP's var_dump
    "looked_up": rb"(?:\?\?|\|\||\?:|or) |%b(?:\|_?\| ?)?" % values.FALLBACK_CALL,
}
_OPENS_A_CALL = rb"([\w.:]+)\(\Z"
_WITHIN_A_CALL = rb"(?<![\w.:])([\w.:]++)\([^()]*+\Z"
_REMARK = rb", +(?://|#).*\Z"
_LONGEST_ROW = 200


def read_row(page: Page, start: int, end: int, state: str) -> str:
    start = min(page.after_margin(start), end)
    if state:
        kind, *rest = state.split()
        if len(rest) == 1:
            if _read_literal(page, start, end, kind, rest[0]):
                return state
        elif state := _read_arguments(page, start, end, kind, *map(int, rest)):
            return state
    return _left_open(page.text[max(start, end - _LONGEST_ROW) : end])


def _left_open(row: bytes) -> str:
    if (call := re.search(_OPENS_A_CALL, row)) and (secrets := calls.secrets_of(call[1])):
        kind, index = secrets[0]
        return f"{kind} {index} {calls.MOST_ARGUMENTS}" if index else f"{kind} wrapped"
    broken = re.search(_BREAKS_OFF, row)
    if broken and not names.looks_one_up(broken["function"] or b""):
        form, name = next((form, name) for form, name in broken.groupdict().items() if name)
        if (told := names.kind_of(name)) and (told in names.TELLING or form not in ("getter", "method")):
            return f"{told} {form}"
    return _left_in_a_call(row) if row.endswith(b",") else ""


def _left_in_a_call(row: bytes) -> str:
    """Gives the state after a row that has a call's first arguments."""
    if not (call := re.search(_WITHIN_A_CALL, row)):
        return ""
    if secrets := calls.secrets_of(call[1]):
        kind, index = secrets[0]
    elif names.kind_of(call[1]) and not names.looks_one_up(call[1]):
        kind, index = names.WEAK, calls.ANY
    else:
        return ""
    return _awaiting(kind, index, calls.count_arguments(row, call.end(1) + 1), calls.MOST_ARGUMENTS)


def _awaiting(kind: str, index: int, passed: int, rows_left: int) -> str:
    """Gives the state after a row that has passed so many arguments; none, if the secret was among them."""
    index -= 0 if index == calls.ANY else passed
    return f"{kind} {index} {rows_left}" if index >= 0 and rows_left > 0 else ""


def _read_literal(page: Page, start: int, end: int, kind: str, form: str) -> bool:
    """Offers the value with which this row resumes. Says whether it is still to come."""
    text = page.text
    lead = re.compile(rb"[-+]?[ \t]*(?:%b)" % _RESUMES.get(form, b"")).match(text, start, end)
    if not lead:
        return False
    if form == "cell":
        if (last := text.find(b"</", lead.end(), end)) > 0 and b'"' not in text[lead.end() : last]:
            page.offer(lead.end(), last, kind, LOOSE)
    elif (literal := values.quoted(text, lead.end())) and not literal.is_a_name:
        may_go_on = form in ("begun", "bracketed") and literal.after == end
        return page.offer(literal.start, literal.end, kind, LOOSE) and may_go_on
    elif form == "wrapped" and (inner := re.compile(rb"(?:new )?" + _OPENS_A_CALL).match(text, lead.end(), end)):
        return not names.looks_one_up(inner[1])
    return False


def _read_arguments(page: Page, start: int, end: int, kind: str, index: int, rows_left: int) -> str:
    passed = calls.read_arguments(page, min(page.after_indent(start), end), kind, index)
    has_comma = page.text.endswith(b",", start, end) or re.compile(_REMARK).search(page.text, start, end)
    return _awaiting(kind, index, passed, rows_left - 1) if has_comma else ""
