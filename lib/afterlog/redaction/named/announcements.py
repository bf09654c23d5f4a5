"""A value on a row of its own, announced by the row above: by a name, a sentence, or a command that prints a secret.

The state is the kind, the style, and how many empty rows may still come first.
"""

from __future__ import annotations

import re
from functools import lru_cache

from .. import judge, margins, names, vocabulary
from ..patterns import regex
from ..styles import LITERAL, LOOSE
from . import cues, values
from .page import Page

# Dialogues: a row that calls for a password, and how the next row gives it.
_DIALOGUES = {
    "netrc": (rb"(?:\A|\s)login \S+\Z", rb"password +(\S+) *"),
    "expect": (rb"""\bexpect ["'].*assword:? ?\*?["']\Z""", rb'send (?:-- )?"(?![$\[])([^"\\]+)\\[rn]" *'),
    "ftp": (rb"\bUSER \S+\Z|\b331 .*assword", rb"(?:.{0,40}[ >])?PASS (\S+) *"),
    "smtp": (rb"\b334 UGFzc3dvcmQ6\Z", rb"(?:.{0,40}[:>] ?)?(?=\S+[A-Z0-9=])((?:[A-Za-z0-9+/=]{4}){2,}) *"),
    "reset": (rb"Password for .* reset\.\Z", rb"New value: (\S+) *"),
}
_SWITCH = rb"no-|use-|export-|delete-|list-"
# A flag among arguments in YAML or a plist; or a flag or a macro before a backslash.
_AWAITS_A_VALUE = (
    rb"""(?x)
    (?: (?: -[ ]["']? | <string> ) -- (?=\S+\Z) | (?: (?<!\S)-- | \#define[ ] ) (?=\S+[ ]\\\Z) )
    (?!%b) ([\w-]+) (?: [ ]\\ | ["'] | </string> )? \Z
"""
    % _SWITCH
)
_PLISTS_ITEM = rb"<string>([^<-][^<]*)</string>"
_PROMPTS_FOR_IT = rb"\b(?:mysql|mariadb|psql|pg_)\w* .*--password \\\Z"
# A here-document that is written to a file.
_WRITES_TO = rb"""(?=.*<< ?["']?[A-Z]{2}).*(?:> ?|tee )(?:[\w./~-]*/)?([\w.-]+?)(?:\.txt)?(?: << ?\S+)?\Z"""
_ASIDE = rb" \(([\w ,'!-]+)\)(?=:\Z)"
_ENDS_IN_NAME = rb"""(?x)
    < (?P<tag>[\w:.-]+) > \Z
  | (?<![\w.-]) (?P<name>[\w.-]+) ["'\]]{0,2} [ ]?
    (?: (?P<block> :[ ]?(?:!!?binary[ ])?[|>][+-]? | [:=][ ]?(?:"{3}|'{3}|<<[~-]?'?[A-Z]+'?) )
      | [:=][ ] (?: (?:[brf]{1,2}|~[sS])(?:"{3}|'{3}) | ` | @" )  # these as often open a query or a template
      | (?P<list> [:=][ ]?\[ ) | =[ ]?[(\\]? | : ) \Z
"""
# A literal that goes on in the next row: joined to another, or never closed.
_UNFINISHED = (
    rb"""(?x) (?<![\w.-]) ([\w.-]+) ["']? [ ]? [:=] [ ]? ["'] ([\w+/=.-]{8,}) (?: ["'] [ ]? [+\\] | \\? ) \Z"""
)
_SENTENCE = rb"""([\w\x80-\xff '@.,*#-]{1,160}?)\**(?::|\xef\xbc\x9a)\**\Z"""
_HEADING = (
    rb"(?: ?[-+] ?[#*])?[#*> ]*(?:[\x80-\xff]{3,7} )?([A-Z]\w+(?: \w+){0,2}|password)\**|.* (?:the|my|this) (\w+)"
)
_FILLER = rb"(?:```\w*|[-=]*|\W{1,3})[ \t]*"
# What may stand before the value: a diff's sign, a bullet, a number.
_LEAD = margins.LOG_PREFIX + rb"[-+]?[ \t]*(?:[-*>] +|# (?=['\"]))?(?:\(?[0-9]{1,2}[.)] +)?"
_AFTER_VALUE = rb"""["']?[,;+\\ \t)]*(?:(?:#|//).*)?"""
# A setting of its own, a flag, a tag, the end of a here-document, the next prompt, or a script's first row.
_NO_VALUE = (
    rb"(?:[A-Z]{2,}[0-9]?(?:_[A-Z0-9]*)*|[a-z][a-z_]+)=[^=].*|[\w.-]+:|--[a-z-]+(?:=.*)?|</?[\w:]+/?>.*|EO[A-Z]|END\w*"
    rb"|[a-z][\w-]*@[\w.-]+:[~/]\S*[#$]|[a-z]+[0-9]*>|#!/.*"
)
_SENT_ELSEWHERE = rb"\|(?! ?(?:base64|jq|tr|head|cut|fold)\b)|(?<!2)>|\$\("
_COLUMN = "column"  # as a style: the name may head one, but is as often in a list of fields, unless a rule follows
_LONGEST_ROW = 400


def read_row(page: Page, start: int, end: int, state: str) -> str:
    start = min(page.after_margin(start), end)
    if state and (state := _read_value(page, start, end, state)):
        return state
    return announced_by(page.text[max(start, end - _LONGEST_ROW) : end].rstrip())


