"""Encodings that can hide a secret, each with a way to carry a finding back to the bytes it came from."""

from __future__ import annotations

import re
from functools import lru_cache

from . import envelopes
from .patterns import regex
from .spans import Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

# A trigger that runs on to the line's end is reported once for the line, however often it occurs there.
ONCE = r"[^\n]*$"
_INLINE_TAGS = "span|a|code|b|i|u|em|strong|kbd|samp|tt|font|mark"
_ENTITY = "&(?:quot|apos|amp|lt|gt|nbsp|#[0-9]{2,3}|#[xX][2-7][0-9A-Fa-f]);"
_SHELLS_QUOTE = r"""'(?:\\*"'\\*"|\\+')'"""  # how a single quote is written within single quotes
_SHELLS_SIGN = "[!$&#* ]"  # those that passwords hold, and that are seldom escaped for any other reason
# Escapes that may stand for part of another trigger, or within it. They send a line through `unveiled`.
TRIGGERS = [
    f"(?m){sign}{ONCE}"
    for sign in (
        r"\\u[0-9A-Fa-f]{4}",
        r"\\/",
        r"\x1b[\[(]",
        r"\x00[ -~]\x00",
        r"%(?:0[9ADad]|[2-7][0-9A-Fa-f]|[C-Fc-f][0-9A-Fa-f]%[89ABab])",
        r"\\(?:_[A-Za-z0-9]|x1b\[)",
        _SHELLS_QUOTE,
        *(rf"\w\\{{1,8}}[{sign}]" for sign in _SHELLS_SIGN[1:-1]),  # as one, they would slow the pass by a quarter
        r'\w\\*"\\*":',  # as in JSON within CSV; other doubled quotes are too like an empty string
        "\N{NO-BREAK SPACE}",
        _ENTITY,
        f"<(?:/(?:{_INLINE_TAGS}|tr)|br ?/?)>",
        envelopes.SIGN,
    )
]
MAX_DEPTH = 16  # layers of encoding; each costs one more pass over the text

_COLOUR = rb"(?:\[[0-9;?]{0,32}[A-Za-z]|\(B)"
_ESCAPED_TO_NUL = bytes.maketrans(bytes(range(32)) + b'"\\', bytes(34))
_QUOTE_ENTITY = b"&(?:quot|apos|#0?3[49]|#x2[27]);"
_AROUND_A_VALUE = rb"\A%b(?!&)|%b[,)\]]{0,3}.?\Z|</(?:%b)>|\x1b%b|\\u[0-9A-F]{4}" % (
    _QUOTE_ENTITY,
    _QUOTE_ENTITY,
    _INLINE_TAGS.encode(),
    _COLOUR,
)
_ESCAPE_BEFORE = rb"(?:\\[nrtbf]|\\u[0-9a-fA-F]{4}|%[0-9A-Fa-f]{2}|\[[0-9;]*[mK])\Z"


def ends_in_escape(text: bytes, position: int) -> bool:
    """Says whether the letter or digit before position only ends an escape, as the n of a newline does."""
    return bool(re.search(_ESCAPE_BEFORE, text[max(0, position - 24) : position]))


def takes_in_markup(text: bytes, span: Span) -> bool:
    """Says whether a value was read into a colour code, a closing tag, a quote as HTML writes it, or Java's escapes."""
    value = text[span.start : span.end + 1]  # an entity's ; may be left out
    edges = text[span.start - 1 : span.start] + value[-1:]
    if edges in (b'""', b"><") and not re.search(b"<|\x1b", value[:-1]):  # XML: there a quote may be the value's own
        return bool(re.fullmatch(rb"%b.*%b." % (_QUOTE_ENTITY, _QUOTE_ENTITY), value))
    return bool(re.search(_AROUND_A_VALUE, value))


def is_only_coloured(text: bytes) -> bool:
    """Says whether it has colour codes, but no code or NUL that parts two words. It then reads best without them."""
    return b"\x1b" in text and b"\0" not in text and not re.search(rb"\x1b(?!\[[0-9;]{0,32}[mK]|\(B)", text)


def unescaped_part(text: bytes) -> bytes:
    """Gives the longest part of text that shows in a raw line, or in one that is `unveiled`."""
    return max(text.translate(_ESCAPED_TO_NUL).split(b"\0"), key=len)


def starts_word(text: bytes, position: int) -> bool:
    return not text[position - 1 : position].isalnum() or ends_in_escape(text, position)


def _replaced(escape: bytes, decode: Callable[[bytes], bytes], text: bytes) -> bytes:
    """Decodes each escape in text. Python code runs only once for each distinct escape."""
    pattern, done = re.compile(b"(%b)" % escape), []
    batch = 50_000 + len(text) // 100  # bounds the memory that the pieces of a giant line take
    while len(pieces := pattern.split(text, batch)) > 1:
        text, escapes = pieces.pop(), pieces[1::2]
        meanings = {found: decode(found) for found in set(escapes)}
        pieces[1::2] = map(meanings.__getitem__, escapes)
        done.append(b"".join(pieces))
        if len(escapes) < batch:
            break
    return b"".join([*done, text])


