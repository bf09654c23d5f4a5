"""A Zstandard file, read as what it holds. It is unpacked piece by piece, and never to disk."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import zstandard

from .errors import Refused
from .files import File, Readable, TooLarge

_FEED = 256  # four bytes can stand for 128 KiB, so no more than 8 MiB comes out at a time
_HEADER = 18
_KEPT = 1 << 16  # behind the last read, since going further back means starting again
_measured: dict[str, tuple[int, bool]] = {}  # by signature: the bytes counted, and whether those were all


class Unsound(Refused):
    """The data cannot be unpacked, whatever the limit."""


class Unpacked(Readable):
    def __init__(self, path: str, limit: int, remedy: str = "") -> None:
        self._file = File(path)
        self.signature, self.modified = self._file.signature, self._file.modified
        try:
            self.size = self._measure(limit, remedy)
        except BaseException:
            self.close()
            raise
        self._rewind()

    def _measure(self, limit: int, remedy: str) -> int:
        """Finds the size by unpacking, but only once, though a pass opens the file several times."""
        size, is_whole = _measured.get(self.signature, (0, False))
        if not is_whole and size <= limit:
            size, is_whole = 0, True
            for piece in _unpack(self._file):
                size += len(piece)
                if size > limit:
                    is_whole = False
                    break
            _measured[self.signature] = size, is_whole
        if size > limit:
            raise TooLarge(limit, remedy)
        return size

    def _rewind(self) -> None:
        self._pieces, self._start, self._window = _unpack(self._file), 0, bytearray()

    def read(self, offset: int, count: int) -> bytes:
        if offset < self._start:
            self._rewind()
        while True:
            passed = min(len(self._window), max(0, offset - _KEPT - self._start))
            del self._window[:passed]
            self._start += passed
            if self._start + len(self._window) >= offset + count or not (piece := next(self._pieces, b"")):
                return bytes(self._window[offset - self._start : offset + count - self._start])
            self._window += piece

    def close(self) -> None:
        self._file.close()


def head(path: str, count: int) -> bytes:
    """Gives the first bytes, without unpacking the rest."""
    found = bytearray()
    with File(path) as file:
        for piece in _unpack(file):
            found += piece
            if len(found) >= count:
                break
    return bytes(found[:count])


def stated_size(path: str) -> int | None:
    """Gives the size that the file's header states, if it states one. Further frames would add to it."""
    with File(path) as file, suppress(zstandard.ZstdError):
        if (size := zstandard.frame_content_size(file.read(0, _HEADER))) >= 0:
            return size
    return None


def _unpack(file: File) -> Iterator[bytes]:
    frame = None
    for chunk in file.chunks(0, file.size):
        for position in range(0, len(chunk), _FEED):
            packed = chunk[position : position + _FEED]
            while packed:
                frame = frame or zstandard.ZstdDecompressor().decompressobj()
                try:
                    piece = frame.decompress(packed)
                except zstandard.ZstdError:
                    raise Unsound("is not valid Zstandard data, or needs a window of over 128 MiB") from None
                packed, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
                if piece:
                    yield piece
    if frame:
        raise Unsound("its compressed data is cut short")
