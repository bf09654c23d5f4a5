"""Digests by segment, so that adding a turn to a huge file rehashes only its end."""

from __future__ import annotations

from hashlib import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..base.files import Readable

SEGMENT = 4 << 20


class Segments:
    """A file's digests so far. Unredacted bytes need a key, or a reader could test guesses at a password."""

    def __init__(self, key: bytes = b"") -> None:
        self.size, self._key = 0, key
        self._closed: list[str] = []
        self._open = sha256(key)

    def update(self, data: bytes | memoryview) -> None:
        view = memoryview(data)
        while view:
            piece = view[: SEGMENT - self.size % SEGMENT]
            self._open.update(piece)
            self.size += len(piece)
            view = view[len(piece) :]
            if self.size % SEGMENT == 0:
                self._closed.append(self._digest())
                self._open = sha256(self._key)

    @classmethod
    def of(cls, content: Iterable[bytes], key: bytes = b"") -> Segments:
        segments = cls(key)
        for chunk in content:
            segments.update(chunk)
        return segments

    def passing(self, source: Iterable[bytes]) -> Iterator[bytes]:
        """Hands on each chunk, and digests it."""
        for chunk in source:
            self.update(chunk)
            yield chunk

    def _digest(self) -> str:
        return self._open.hexdigest()[: 32 if self._key else 64]

    def digests(self) -> list[str]:
        return [*self._closed, self._digest()] if self.size % SEGMENT else list(self._closed)

    @classmethod
    def resume(
        cls, file: Readable, size: int, digests: list[str], key: bytes = b"", last: int | None = None
    ) -> Segments | None:
        """Makes one that goes on from size, if the file still has these digests: all of them, or the last few."""
        segments = cls(key)
        if last is not None:
            segments._closed = digests[: max(0, len(digests) - last)]
            segments.size = len(segments._closed) * SEGMENT
        for chunk in file.chunks(segments.size, size):
            segments.update(chunk)
        return segments if segments.size == size and segments.digests() == digests else None
