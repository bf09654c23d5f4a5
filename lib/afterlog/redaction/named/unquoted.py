"""The unquoted value of an assignment. What surrounds it says where it ends, and how sure it is to be a value."""

from __future__ import annotations

import re

from .. import lookalikes, margins, names, words
from ..styles import ARGUMENT, LITERAL, LOOSE, SETTING
from . import links, values
from .page import is_indent
from .ties import Tie

# A slice's type, a debugger's pointer, or words that say what goes there.
_NO_VALUE = rb'\[\]\w|0x[0-9a-f]+ "|<[A-Za-z][a-z]* [^<>\n]{1,120}>'
_OPENING = rb"""b?(["'])|\*\*(?=\w)|<code>"""  # markup, or output that is cut short
_OPENS_AN_ARGUMENT = rb"""(?:\A|\s)(?:-[a-zA-Z]?(?<!c)|--[\w-]+(?<!command))[ =]["']\Z|Environment=["']\Z"""
_ANOTHER_SETTING = rb"[ ;,&][A-Za-z][\w.-]+=|&&| \|"
_SUBSTITUTION = rb"""\b(?:sed|perl) .*["' ]s([/|#])[^"']*\Z"""
_WILDCARD = rb"[\\()]{0,4}\.[*+][\\)$]{0,3}%b(?:\\[0-9]|\$\{[0-9]\}|[#\w.]{0,40}%b=)?"  # and what repeats the name


def read(tie: Tie) -> int:
    """Offers the value, in its longest reading first. Returns the end of what was masked, or 0."""
    text, opening = tie.text, re.compile(_OPENING).match(tie.text, tie.end)
    closes_a_string = opening and opening[1] and tie.before.count(opening[1]) % 2 == 1
    if closes_a_string or re.compile(_NO_VALUE).match(text, tie.end):
        return 0
    start, within = (opening.end(), values.TEXT) if opening else (tie.end, _surroundings(tie))
    start, end = _in_substitution(tie, start, values.bare_end(text, start, within))
    if not _may_begin_a_value(tie, start, end):
        return 0
    if last := _read_several_words(tie, start, end, within):
        return last
    if not tie.offer(start, end, _style(tie, within, end)):
        return 0
    return _read_others(tie, _lengthen(tie, values.whole_end(text, start, end, within)))


def _surroundings(tie: Tie) -> str:
    if tie.before.endswith((b"?", b"&", b"&amp;")):
        return values.QUERY
    if tie.before.endswith((b";", b",")):
        return values.FIELDS
    lead = re.sub(rb"(?:export|set|ENV|[\w.-]+ +\|) \Z", b"", tie.before.removesuffix(tie.phrase[: -len(tie.name)]))
    return values.ROW if tie.form == "sign" and is_indent(lead) else values.TEXT


def _in_substitution(tie: Tie, start: int, end: int) -> tuple[int, int]:
    """Narrows a value in sed's s/NAME=.*/NAME=new/g to what is new. An old value goes with all that follows it."""
    if not (sed := re.search(_SUBSTITUTION, tie.before)):
        return start, end
    delimiter = re.escape(sed[1])
    wildcard = re.compile(_WILDCARD % (delimiter, re.escape(tie.name))).match(tie.text, start, end)
    start = wildcard.end() if wildcard else start
    closing = re.compile(delimiter + rb"g?\Z").search(tie.text, start, end)
    return start, closing.start() if closing else end


def _may_begin_a_value(tie: Tie, start: int, end: int) -> bool:
    word = tie.text[start:end]
    if tie.form == "space":
        return not tie.text.startswith(b" = ", end) and _is_a_directive(tie, word)  # before a sign it is a type
    if tie.name == b"PASS" and b":" in tie.link and not (values.ends_row(tie.text, end) and _is_no_test(word)):
        return False
    return not (tie.closed.startswith((b'"', b"'")) and word.isdigit())  # a marker for a JSON number would need quotes


def _is_a_directive(tie: Tie, word: bytes) -> bool:
    """Says whether a name, a space and this word are a directive rather than two words of a sentence."""
    if tie.kind == names.WEAK and tie.name.isalpha():
        return False
    if re.match(rb"-|[a-z_]{3,}=|[A-Z]{2,}_|[0-9A-F]{40}\Z", word):
        return False
    return _is_a_flag_or_verb(tie) or bool(re.search(rb"[0-9]", word)) or not words.reads_as_words(word)


