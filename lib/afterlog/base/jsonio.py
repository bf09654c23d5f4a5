"""JSON through the standard library's C core alone. Importing `json` costs more than starting Python."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Json = dict[str, "Any"]


class _Settings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


_core: Any = _json
_scan = _core.make_scanner(_Settings)
_ascii = _core.make_encoder(None, None, _core.encode_basestring_ascii, None, ":", ",", False, False, True)
_unicode = _core.make_encoder(None, None, _core.encode_basestring, None, ":", ",", False, False, True)


def loads(data: bytes) -> Any:
    """Parses JSON, even in invalid UTF-8. A ValueError's message gives a position, and never the text."""
    text = data.decode(errors="replace").removeprefix("\ufeff").strip(" \t\r\n")
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except (StopIteration, SystemError, ValueError):
        pass
    import json  # for its message

    return json.loads(text)


def record(data: bytes) -> Json | None:
    """Parses an object. Gives None if data is anything else."""
    try:
        value = loads(data)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def unpadded(line: bytes) -> bytes:
    """Takes a transcript's line out of its newline and of the NULs around it, which a damaged source may have.

    It keeps its CR, unless that stands beyond them.
    """
    return line.removesuffix(b"\n").removesuffix(b"\0\r").strip(b"\0")


def padded_record(line: bytes) -> Json | None:
    """Parses a transcript's line, even with NULs around it."""
    return record(unpadded(line))


def members(value: object) -> Json:
    """Gives a value that ought to be an object, or else an empty one."""
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Json]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def dumps(value: object) -> bytes:
    """Writes one compact line, without its newline."""
    try:
        return "".join(_unicode(value, 0)).encode()
    except UnicodeEncodeError:  # a lone surrogate can only be written as an escape
        return "".join(_ascii(value, 0)).encode()