@lru_cache(maxsize=1024)
def announced_by(row: bytes) -> str:
    if kind := printed_by(row):
        return f"{kind} {LOOSE} 1"
    if style := next((style for style, (asks, _) in _DIALOGUES.items() if re.search(asks, row)), ""):
        return f"{names.PASSWORD} {style} 0"
    if (part := re.search(rb'form-data; name="([^"]+)"\Z', row)) and (kind := names.kind_of(part[1])):
        return f"{kind} {LOOSE} 1"
    if b"<<" in row and (file := re.match(_WRITES_TO, row)) and (kind := names.kind_of(file[1])):
        return f"{kind} {LOOSE} 0"
    if (aside := re.search(_ASIDE, row)) and names.is_aside(aside[1]):
        row = row[: aside.start()] + b":"
    if (flag := re.search(_AWAITS_A_VALUE, row)) and (kind := names.kind_of(flag[1])):
        return "" if re.search(_PROMPTS_FOR_IT, row) else f"{kind} {LOOSE} 0"
    if (begun := re.search(_UNFINISHED, row)) and (kind := names.kind_of(begun[1])):
        return f"{kind} {LOOSE} 0" if judge.is_secret(begun[2], kind, LOOSE) else ""
    named = re.search(_ENDS_IN_NAME, row)
    is_sentence = named and row.endswith(b":") and re.search(rb"[A-Za-z] \Z", row[: named.start()])
    if named and not is_sentence and (kind := names.kind_of(named["tag"] or named["name"])):
        if named["tag"] or named["block"]:
            return f"{kind} {LITERAL} 0"
        if named["list"] and kind == names.PASSWORD:
            kind = names.MAYBE
        return f"{kind} {LOOSE} {2 if row.endswith(b':') else 0}"
    if (heading := re.fullmatch(_HEADING, row)) and (kind := names.kind_of(heading[1] or heading[2])):
        if row.lstrip() == b"password":
            return f"{names.TOKEN} {_COLUMN} 1"
        return f"{names.MAYBE if kind == names.PASSWORD else kind} {LOOSE} 2"
    sentence = re.search(_SENTENCE, row) if row.endswith((b":", b"*", "：".encode())) else None
    if sentence and (kind := _spoken_of(sentence[1])):
        return f"{kind} {LOOSE} 3"
    return ""


def _spoken_of(sentence: bytes) -> str | None:
    parts = sentence.split()[-10:]
    if parts[:1] and parts[0] in vocabulary.OPENS_A_BLOCK:
        return None
    for index in range(len(parts)):
        kind = names.kind_of(b" ".join(parts[max(0, index - 2) : index + 1]))
        if kind and kind != names.WEAK and not names.is_other_thing(b"".join(parts[index + 1 : index + 2])):
            return kind
    return None


def printed_by(command: bytes) -> str | None:
    """Gives the kind of secret that a command writes to the terminal, if any."""
    if printer := regex(cues.PRINTS_A_SECRET).search(command):
        kind: str | None = names.MAYBE
    elif printer := regex(cues.PRINTS_A_NAME + r"([\w./~-]+)").search(command):
        folder, _, file = printer[1].rpartition(b"/")
        is_mounted = folder.endswith(b"/run/secrets") and not names.is_other_thing(file)  # as Docker does
        kind = names.kind_of(file.removesuffix(b".txt")) or (names.MAYBE if is_mounted else None)
    return kind if printer and not re.search(_SENT_ELSEWHERE, command[printer.end() :]) else None


def _read_value(page: Page, start: int, end: int, state: str) -> str:
    text = page.text
    kind, style, patience = state.split()
    indent = re.compile(_LEAD).match(text, start, end)
    start = indent.end() if indent else start
    if style in _DIALOGUES:
        if field := re.compile(_DIALOGUES[style][1]).fullmatch(text, start, end):
            page.offer(*values.shell_word(text, field.start(1)), kind, LITERAL)
        return ""
    if style == _COLUMN:
        kind, style = names.MAYBE if text.startswith(b"---", start) else kind, LOOSE
    if re.compile(_FILLER).fullmatch(text, start, end):
        return f"{kind} {style} {int(patience) - 1}" if int(patience) else ""
    if item := re.compile(_PLISTS_ITEM).fullmatch(text, start, end):
        page.offer(*item.span(1), kind, LOOSE)
        return ""
    if literal := values.quoted(text, start):
        first, last, after = literal.start, literal.end, literal.after
        written = LOOSE if literal.is_markup else LITERAL
    else:
        first, written = start, style
        last = after = values.whole_end(text, start, values.bare_end(text, start, values.ROW), values.ROW)
        last = after = values.phrase_end(text, start, last) if style == LITERAL else last
        may_be_printed = kind == names.MAYBE or patience == "1"  # below a sentence, words are more likely a command
        if may_be_printed and (further := values.phrase_end(text, start, last)) > last:
            page.offer(start, further, kind, style)
    if text.startswith(b"\0", first):  # masked already
        return f"{kind} {style} 0"
    if not re.compile(_AFTER_VALUE).fullmatch(text, after, end) or re.fullmatch(_NO_VALUE, text[first:last]):
        return ""
    return f"{kind} {style} 0" if page.offer(first, last, kind, written) else ""