class Layer:
    escape: bytes
    signs: tuple[bytes, ...]
    hint = ""  # where the signs are common: what every escape shows, for RE2, which is sooner done than re
    is_styling = False  # whether it only changes how a text looks, and not what the text is

    def decode(self, escape: bytes) -> bytes:
        raise NotImplementedError

    def occurs_in(self, text: bytes) -> bool:
        if not any(sign in text for sign in self.signs) or (self.hint and not regex(self.hint).search(text)):
            return False
        return bool(re.search(self.escape, text))

    def peel(self, text: bytes) -> bytes:
        return _replaced(self.escape, self.decode, text)

    def peel_raw(self, block: bytes) -> bytes:
        """Peels raw lines. A newline that is decoded is written as an escape, as the lines must stay as many."""
        if not self.occurs_in(block):
            return block
        return _replaced(self.escape, lambda escape: self.decode(escape).replace(b"\n", b"\\n"), block)

    def lift(self, text: bytes, spans: list[Span]) -> list[Span]:
        """Moves merged spans from peel(text) to text. A span never ends up holding part of an escape."""
        escapes = self._escapes(text)
        start, end, raw_start, raw_end = next(escapes)
        for span in spans:
            while end <= span.start:
                start, end, raw_start, raw_end = next(escapes)
            span.start = raw_start - max(0, start - span.start)
            while end < span.end:
                start, end, raw_start, raw_end = next(escapes)
            span.end = raw_end if start < span.end else raw_start - (start - span.end)
            if span.quote and self is BACKSLASH:
                span.quote = span.quote.replace(b"\\", b"\\\\").replace(b'"', b'\\"')
        return spans

    def _escapes(self, text: bytes) -> Iterator[tuple[int, int, int, int]]:
        """Yields each escape's range in the peeled text and in the raw text, and then one beyond the end."""
        saved = 0
        for match in re.finditer(self.escape, text):
            raw_start, raw_end = match.span()
            start = raw_start - saved
            end = start + len(self.decode(match[0]))
            yield start, end, raw_start, raw_end
            saved = raw_end - end
        beyond = len(text) + 1
        yield beyond - saved, beyond - saved, beyond, beyond


def _from_utf16(escapes: bytes) -> bytes:
    units = bytes.fromhex(escapes.translate(None, b"\\u").decode())
    return units.decode("utf-16-be", "surrogatepass").encode("utf-8", "surrogatepass")


class _Backslash(Layer):
    escape = rb'\\(?:["\\/bfnrt]|u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4})'
    signs = (b"\\",)
    _SHORT = {b"\\n": b"\n", b'\\"': b'"', b"\\t": b"\t", b"\\r": b"\r", b"\\/": b"/", b"\\b": b"\b", b"\\f": b"\f"}

    def decode(self, escape: bytes) -> bytes:
        if len(escape) == 2:
            return self._SHORT.get(escape, b"\\")
        return _from_utf16(escape)

    def peel(self, text: bytes) -> bytes:
        if b"\\" not in text:
            return text
        if b"\xff" in text or b"\\u" in text:
            return super().peel(text)
        text = text.replace(b"\\\\", b"\xff")  # the same result with no Python loop over the escapes
        for escape, character in self._SHORT.items():
            if b"\\" not in text:
                break
            text = text.replace(escape, character)
        return text.replace(b"\xff", b"\\")


class _Invisible(Layer):
    """Colour codes, which grep puts in the middle of a word, and the NULs of UTF-16 read as bytes."""

    escape = rb"\x1b%b|\0+" % _COLOUR
    signs = (b"\x1b", b"\0")
    is_styling = True

    def decode(self, escape: bytes) -> bytes:
        return b""


class _Percent(Layer):
    # Only what can be text: the %DB of %DB_HOST% is no escape.
    escape = rb"%(?:0[9ADad]|[2-7][0-9A-Fa-f]|[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3})"
    signs = (b"%",)

    def decode(self, escape: bytes) -> bytes:
        return bytes.fromhex(escape.replace(b"%", b"").decode())


class _Respelled(Layer):
    """Escapes that JSON does not have, of Markdown, Python and the shell. And the space that web pages use."""

    _AFTER_A_WORD = rb"\\(?<=\w\\)\\*+" + _SHELLS_SIGN.encode()
    escape = rb"\\(?<!\\\\)\\*+(?:_|x1b|(?<![a-z]\\)'|'(?![a-z]))|%b|%b|\xc2\xa0" % (
        _SHELLS_QUOTE.encode(),
        _AFTER_A_WORD,
    )
    signs = (b"\\", b"'\"'", b"\xc2")
    hint = r"""\\_|\\x1b|[^a-z]\\'|\\'[^a-z]|\\'$|^\\'|'\\*"'|\xc2\xa0|\w\\+""" + _SHELLS_SIGN
    _BY_LAST_BYTE = {b"b": b"\x1b", b"\xa0": b" "}

    def decode(self, escape: bytes) -> bytes:
        return self._BY_LAST_BYTE.get(escape[-1:], escape[-1:])


