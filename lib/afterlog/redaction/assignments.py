"""A secret-sounding name, something that assigns, and a value: shell, YAML, INI, XML, flags, queries, source code."""

from __future__ import annotations

import re

from . import judge, words
from .patterns import regex
from .spans import ASSIGNMENT, Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The trigger also runs on raw JSON, so quotes and tabs may stand behind any number of backslashes.
# It asks for the start of a value, because `key =` and `token:` alone are everywhere in code.
_QUOTE = r"""\\*["'`]"""
_BLANKS = r"(?:[ \t]|\\+t)*"
_TAIL = r"(?:[_-][a-z0-9]{1,12}|[0-9]{1,2}|value|string|data)?"
_ASSIGNS = rf"(?:{_QUOTE}\]?)?{_BLANKS}(?:[:?]?=>?|:){_BLANKS}"
_LEADS_TO_QUOTE = rf"(?:{_ASSIGNS}(?:\[ ?|[bru@])?|{_QUOTE}, ?|\(| |: ?[&a-z' ]{{3,12}} = ){_QUOTE}"
_PAIRED = rf"(?:{_QUOTE}[, ]*(?:{_QUOTE})?value|(?:{_QUOTE})?>(?:[^\s<]|<!)|</(?:key|name)>)"
_PASSWORD_WORD = "(?:pass(?:word|wd|phrase|wort|code)?|pwd|[_.tdn]pw)"
_TOKEN_WORD = "(?:secret|token|credentials?|auth|psk|_pat|(?:api|secret|access|private|app|auth|master)[_ -]?key)"


def _trigger(word: str, length: int) -> str:
    start = rf"""(?:[^\s"'(\\]{{{length}}}|[^\s"'(\\]{{0,{length}}}\\+u)"""
    bare = rf"""(?:{_ASSIGNS}| is:? ){start}|=[^\s"']{{{length}}}"""
    return rf"""{word}{_TAIL}(?:{bare}|{_LEADS_TO_QUOTE}[^"\n]{{{length}}}|{_PAIRED})"""


TRIGGERS = [
    "(?i)" + _trigger(_PASSWORD_WORD, 2),
    "(?i)" + _trigger(_TOKEN_WORD, 8),
    rf"(?i)(?:key|salt){_TAIL}(?:(?:{_ASSIGNS}|{_LEADS_TO_QUOTE})[a-z0-9+/_:=-]{{16}}|{_PAIRED})",
    rf"(?i)(?:{_PASSWORD_WORD}|{_TOKEN_WORD}|_key)(?:[ \t]|\\+t)+"
    r"(?:[a-z0-9+/_-]{12}|[a-z@!#]{1,11}[0-9@!#]|[0-9]{1,11}[a-z]|[0-9]{6})",
]

_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_NAME_REST = rb"[\w-]{1,40}(?: [Kk][Ee][Yy]\b)?"
_SEPARATOR = rb"""(?x)
    (?P<pair>  ["'][, ]*["']?[Vv]alue["']?[ ]*[:=][ ]* )
  | (?P<tag>   ["']?>(?:<!\[CDATA\[)? | </(?:key|name)>\s{0,80}<(?:string|value)> )
  | (?P<typed> :[ ]?[&A-Za-z' ]{3,12}[ ]=[ ](?=["']) )
  | (?P<sign>  (?:["'`]\]?)?[ \t]*(?:=>|[:?]?=(?!=[ =])|:(?!:))[ \t]*(?:\[[ ]?(?=["']))? )
  | (?P<call>  \((?=["']) )
  | (?P<comma> ["'],[ ]?(?=["']) )
  | (?P<space> [ ]is:?[ ] | [ \t]+ )
"""
_QUOTED = rb"""[bru@]?(?:"((?:[^"\\\n]|\\.){0,%(n)s})"|'((?:[^'\\\n]|\\.){0,%(n)s})'|`([^`\s]{0,%(n)s})`)"""
_QUOTED %= {b"n": b"4096"}
# A backslash ends the value if it starts an escape, and so does a quote unless it is within a word.
_BARE = rb"""(?:[^\s"'`\\\0\x1b]|\\(?![nrtu"'\\\s])|(?<=\w)'(?=\w)){1,%d}"""
_JUDGED = 256  # a longer value is judged by this much, so that rejecting one never costs more
_NEXT_FIELD = rb"[;&,][ ]?[A-Za-z][\w.-]{2,30}=|;(?:User|Initial|Data) |</|&&|\\$"
_ROW_START = rb"(?:\A|\n)[ \t]*(?:[0-9]+(?:\t|\xe2\x86\x92|:))?[-+ \t]*\Z"
_ROW_END = rb"[ \t]*(?:\r?\n|\r?\Z| #)"


