"""Tells text that can be scanned as it is from text that must be decoded first, and from what is no text at all."""

from __future__ import annotations

import codecs

from .errors import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

HEAD = 8192  # of a file, by which its kind is told
_MARKS = ((b"\xff\xfe\0\0", "utf-32"), (b"\0\0\xfe\xff", "utf-32"), (b"\xff\xfe", "utf-16"), (b"\xfe\xff", "utf-16"))
_PACKED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PK\x03\x04", b"\xfd7zXZ", b"BZh91AY", b"%PDF-", b"7z\xbc\xaf")
_CONTROLS = bytes(range(7)) + bytes(range(14, 27))


def wide_encoding(head: bytes) -> str | None:
    """Names UTF-16 or UTF-32, if that is what a file that begins so is in."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    head = head[:64]
    for zeros, letters, encoding in ((head[1::2], head[::2], "utf-16-le"), (head[::2], head[1::2], "utf-16-be")):
        if len(head) >= 4 and zeros.count(0) * 4 >= len(zeros) * 3 and 0 not in letters:
            return encoding
    return None


def as_utf8(source: Iterable[bytes]) -> Iterator[bytes]:
    """Converts UTF-16 and UTF-32, and passes anything else as it is."""
    remaining, head = iter(source), b""
    for chunk in remaining:
        head += chunk
        if len(head) >= 8 or (b"\n" in head and b"\0" not in head):
            break
    encoding = wide_encoding(head)
    if not encoding:
        yield head
        yield from remaining
        return
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        yield decoder.decode(head).encode()
        for chunk in remaining:
            yield decoder.decode(chunk).encode()
        decoder.decode(b"", final=True)
    except UnicodeError:
        raise Refused(f"begins as {encoding.upper()} but does not go on so; convert it to UTF-8") from None


def is_image(head: bytes) -> bool:
    webp = head.startswith(b"RIFF") and head[8:12] == b"WEBP"
    return webp or head.startswith((b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"))


def is_packed(head: bytes) -> bool:
    return head.startswith(_PACKED)


def is_editable(head: bytes, is_lines: bool) -> bool:
    """Says whether a marker can be put into a file as it stands."""
    return not (wide_encoding(head) or is_binary(head, is_lines))


def is_binary(head: bytes, is_lines: bool) -> bool:
    """Says whether a secret could be in here in a form that no scan would see.

    is_lines: the file is JSONL, in which runs of NUL bytes are damage.
    """
    if is_packed(head):
        return True
    if is_lines or wide_encoding(head):
        return False
    controls = len(head) - len(head.translate(None, _CONTROLS))
    undecodable = "\ufffd" in head.decode(errors="replace")[:-3]
    return controls > 0 and (undecodable or controls - head.count(0) > len(head) // 50)
