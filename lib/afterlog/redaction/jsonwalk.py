"""The strings of a JSON text and where each one stands. Nothing is parsed into objects, so depth costs nothing."""

from __future__ import annotations

import re

from .patterns import regex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Any run of JSON's tokens: this also admits one line of a pretty-printed document, and records run together.
_TOKENS = (
    r'(?:\xef\xbb\xbf)?(?:[\s\x00{}\[\],:]|true|false|null|NaN|-?Infinity|-?[0-9][0-9.eE+-]*|"(?:[^"\\\n]|\\.)*")*'
)
_TOOL_INPUT = (b"input", b"tool_input", b"arguments", b"args")

_ID_NAMES = rb"(?:.*_)?(?:uu)?id|.*(?:Id|ID|Uuid|UUID)|timestamp"
_ID = (
    rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|a[0-9a-f]{6,16}|[0-9]{4}-[0-9-]{5}T[0-9:.]{8,15}Z"
    rb"|(?:msg|req|toolu|srvtoolu|call|resp|rs|fc)_(?:bdrk_|vrtx_)?[A-Za-z0-9]{8,64}"
)
_SIGNATURE_NAMES = (b"signature", b"thinkingSignature", b"thoughtSignature", b"encrypted_content")
_IMAGE_NAMES = (b"data", b"base64", b"image_url", b"url")
_IMAGE = r"(?:data:image/[a-z+]+;base64,)?(?:iVBORw0KGg|/9j/|R0lGOD[dl]|UklGR)[A-Za-z0-9+/]{24,}={0,2}"
_SIGNATURE = r"[A-Za-z0-9+/]{64,}={0,2}|gAAAA[A-Za-z0-9_-]{64,}={0,2}"


def is_json(text: bytes) -> bool:
    return b'"' in text and bool(regex(_TOKENS).fullmatch(text))


def fits_a_string(text: bytes, start: int, end: int) -> bool:
    """Can this range of a JSON text be replaced, and leave every string and escape around it whole?"""
    opening = text.rfind(b'"', max(0, start - 4096), start)
    if opening < 0 or text.endswith(b"\\", 0, opening) or b"\\" in text[max(opening, start - 6) : start]:
        return False
    if opening == start - 1 and text.startswith(b'"', end):
        return bool(re.fullmatch(rb'(?:[^"\\]|\\.)*+', text[start:end]))
    return not re.search(rb'["\\]', text[start:end])


class Place:
    """Where the walk stands. One object serves the whole walk."""

    def __init__(self) -> None:
        self.name = b""  # of the member that holds this value, directly or in an array; empty for a name itself
        self.previous = b""  # the string before this one in the same array
        self.block_type = b""  # the last "type" member seen
        self.is_number = False
        self.in_tool_input = False

    def is_id(self, value: bytes) -> bool:
        return not self.in_tool_input and bool(re.fullmatch(_ID, value) and re.fullmatch(_ID_NAMES, self.name))

    def is_signature(self, value: bytes) -> bool:
        is_named = self.name in _SIGNATURE_NAMES or (self.name == b"data" and self.block_type == b"redacted_thinking")
        return is_named and not self.in_tool_input and bool(regex(_SIGNATURE).fullmatch(value))

    def is_image(self, raw: bytes) -> bool:
        is_named = self.name in _IMAGE_NAMES and not self.in_tool_input
        return is_named and bool(regex(_IMAGE).fullmatch(raw.replace(b"\\/", b"/")))


def walk(text: bytes, place: Place) -> Iterator[tuple[int, int]]:
    """The range of each string's content, and of each member that is a number. text has passed is_json."""
    plain = text.replace(b"\\\\", b"__").replace(b'\\"', b"__") if b"\\" in text else text
    holders: list[bytes] = []  # for each open array its member's name; for each object, empty
    tool_input_depth, member, last, end = 0, b"", b"", -1
    while True:
        opening = plain.find(b'"', end + 1)
        gap = plain[end + 1 : opening] if opening >= 0 else plain[end + 1 :]
        if gap != b"," and gap != b":":
            if number := re.match(rb"\s*: *(-?[0-9][0-9.eE+-]*)", gap):
                place.name, place.is_number = member, True
                yield end + 1 + number.start(1), end + 1 + number.end(1)
                place.is_number = False
            name = member if gap.lstrip().startswith(b":") else b""
            for sign in gap.translate(None, b": \t\r\n"):
                if sign in b"{[":
                    holders.append(name if sign == 0x5B else b"")
                    if name in _TOOL_INPUT and not tool_input_depth:
                        tool_input_depth = len(holders)
                elif sign in b"}]" and holders:
                    if len(holders) == tool_input_depth:
                        tool_input_depth = 0
                    holders.pop()
                name = b""
            place.in_tool_input = bool(tool_input_depth)
        if opening < 0:
            return
        start, end = opening + 1, plain.find(b'"', opening + 1)
        string = text[start : min(end, start + 256)]
        gap = gap.strip()
        place.previous = b""
        if plain[end + 1 : end + 9].lstrip().startswith(b":"):
            place.name, member = b"", string
        elif gap == b":":
            place.name = member
            if member == b"type":
                place.block_type = string
        else:
            place.name = holders[-1] if holders else b""
            place.previous = last if gap == b"," else b""
        last = string
        yield start, end
