"""Commands that take a secret as an argument or on a pipe, with no telling name beside it.

The state is the number of the command that a backslash continues on the next row.
"""

from __future__ import annotations

import re

from .. import blobs, judge, names
from ..margins import NAME_START
from ..styles import ARGUMENT, LITERAL, LOOSE
from . import values
from .page import Page
from .takers import COMMANDS, INTO_A_FILE, READS_A_SECRET

_RULE = "command-password"
# MySQL's -p takes no separate value: the word after it is a database.
_PROMPTS = rb"(?:mysql|mariadb)[^|;&]* -p [a-z][a-z0-9_]*(?:[\s;`')]|\\n|\Z)"
_OPEN_QUOTE = rb"""(?<=.)(["'])\w[^"' ]*\Z"""  # as in -U 'ann%
_REDIRECTION = rb"(?<= )[12&]?>"
_FEEDS = rb"""\b(?:echo(?: -[ne]+)?|printf(?: ["']?%s(?:\\n)?["']?)?) +"""
_TO_A_FILE = rb"""["']? *%b *["']?(?:[\w./~${}-]{0,200}/)?([\w.-]{1,80}?)(?:\.txt)?(?![\w./-])""" % INTO_A_FILE.encode()
_ONE_SETTING = rb"([A-Z][A-Z0-9_]+|[a-z_]+)=([^=\\][^\\]*)(?:\\n)?"
_ENCODES = rb"\| *base64"  # as for a Secret of Kubernetes, which also holds a user's name
_DECODES = rb"\bbase64(?: -\w+)? -(?:[dD]|-decode)\b"
_ONE_WORD = rb"(?:[a-z][\w.@-]*:)?([\w!@#$%^&*+=.~?-]+)\n?"  # perhaps after a user; no document, URL or sentence
_NUMBER_OR_HOST = rb"[0-9]+|[a-z]+(?:[.-][a-z0-9]+)+"
_NAME_OR_ID = rb"[a-z0-9_.-]+"
_COMMAND = rb"""(?>[^|;&"'\n]|"[^"\n]{0,200}"|'[^'\n]{0,200}'|["']|[|;&](?![ |&])){0,1000}+"""
_PROGRAM = NAME_START + rb"(?:%b)(?![\w.-])" % "|".join(f"({command.program})" for command in COMMANDS).encode()


def read_row(page: Page, start: int, end: int, state: str) -> str:
    text = page.text
    start = min(page.after_margin(start), end)
    if state and (int(state) >= len(COMMANDS) or _read_arguments(page, int(state), start, end, b" ") < end):
        state = ""
    read_to: dict[int, int] = {}  # a program's name may recur among its own arguments
    for program in re.compile(_PROGRAM).finditer(text, start, end):
        number = (program.lastindex or 1) - 1
        if program[0].startswith(b"-u") and re.search(
            _PROMPTS, text[max(start, program.start() - 200) : program.end() + 80]
        ):
            continue
        if program.start() >= read_to.get(number, 0):
            read_to[number] = _read_arguments(page, number, program.end(), end)
            state = str(number) if read_to[number] == end else state
    for feed in re.compile(_FEEDS + rb"|<<< ?").finditer(text, start, end):
        _read_input(page, feed, start, end)
    return state if text.endswith(b"\\", start, end) else ""


def _read_arguments(page: Page, number: int, start: int, row_end: int, indent: bytes = b"") -> int:
    """Offers the secrets among a command's arguments. Returns the end of the command within this row."""
    taker, text = COMMANDS[number], page.text
    command = re.compile(_COMMAND).match(text, start, min(row_end, start + 2000))
    arguments, offset = indent + command[0] if command else b"", start - len(indent)
    for lead in re.finditer(taker.lead.encode(), arguments):
        if lead.lastindex:
            page.offer(offset + lead.start(1), offset + lead.end(1), names.PASSWORD, LITERAL, rule=_RULE)
            continue
        position = offset + lead.end()
        if re.compile(_REDIRECTION).match(text, position):
            continue
        opened = re.search(_OPEN_QUOTE, lead[0])
        last = values.quoted_end(text, position, opened[1]) if opened else position
        word = (position, last) if last > position else values.shell_word(text, position)
        page.offer(*word, names.PASSWORD, taker.style, rule=_RULE)
    return command.end() if command else start


def _read_input(page: Page, feed: re.Match[bytes], row_start: int, row_end: int) -> None:
    text = page.text
    start, end = values.shell_word(text, feed.end())
    if feed[0].startswith(b"<"):
        reader = text[max(row_start, feed.start() - 200) : feed.start()]
    else:
        pipe = re.compile(rb"""["']? *(\|[^|;&]{1,200})""").match(text, end, row_end)
        reader = pipe[1] if pipe else b""
        if (target := re.compile(_TO_A_FILE).match(text, end, row_end)) and not target[0].endswith(b"/etc/passwd"):
            _read_written(page, start, end, target[1])
    if re.search(_DECODES, reader):
        _read_encoded(page, start, end)
    elif re.match(_ENCODES, reader) and not re.fullmatch(_NAME_OR_ID, text[start:end]):
        page.offer(start, end, names.MAYBE, ARGUMENT, rule=_RULE)
    if re.search(READS_A_SECRET.encode(), reader):
        if b"chpasswd" in reader:
            start = text.find(b":", start, end) + 1 or start
        page.offer(start, end, names.PASSWORD, LITERAL, rule=_RULE)


def _read_written(page: Page, start: int, end: int, file: bytes) -> None:
    """Offers what is written to a file, if the file's name tells of it. Of a setting, only the value."""
    if not (kind := names.kind_of(file)):
        return
    if not (setting := re.compile(_ONE_SETTING).fullmatch(page.text, start, end)):
        page.offer(start, end, kind, ARGUMENT, rule=_RULE)
    elif not (names.is_other_thing(setting[1]) and re.fullmatch(_NAME_OR_ID, setting[2])):
        page.offer(*setting.span(2), kind, LOOSE, rule=_RULE)


def _read_encoded(page: Page, start: int, end: int) -> None:
    """Keeps base64 that decodes to a password.

    The finding's value is the password itself, so that what the command prints is masked too.
    """
    encoded = re.compile(rb"[A-Za-z0-9+/]{8,256}={0,2}").fullmatch(page.text, start, end)
    word = re.fullmatch(_ONE_WORD, blobs.decoded(encoded[0])) if encoded else None
    if word and not re.fullmatch(_NUMBER_OR_HOST, word[1]) and judge.is_secret(word[1], names.MAYBE, LOOSE):
        page.keep(start, end, names.PASSWORD, rule=_RULE)
        page.spans[-1].value = word[1]
