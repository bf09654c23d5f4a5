"""The strings of a JSON text and where each one stands. Nothing is parsed into objects, so depth costs nothing."""

from __future__ import annotations

import re
from _json import scanstring  # `json` takes longer to import than the interpreter to start
from functools import lru_cache
from itertools import chain

from .layers import BACKSLASH
from .patterns import regex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .fields import Fields

# Any run of JSON's tokens: this also admits one line of a pretty-printed document, and records run together.
_TOKENS = (
    r'(?:\xef\xbb\xbf)?(?:[\s\x00{}\[\],:]|true|false|null|NaN|-?Infinity|-?[0-9][0-9.eE+-]*|"(?:[^"\\\n]|\\.)*")*'
)
# Python finds a quote far faster than a quote or a backslash, so escapes are read only where they could mislead.
_STRING = rb'"((?>[^"]*+(?<=[^\\]\\)")*+(?:[^"]*+(?<!\\)|[^"\\]*+(?>\\.[^"\\]*+)*+))"'
_NUMBER = rb": *(-?[0-9][0-9.eE+-]*)"
_LONGEST_NAME = 256
_BATCH = 20_000  # strings
_GIANT = 1 << 20  # as text it might take four times the memory
HEADERS = (b"authorization", b"cookie")

IMAGE_STARTS = {"iVBORw0KGg": "png", "/9j/": "jpeg", "R0lGODd": "gif", "R0lGODl": "gif", "UklGR": "webp"}
IMAGE = rf"(?:data:image/[a-z+]+;base64,)?(?:{'|'.join(IMAGE_STARTS)})[A-Za-z0-9+/]{{24,}}={{0,2}}"


def is_json(text: bytes) -> bool:
    return b'"' in text and bool(regex(_TOKENS).fullmatch(text))


def decoded(raw: bytes) -> bytes:
    """Gives the content of a string, without its escapes."""
    if b"\\" not in raw:
        return raw
    if len(raw) < _GIANT:
        try:
            return scanstring(raw.decode() + '"', 0, False)[0].encode()
        except (ValueError, SystemError):  # not UTF-8, or a bad escape, which is a SystemError unless `json` is loaded
            pass
    return BACKSLASH.peel(raw)


def fits_a_string(text: bytes, start: int, end: int) -> bool:
    """Says whether this range of a JSON text can be replaced, and leave every string and escape around it whole."""
    opening = text.rfind(b'"', max(0, start - 4096), start)
    if opening < 0 or text.endswith(b"\\", 0, opening) or b"\\" in text[max(opening, start - 6) : start]:
        return False
    if opening == start - 1 and text.startswith(b'"', end):
        return bool(re.fullmatch(rb'(?>[^"\\]|\\.)*+', text[start:end]))
    return not re.search(rb'["\\]', text[start:end])


def stands_alone(text: bytes, start: int, end: int) -> bool:
    """Says whether a string tells nothing of another: it is no name, and too long or wordy for a label or a flag."""
    if text[end + 1 : end + 9].lstrip().startswith(b":"):
        return False
    if end - start > _LONGEST_NAME:
        return not text[end - 13 : end].lower().endswith(HEADERS)
    is_item = text[max(0, start - 9) : start - 1].rstrip().endswith((b",", b"["))
    return not _may_be_a_name(text[start:end]) and (is_item or text.count(b" ", start, end) > 3)