class _Doubled(Layer):
    """The quotes of a text that is itself quoted, as in CSV or SQL. Unlike an empty string, they touch a word."""

    _OPENING = rb"""(?<=[ =:,({\[\\]["'])\\*+["'](?=\w)"""
    _CLOSING = rb"""(?<=[\w"!][\w!\]\\]["'])\\*+["'](?![\w"'])"""  # not the b"" of Python
    escape = rb"""(?:"(?=\\*+")|'(?='))(?:%b|%b)""" % (_OPENING, _CLOSING)
    signs = (b'""', b'"\\', b"''")
    hint = r"""[ =:,({\[\\](?:"\\*"|'')\w|[\w"!][\w!\]\\](?:"\\*"|'')(?:[^\w"']|$)"""

    def decode(self, escape: bytes) -> bytes:
        return escape[:1]


class _Markup(Layer):
    """HTML as a browser shows it: without the tags that only style a text, and with a row for each of a table's."""

    _STYLING = rf"/?(?:{_INLINE_TAGS}|table|thead|tbody)(?: [^<>&\n]{{0,400}})?>"
    _BREAK = r"(?:/tr|br ?/?)>(?=[^\s\\])"  # unless the row ends there anyway
    _CODE_AFTER_A_LABEL = "/(?:strong|b|span)><code>"  # a style sheet sets them apart
    escape = f"<(?:{_CODE_AFTER_A_LABEL}|{_STYLING}|{_BREAK})|{_ENTITY}".encode()
    signs = (b"&", b"<")
    is_styling = True
    hint = f"<(?:/?(?:{_INLINE_TAGS}|table|thead|tbody)[ >]|/tr>|br[ />])|{_ENTITY}"
    _NAMED = {b"&quot;": b'"', b"&apos;": b"'", b"&amp;": b"&", b"&lt;": b"<", b"&gt;": b">", b"&nbsp;": b" "}

    def decode(self, escape: bytes) -> bytes:
        if escape.startswith(b"&#"):
            return chr(int(escape[3:-1], 16) if escape[2] in b"xX" else int(escape[2:-1])).encode()
        if escape.endswith(b"><code>"):
            return b" "
        return b"\n" if escape.startswith((b"</tr", b"<br")) else self._NAMED.get(escape, b"")


BACKSLASH = _Backslash()
_ALIKE_WHEN_RAW = (_Percent(), _Markup(), _Respelled(), _Doubled())  # their patterns also match within JSON's strings
LAYERS = (_Invisible(), BACKSLASH, *_ALIKE_WHEN_RAW)
_SIGNS = b"".join(sign for layer in LAYERS for sign in layer.signs)


def may_be_veiled(text: bytes) -> bool:
    """Says whether any byte of any layer's signs occurs in text."""
    return len(text.translate(None, _SIGNS)) < len(text)


# Behind any number of backslashes, so that one pass serves every depth of JSON.
_HIDDEN_COLOUR = rb"\\(?<!\\\\)\\*+u00(?:1[bB]%b|00)" % _COLOUR
_HIDDEN_TEXT = rb"\\(?<!\\\\)\\*+(?:/|u[0-9a-fA-F]{4}(?>\\++u[0-9a-fA-F]{4}){0,63}+)"


def unveiled(block: bytes) -> Iterator[bytes]:
    """Yields the block as each layer that can hide a trigger comes off. It keeps its lines, and its quotes' escapes."""
    alike = [layer.peel_raw for layer in _ALIKE_WHEN_RAW]
    for _ in range(MAX_DEPTH):
        size = len(block)
        for peel in (_without_colour, _without_unicode_escapes, envelopes.opened_raw, *alike):
            if len(peeled := peel(block)) < len(block):
                yield (block := peeled)
        if len(block) == size:
            return


def is_coloured(text: bytes) -> bool:
    return b"\\u001b" in text or b"\x1b" in text


def _without_colour(block: bytes) -> bytes:
    if b"\\u00" in block:
        block = _replaced(_HIDDEN_COLOUR, lambda _: b"", block)
    if b"\x1b" in block:
        block = _replaced(rb"\x1b" + _COLOUR, lambda _: b"", block)
    return block.replace(b"\0", b"")


def _without_unicode_escapes(block: bytes) -> bytes:
    return _replaced(_HIDDEN_TEXT, _unhidden, block)


@lru_cache(maxsize=4096)
def _unhidden(run: bytes) -> bytes:
    return b"/" if run.endswith(b"/") else _from_utf16(run).replace(b"\n", b"\\n")