def _is_a_flag_or_verb(tie: Tie) -> bool:
    return tie.name.startswith((b"-", b"set")) or bool(re.search(rb"(?<![a-z] )ENV \Z", tie.before))


def _is_no_test(word: bytes) -> bool:
    """Says whether a word after PASS: is unlike a test's name or file, which test runners write there."""
    if re.search(rb"\w[!#$%]|\A[A-Z][a-z]+[0-9]{3,}\Z", word):
        return True
    return word.isalnum() and len(word) >= 10 and not word.islower() and not lookalikes.reads_as_a_name(word)


def _read_several_words(tie: Tie, start: int, end: int, within: str) -> int:
    """Offers each value that goes on after the first word: to a closing quote, to the row's end, or to a semicolon."""
    if (last := _argument_end(tie, start)) > end and tie.offer(start, last, LITERAL):
        return last
    find_end, style = (values.phrase_end, SETTING) if within == values.ROW else (values.words_end, LOOSE)
    if (last := find_end(tie.text, start, end)) > end and tie.offer(start, last, style):
        return last
    if tie.before.endswith(b";") and tie.link == b"=" and (last := values.field_end(tie.text, end)) > end:
        if tie.offer(start, last, LITERAL) or tie.offer(start, end, LITERAL):
            return _lengthen(tie, last)
    return 0


def _argument_end(tie: Tie, start: int) -> int:
    """Finds the closing quote that ends the value in -e "NAME=value", or in such an item of a list. Otherwise 0."""
    if tie.link != b"=" or not re.search(_OPENS_AN_ARGUMENT, tie.before):
        return 0
    end = values.quoted_end(tie.text, start, tie.before[-1:])
    return 0 if re.search(_ANOTHER_SETTING, tie.text[start:end]) else end


def _lengthen(tie: Tie, end: int) -> int:
    """Makes the finding that was just kept reach to end, and gives its end."""
    finding = tie.page.spans[-1]
    finding.extend_to(end, tie.text)
    return finding.end


def _read_others(tie: Tie, end: int) -> int:
    """Offers the values that follow the first, if the name is a plural. Returns the last one's end."""
    while tie.is_plural and (gap := re.compile(links.NEXT_BARE).match(tie.text, end)):
        last = values.bare_end(tie.text, gap.end(), values.TEXT)
        if not tie.offer(gap.end(), last, LOOSE):
            break
        end = last
    return end


def _style(tie: Tie, within: str, end: int) -> str:
    if tie.link == b"=" and _allows_no_expression(tie, within, end):
        return LITERAL
    word = tie.text[tie.end : end]
    is_one_word = word.isalpha() and word.islower()  # two that are joined may be a variable
    if within == values.ROW and values.ends_row(tie.text, end):
        return _style_alone_in_a_row(tie, is_one_word)
    if tie.name.startswith(b"--") and tie.text[end - 1 : end].isdigit():
        return SETTING
    if tie.form == "space":
        return ARGUMENT if _is_a_flag_or_verb(tie) else LOOSE
    is_set_apart = tie.link == b"=" or (tie.closed == b"]" and values.ends_row(tie.text, end))
    return ARGUMENT if is_set_apart and is_one_word else LOOSE


def _allows_no_expression(tie: Tie, within: str, end: int) -> bool:
    """Recognises a field of a query or a connection string, a shell's variable, and a flag or its value."""
    is_before_a_field = tie.name.istitle() and b";" in tie.text[tie.end : end + 1]
    is_field = within in (values.QUERY, values.FIELDS) or is_before_a_field
    is_variable = tie.name.isupper() and not tie.before.endswith((b"(", b", "))
    return is_field or is_variable or tie.name.startswith(b"-") or tie.before.endswith(b"=")


def _style_alone_in_a_row(tie: Tie, is_one_word: bool) -> str:
    if is_one_word and margins.ends_in_time(tie.text[max(0, tie.start - 32) : tie.start]):  # password: accepted
        return LOOSE
    is_code = b"=" in tie.link and (tie.before.endswith((b"  ", b"\t")) or tie.name.startswith((b"self.", b"this.")))
    return LOOSE if is_code or tie.phrase != tie.name else SETTING