class Place:
    """Where the walk stands. One object serves the whole walk."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self.name = b""  # of the member that holds this value, directly or in an array; empty for a name itself
        self.previous = b""  # the string before this one in the same array
        self.has_previous = False  # which may be empty
        self.block_type = b""  # the last one seen
        self.is_number = False
        self.in_tool_input = False
        self.is_wanted = False  # for what it holds
        self.wants_next = False  # set by the caller, to be shown the next string whatever it is

    def is_id(self, value: bytes) -> bool:
        shape, name = self._fields.ID, self._fields.ID_NAME
        return not self.in_tool_input and bool(re.fullmatch(shape, value) and re.fullmatch(name, self.name))

    def is_signature(self, value: bytes) -> bool:
        fields = self._fields
        is_named = self.name in (*fields.SIGNATURE_NAMES, fields.SIGNATURE_NAME_BY_TYPE.get(self.block_type))
        return is_named and not self.in_tool_input and bool(regex(fields.SIGNATURE).fullmatch(value))

    def is_image(self, raw: bytes) -> bool:
        is_named = self.name in self._fields.IMAGE_NAMES and not self.in_tool_input
        return is_named and bool(regex(IMAGE).fullmatch(raw.replace(b"\\/", b"/")))


class Walk:
    """Goes through a text that has passed is_json, and stops only where there may be something to find."""

    def __init__(
        self, sift: Callable[[set[bytes]], set[bytes]], is_telling: Callable[[bytes], bool], fields: Fields
    ) -> None:
        """Starts a walk. sift picks the strings and numbers wanted for their content; is_telling, names that count."""
        self._sift, self._is_telling, self._fields = sift, is_telling, fields
        self.place = Place(fields)
        self.outline = bytearray()  # the text so far, less the strings that can say nothing of other members
        self._holders = [b""]  # for each open array its member's name; for each object, empty
        self._tool_input_depth = 0

    def through(self, text: bytes) -> Iterator[tuple[int, bytes]]:
        """Yields the offset and content of each string or number that is wanted, or follows a telling name or word."""
        place, is_telling, type_name = self.place, self._is_telling, self._fields.TYPE_NAME
        member, last, position = b"", b"", 0
        for gaps, strings in _batches(text):
            wanted = self._sift({*strings, *re.findall(_NUMBER, b'"'.join(gaps))})
            self.outline += _outline(gaps, strings)[len(gaps[0]) if position else 0 :]
            parsed = map(_short_gap if max(map(len, gaps)) <= _LONGEST_NAME else _Gap, gaps)
            gap = next(parsed)
            for string in chain(strings, [None]):
                if gap.number and (gap.number in wanted or is_telling(member)):
                    place.name, place.is_number = member, True
                    yield position + gap.number_start, gap.number
                    place.is_number = False
                if string is None:
                    break
                if gap.brackets:
                    self._nest(gap.brackets, member if gap.follows_a_name else b"")
                start, before, gap = position + gap.size + 1, gap.bare, next(parsed)
                position = start + len(string) + 1
                name = previous = b""
                if gap.follows_a_name:
                    member = string[:_LONGEST_NAME]
                elif before == b":":
                    name = member
                    if member == type_name:
                        place.block_type = string[:_LONGEST_NAME]
                else:
                    name = self._holders[-1]
                    if before == b",":
                        previous = last[:_LONGEST_NAME]
                last = string
                if (
                    place.wants_next
                    or string in wanted
                    or (name and is_telling(name))
                    or (previous and _may_be_a_name(previous) and is_telling(previous))
                ):
                    place.name, place.previous, place.is_wanted = name, previous, string in wanted
                    place.in_tool_input = bool(self._tool_input_depth)
                    place.has_previous = before == b"," and not gap.follows_a_name
                    yield start, string

    def _nest(self, signs: bytes, name: bytes) -> None:
        """Follows the brackets in signs into and out of arrays and objects. name belongs to what the first opens."""
        holders = self._holders
        for sign in signs:
            if sign in b"{[":
                holders.append(name if sign == 0x5B else b"")
                if name in self._fields.TOOL_INPUT_NAMES and not self._tool_input_depth:
                    self._tool_input_depth = len(holders)
            elif sign in b"}]" and len(holders) > 1:
                if len(holders) == self._tool_input_depth:
                    self._tool_input_depth = 0
                holders.pop()
            name = b""


def _batches(text: bytes) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """Yields the gaps and the strings between them, in batches. Each begins with the gap that ended the one before."""
    size = _BATCH + len(text) // 200  # bounds the memory that the pieces of a giant line take, and the copying
    while len(pieces := re.split(_STRING, text, maxsplit=size)) > 2 * size:
        text = b'"'.join(pieces[-3:])
        yield pieces[:-2:2], pieces[1:-2:2]
    yield pieces[::2], pieces[1::2]


def _outline(gaps: list[bytes], strings: list[bytes]) -> bytes:
    """Joins the gaps and strings again, with long strings and the items of arrays emptied."""
    pieces = [b""] * (len(gaps) + len(strings))
    pieces[::2] = gaps
    pieces[1::2] = [
        string if len(string) <= _LONGEST_NAME and (0x3A in after or before.rstrip()[-1:] == b":") else b""
        for before, string, after in zip(gaps, strings, gaps[1:], strict=False)
    ]
    return b'"'.join(pieces)


def _may_be_a_name(item: bytes) -> bool:
    """Says whether an array's item could name the next. Most items of a long array are rows of text."""
    return b" " not in item or item[-13:].lower().endswith(HEADERS)


class _Gap:
    """What stands between two strings."""

    def __init__(self, text: bytes) -> None:
        self.size, self.bare = len(text), text.strip()
        self.follows_a_name = self.bare.startswith(b":")
        signs = text.translate(None, b": \t\r\n")
        self.brackets = signs if re.search(rb"[][{}]", signs) else b""  # with whatever else stands among them
        number = re.match(rb"\s*" + _NUMBER, text)
        self.number, self.number_start = (number[1], number.start(1)) if number else (b"", 0)


_short_gap = lru_cache(maxsize=2048)(_Gap)  # a few dozen make up most of any transcript
