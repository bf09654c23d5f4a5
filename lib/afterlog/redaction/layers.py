"""Encodings that can hide a secret, each with a way to carry a finding back to the bytes it came from."""

from __future__ import annotations

import re

from .patterns import regex
from .spans import Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Four characters of base64 that can stand for three of ASCII text. Random base64 passes about one time in nine.
_TEXT_QUAD = "[CDI-Za-f][AC-HQS-Xgi-nwy-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][A-Za-z0-9+/_-]"
BASE64_TRIGGER = rf"(?m)(?:{_TEXT_QUAD}){{5}}(?:{_TEXT_QUAD}|[A-Za-z0-9+/]{{0,3}}(?:[^A-Za-z0-9+/_-]|$))"
# Escapes that may stand for part of another trigger, or within it.
TRIGGERS = [
    r"\\u00(?:[2-7]|1[bB]|00)",
    r"\\/[A-Za-z]",
    r"\x1b[\[(]",
    r"\x00[ -~]\x00",
    r"%(?:[2-7][0-9A-F]|[2-7][a-f]|[C-Ec-e][0-9A-Fa-f]%[89ABab])",
]

_ESCAPE_BEFORE = rb"(?:\\[nrtbf]|\\u[0-9a-fA-F]{4}|%[0-9A-Fa-f]{2}|\[[0-9;]*[mK])\Z"


def ends_in_escape(text: bytes, position: int) -> bool:
    """Is the letter or digit before position only the end of an escape, such as the n of a newline?"""
    return bool(re.search(_ESCAPE_BEFORE, text[max(0, position - 24) : position]))


def starts_word(text: bytes, position: int) -> bool:
    return not text[position - 1 : position].isalnum() or ends_in_escape(text, position)


class Layer:
    escape: bytes
    signs: tuple[bytes, ...]

    def decode(self, escape: bytes) -> bytes:
        raise NotImplementedError

    def occurs_in(self, text: bytes) -> bool:
        return any(sign in text for sign in self.signs) and bool(re.search(self.escape, text))

    def peel(self, text: bytes) -> bytes:
        out, done = bytearray(), 0
        for match in re.finditer(self.escape, text):
            out += text[done : match.start()]
            out += self.decode(match[0])
            done = match.end()
        out += text[done:]
        return bytes(out)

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
        """Each escape's range in the peeled text and in the raw text, and then one beyond the end."""
        saved = 0
        for match in re.finditer(self.escape, text):
            raw_start, raw_end = match.span()
            start = raw_start - saved
            end = start + len(self.decode(match[0]))
            yield start, end, raw_start, raw_end
            saved = raw_end - end
        beyond = len(text) + 1
        yield beyond - saved, beyond - saved, beyond, beyond


class _Backslash(Layer):
    escape = rb'\\(?:["\\/bfnrt]|u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4})'
    signs = (b"\\",)
    _SHORT = {b"\\n": b"\n", b'\\"': b'"', b"\\t": b"\t", b"\\r": b"\r", b"\\/": b"/", b"\\b": b"\b", b"\\f": b"\f"}

    def decode(self, escape: bytes) -> bytes:
        if len(escape) == 2:
            return self._SHORT.get(escape, b"\\")
        units = bytes.fromhex(escape.replace(b"\\u", b"").decode())
        return units.decode("utf-16-be", "surrogatepass").encode("utf-8", "surrogatepass")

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

    escape = rb"\x1b\[[0-9;?]{0,32}[A-Za-z]|\x1b\(B|\0+"
    signs = (b"\x1b", b"\0")

    def decode(self, escape: bytes) -> bytes:
        return b""


class _Percent(Layer):
    # Only what can be text: the %DB of %DB_HOST% is no escape.
    escape = rb"(?i)%(?:0[9ad]|[2-7][0-9a-f]|[c-f][0-9a-f](?:%[89ab][0-9a-f]){1,3})"
    signs = (b"%",)

    def decode(self, escape: bytes) -> bytes:
        return bytes.fromhex(escape.replace(b"%", b"").decode())


BACKSLASH = _Backslash()
LAYERS = (BACKSLASH, _Invisible(), _Percent())

# Rows of exactly the widths that base64(1), MIME and PEM wrap at belong to one blob.
_BLOB = r"(?:(?:[A-Za-z0-9+/]{76}|[A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{60})\r?\n)*[\w+/-]+={0,2}"
BASE64_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_MAX_LEAD = 4096
_STANDARD = bytes.maketrans(b"-_", b"+/")


def base64_texts(text: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The range and the content of each blob of base64 that holds text."""
    from binascii import a2b_base64

    position = 0
    while hit := regex(BASE64_TRIGGER).search(text, position):
        # What comes just before may be the blob's own start, such as a BOM or an accent, or may be a path.
        before = text[max(position, hit.start() - _MAX_LEAD) : hit.start()]
        lead = (len(before) - len(before.rstrip(BASE64_DIGITS))) // 4 * 4
        for start in {hit.start() - lead, hit.start()}:
            blob = regex(_BLOB).match(text, start)
            assert blob
            digits = blob[0].translate(_STANDARD, b"\r\n=")
            yield start, blob.end(), a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==")
            position = max(position, blob.end())
