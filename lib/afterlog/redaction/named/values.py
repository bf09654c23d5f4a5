"""Where a value ends. It is taken whole, whatever punctuation, spaces or words it holds."""

from __future__ import annotations

import re

from .. import judge, names, words
from ..styles import LOOSE

# What surrounds an unquoted value, and so may end it.
ROW = "row"  # nothing: its name starts the row
TEXT = "text"  # code, a command or a sentence
FIELDS = "fields"  # a connection string or a list of settings
QUERY = "query"  # a URL

FALLBACK_CALL = rb"\.(?:unwrap_or|or_?[eE]lse|getOrElse)\w*\("

_QUOTED = rb'''(?x) (?: [bruBRUNLE@$]{1,2} \#? | u8 | \*b )? (?:
    """ ((?>[^"\n]|"(?!""))++) """  |  \'\'\' ((?>[^'\n]|'(?!''))++) \'\'\'
  | " ((?>[^"\\\n]++|\\.)*+) "      |  ' ((?>[^'\\\n]++|\\.|''(?=\w)|'"'"'|'\\'')*+) '
  | ```? ([^`\n]{1,4096}+) ```?    |  ` ([^`\n]{0,4096}+) `
  | \xe2\x80[\x9c\x98\x9e] ([^\n]{1,200}?) \xe2\x80[\x9d\x99\x9c]
  | \xe3\x80\x8c ([^\n]{1,200}?) \xe3\x80\x8d  |  \xc2\xab [ ]? ([^\n]{1,200}?) [ ]? \xc2\xbb
  | (?:~[sS]|%[qQ]) \( ([^()\n]{1,200}) \)  |  qq? \{ ([^{}\n]{1,200}) \}
  | ["'] (\w[\w+/=-]{15,}+) (?=\r?\n|\r?\Z) )'''  # the last is cut short, as by head -c
# A backslash ends a word if it starts an escape, and so does a quote unless it is within the word.
_WORD = rb"""(?>[^\s"'`\\\0\x1b]|\\(?![nrtu"'\\\s])|(?<=\S)\\ (?=\w)|(?<=\w)'(?=\w)){1,%d}+"""
_ROW_WORD = rb"""(?>[^\s"'`\\\0\x1b]|\\(?![nr"\s])|(?<=\S)\\ (?=\w)|["'`](?=[\w!@#$%%^&*(])){1,%d}+"""
# After a space, a dash starts the next flag.
_SHELL_WORD = (
    rb"""(?:[^\s"'`\\;\0\x1b-]|(?<!\s)-|\\[^\snrt"\\])(?>[^\s"'`\\;\0\x1b]|\\[^\snrt"\\]|\\ (?=\w)|;(?=\S))*+"""
)
_GLUED_QUOTE = rb"""(?<=[^\s=:,(\[{])["'`]\w{4,}+(?![=(:])"""  # no attribute, call or name follows
_SETTING = rb"[A-Za-z][\w.-]{2,30}="
_OPENING_TAG = rb"<(?:br|span)[ />]"
_CLOSING_TAG = rb"</[a-z]{1,10}>.*"
_ENDS = {
    ROW: rb";(?:%b.*;|(?:User|Initial|Data) )|&&\Z|</\w+>|%b|\\\Z" % (_SETTING, _OPENING_TAG),
    TEXT: rb"[;,]%b|,[a-z]{3,30}:|&[a-z_]{3,30}=|;(?:User|Initial|Data) |</|%b|&&|\\\Z|\*\*\W*\Z|\xe3\x80|\xef\xbc"
    % (_SETTING, _OPENING_TAG),
    FIELDS: rb";(?:%b|[A-Z][a-z]+ |SSL | |\Z)|,%b|</|\\\Z" % (_SETTING, _SETTING),
    QUERY: rb"[&#<>]",
}
_ROW_END = rb"[ \t]*(?:\r?\n|\r?\Z)|[ \t]+(?:#|//|;)"
_NEXT_WORD = rb"""[^\s"'`\\\0\x1b#=|<>(){}\[\];&/-](?:[^\s"'`\\\0\x1b=|<>(){}\[\];]|(?<=\w)'(?=\w)){0,40}"""
_MORE_WORDS = rb"(?:[ ](?:%b|[&-](?=[ ]\w)|\([0-9]+\))){1,24}" % _NEXT_WORD
_BEFORE_A_FIELD = rb"(?: (?![a-z]{3,}(?:ed|ing|ly)\b)[a-z]+){3,11}(?=[,;]? [\w.-]+ ?[=:]|[)}]|,?[ \t]*\r?(?:\n|\Z))"
_CLOSERS = {ord(")"): b"(", ord("]"): b"[", ord("}"): b"{", ord(">"): b"<"}


class Quoted:
    def __init__(self, match: re.Match[bytes]) -> None:
        self.start, self.end = match.span(match.lastindex or 0)
        self.after = match.end()  # the closing quote
        self.is_markup = match[0].endswith(b"`")  # which also goes round names and code
        self.is_a_name = match.string.startswith(b":", self.after)  # of the next member