def find(text: bytes, trigger: str, label: Callable[[bytes], str]) -> list[Span]:
    spans, position, pattern = [], 0, regex(trigger)
    while hit := pattern.search(text, position):
        before = text[max(0, hit.start() - 80) : hit.start()]
        name_start = hit.start() - (len(before) - len(before.rstrip(_NAME_BYTES)))
        rest = re.compile(_NAME_REST).match(text, hit.start() + 1)
        position = name_end = rest.end() if rest else hit.start() + 1
        name = text[name_start:name_end]
        if name.lower() == b"key" and before.lower().endswith((b"api ", b"secret ", b"access ", b"license ")):
            name = b"api key"
        if judge.kind_of(name) and (found := _value(text, name, name_start, name_end)):
            start, position = found
            spans.append(Span(start, position, label(name), ASSIGNMENT, text[start:position]))
    return spans


def _value(text: bytes, name: bytes, name_start: int, name_end: int) -> tuple[int, int] | None:
    separator = re.compile(_SEPARATOR).match(text, name_end)
    if not separator:
        return None
    form, start = separator.lastgroup, separator.end()
    before = text[max(0, name_start - 80) : name_start]
    if before.endswith(b"::") or (form == "space" and name.lower() == b"pass"):  # a type, or the verb
        return None
    if before.endswith(b"${") and text.startswith(b":-", name_end):  # a shell default
        start = name_end + 2
    if form == "tag":
        end = text.find(b"]]>" if separator[0].endswith(b"[") else b"</", start, start + 4096)
        value = text[start:end]
        plain = end > start and not re.search(rb'[<"\n]', value) and b"<" in before and not before.endswith(b"</")
        return (start, end) if plain and judge.is_named_secret(name, value, judge.LITERAL) else None

    if quoted := re.compile(_QUOTED).match(text, start):
        start, end = quoted.span(quoted.lastindex or 0)
        # In "Password: " + name + "!" the quote closes a string; it does not open one.
        if separator[0][0] not in b"\"'" and text[start] in b" ,.+)%;]}" and _is_inside(before, text[end : end + 1]):
            return None
        certain = form in ("sign", "typed", "pair") or name.startswith(b"--") or name.startswith(b"set", -11)
        style = judge.LITERAL if certain and text[end] != ord("`") else judge.LOOSE
        return (start, end) if judge.is_named_secret(name, text[start:end], style) else None

    if text[start : start + 1] in (b'"', b"'"):  # never closed: the output was cut
        start += 1
    end = _bare_end(text, start, before, _JUDGED)
    if form == "sign" and separator[0].startswith((b'"', b"'")) and text[start:end].isdigit():
        return None  # a JSON number: a marker in its place would need quotes
    if name + separator[0] == b"PASS: " and _names_a_test(text[start:end]):
        return None
    style = _style(text, name, before, separator[0], end)
    if form == "space" and not name.startswith(b"--") and not re.search(rb"[0-9]|[a-z][A-Z]", text[start:end]):
        return None
    if not judge.is_named_secret(name, text[start:end], style):
        return None
    while end - start >= _JUDGED // 2 and (further := _bare_end(text, end, before, 65536)) > end:
        end = further
    return start, end


def _names_a_test(value: bytes) -> bool:
    """Test runners write PASS: before a test's name or file."""
    is_file = re.fullmatch(rb"[a-z][\w.+-]*/[\w/.+-]+\.[a-z]{1,4}|[a-z][a-z0-9.+-]*/[a-z][a-z0-9_/+-]*", value)
    return bool(is_file or (re.match(rb"[Tt]est[A-Z_][A-Za-z]{2}", value) and words.reads_as_words(value)))


def _is_inside(before: bytes, quote: bytes) -> bool:
    return before.rpartition(b"\n")[2].count(quote) % 2 == 1


def _bare_end(text: bytes, start: int, before: bytes, limit: int) -> int:
    match = re.compile(_BARE % limit).match(text, start)
    if not match:
        return start
    value = match[0]
    in_query = before.endswith((b"?", b"&", b"&amp;"))
    if cut := re.search(rb"[&#<>]" if in_query else _NEXT_FIELD, text[start : match.end() + 1]):
        value = value[: cut.start()]
    return start + len(value.rstrip(b",;:.)]}>"))


def _style(text: bytes, name: bytes, before: bytes, separator: bytes, end: int) -> str:
    if separator == b"=":
        in_list = before.endswith((b"?", b"&", b";")) or text[end : end + 1] == b";"
        if in_list or name.startswith(b"-") or (name.isupper() and not before.endswith((b"(", b", "))):
            return judge.LITERAL
    alone = re.search(_ROW_START, before) and re.compile(_ROW_END).match(text, end)
    return judge.SETTING if alone and separator.strip() in (b"=", b":") else judge.LOOSE