def quoted(text: bytes, position: int) -> Quoted | None:
    match = re.compile(_QUOTED).match(text, position)
    return Quoted(match) if match else None


def bare_end(text: bytes, start: int, within: str, limit: int = judge.JUDGED) -> int:
    """Finds the end of the unquoted word at start, or of as much as is judged. `whole_end` gives the rest."""
    if (groups := re.compile(judge.APP_PASSWORD + rb"\b").match(text, start)) and judge.is_app_password(groups[0]):
        return groups.end()
    match = re.compile((_ROW_WORD if within == ROW else _WORD) % limit).match(text, start)
    if not match:
        return start
    value = match[0]
    if cut := re.search(_ENDS[within], value + b" " if text.startswith(b" ", match.end()) else value):
        value = value[: cut.start()]
    if not value.isascii() and (before_a_sentence := re.match(rb"[!-~]{12,}(?=%b)" % words.UNSPACED, value)):
        value = before_a_sentence[0]
    if within == ROW and ends_row(text, start + len(value)):
        return start + len(value.rstrip(b",;"))
    return start + len(without_punctuation(value))


def whole_end(text: bytes, start: int, end: int, within: str) -> int:
    """Extends an unquoted word beyond what is judged, and over quotes within it that close no string."""
    while within != QUERY and re.compile(_GLUED_QUOTE).match(text, end) and not _is_open(text[end], text, start):
        end = max(end + 1, bare_end(text, end + 1, within))
    while end - start >= judge.JUDGED // 2 and (further := bare_end(text, end, within, 65536)) > end:
        end = further
    return end


def _is_open(quote: int, text: bytes, position: int) -> bool:
    """Says whether this quote has opened a string in the row, and not closed it before position."""
    return text[max(0, position - judge.JUDGED) : position].rpartition(b"\n")[2].count(quote) % 2 == 1


def has_loose_quote(value: bytes) -> bool:
    """Says whether a double quote may begin or end a string here. One in the midst of a word does not."""
    return bool(re.search(rb'(?<![\w!@#$%^&*"])"|"(?![\w"])', value))


def without_punctuation(value: bytes) -> bytes:
    """Strips from a value's end what closes the sentence or the brackets around it."""
    value = value.rstrip(b",;:.")
    for _ in range(8):
        if not value or value[-1] not in _CLOSERS or value.count(_CLOSERS[value[-1]]) >= value.count(value[-1:]):
            break
        value = value[:-1].rstrip(b",;:.")
    return value


def ends_row(text: bytes, position: int) -> bool:
    """Says whether nothing but a comment follows in the row."""
    return bool(re.compile(_ROW_END).match(text, position))


def phrase_end(text: bytes, start: int, end: int) -> int:
    """Gives the row's end if the word from start to end may be the first of several that make one value; else end."""
    first = text[start:end]
    has_comma = first.isalpha() and text.startswith(b",", end)
    more = re.compile(_MORE_WORDS).match(text, end + has_comma)
    if not more or not ends_row(text, more.end()) or (has_comma and b":" in more[0]):
        return end
    if first.islower() and b" & " in more[0]:  # a command is sent to the background
        return end
    # After a word that is a password by itself comes a command or a remark, unless that is gibberish too.
    if not re.fullmatch(rb"[A-Za-z]{1,12}(?:['-][a-z]{1,12})?", first):
        if len(first) >= 8 and not all(_is_gibberish(word) for word in more[0].split()):
            return end
    return more.end()


def words_end(text: bytes, start: int, end: int) -> int:
    """Does the same within a row, where the next field may also end a list of plain words."""
    more = re.compile(_BEFORE_A_FIELD).match(text, end)
    return more.end() if more else phrase_end(text, start, end)


def field_end(text: bytes, end: int) -> int:
    """Extends a value in a connection string over the words up to the next semicolon, as only that ends one."""
    more = re.compile(rb"""(?: [^\s"'`\\\0\x1b;=]{1,40}){1,6}(?=;(?:[A-Z][\w ]{1,30}=|["']|\r?\n|\Z))""").match(
        text, end
    )
    return more.end() if more else end


def _is_gibberish(word: bytes) -> bool:
    if not re.search(rb"[0-9!@$%]", word):
        return False
    return not words.reads_as_words(word) or (word[:1].isupper() and judge.is_secret(word, names.PASSWORD, LOOSE))


def quoted_end(text: bytes, start: int, quote: bytes) -> int:
    """Finds where a value ends that starts within an argument's quotes; start, if they are not closed on its row."""
    rest = re.compile(rb'(?>[^"\\\n\0]|\\[^nr\n])++(?=")' if quote == b'"' else rb"[^'\n\0]++(?=')").match(text, start)
    return rest.end() if rest else start


def shell_word(text: bytes, position: int) -> tuple[int, int]:
    """Gives the range of a command's argument, without its quotes."""
    if literal := quoted(text, position):
        return literal.start, literal.end
    match = re.compile(_SHELL_WORD).match(text, position)
    word = re.sub(_CLOSING_TAG, b"", match[0]) if match else b""
    return position, position + len(without_punctuation(word))
