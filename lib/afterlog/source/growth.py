"""Finds where a growing source goes on from its cursor, and reads the lines that are new."""

from __future__ import annotations

from itertools import islice

from .. import state
from ..agents.placeholder import placeholder
from ..archive.segments import Segments
from ..base import encoding, jsonio
from ..base.errors import Refused
from ..base.files import TooLarge, capped, identity
from ..base.lines import LineTooLong, blocks, count_lines, each_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..archive.cursor import Cursor
    from ..base.files import Readable
    from ..schema import Outcome, Outline, Position

# A turn checks two segments, so that a rewritten tail is seen even just after a boundary.
_TURN_SEGMENTS = 2
_EDGE = 8192
_START: Position = {"consumed": 0, "digests": [], "lines": 0, "signature": "", "checked": False}


def is_readable_by_lines(source: Readable) -> bool:
    return encoding.is_editable(source.read(0, 64), is_lines=True)


class Growth:
    """What a source holds past its cursor: all of it, if it no longer begins with what was consumed."""

    def __init__(self, source: Readable, cursor: Cursor | None, thorough: bool) -> None:
        self._source = source
        last = cursor.source if cursor else _START
        is_unchanged = bool(source.signature) and source.signature == last.get("signature")
        self.is_current = is_unchanged and (last["checked"] or not thorough)
        # Another inode is another file until all of it proves to be the same.
        thorough = thorough or identity(source.signature) != identity(last.get("signature", ""))
        resumed = self._resume(last, thorough) if cursor and not self.is_current else None
        if "outline" in last and not (resumed or self.is_current):
            resumed = self._resume_masked(last["outline"])
        self.resumes = bool(resumed)
        self._segments = resumed or Segments(state.key())
        self._checked = thorough or not resumed or len(last["digests"]) <= _TURN_SEGMENTS
        self.line: int = last["lines"] if resumed else 0
        self.carry: str = last["carry"] if resumed else ""
        self.unread = 0 if self.is_current else source.size - self._segments.size
        self.outcome: Outcome = {}  # for the item's end line, once new_lines is through
        self.unfinished = b""  # a last line that is still being written

    def _resume(self, last: Position, thorough: bool) -> Segments | None:
        consumed = last["consumed"]
        if self._source.size < consumed:
            return None
        around = self._source.read(consumed - 1, 3)
        if not around.startswith(b"\n") and around[1:] and not around[1:].startswith((b"\n", b"\r\n")):
            return None  # a line that was taken as complete has gone on
        return Segments.resume(
            self._source, consumed, last["digests"], state.key(), None if thorough else _TURN_SEGMENTS
        )

    def _resume_masked(self, outline: Outline) -> Segments | None:
        """Goes on after the same records, in a source that purge has edited."""
        segments = Segments(state.key())
        for number, line in enumerate(islice(each_line(self._source.chunks()), outline["lines"]), 1):
            segments.update(line if outline["is_ended"] or number < outline["lines"] else line.rstrip(b"\r\n"))
        return segments if self._outline(segments.size) == outline else None

    def _outline(self, size: int) -> Outline:
        from ..archive.inventory import outline

        digest, lines = outline(line.rstrip(b"\n") + b"\n" for line in each_line(self._source.chunks(0, size)))
        return {"digest": digest, "lines": lines, "is_ended": self._source.read(max(0, size - 1), 1) == b"\n"}

    def position(self) -> Position:
        """Gives the cursor's place in the source as that now is."""
        signature = "" if self.unread else self._source.signature  # or the rest would pass for read
        return {**self._position(self.line), "signature": signature, "carry": self.carry}

    def position_with_outline(self) -> Position:
        return {**self.position(), "outline": self._outline(self._segments.size)}

    def _position(self, lines: int) -> Position:
        return {
            "consumed": self._segments.size,
            "digests": self._segments.digests(),
            "lines": lines,
            "signature": self._source.signature,
            "checked": self._checked,
        }

    def new_lines(self, limit: int, remedy: str = "", withhold: bool = False) -> Iterator[bytes]:
        source, segments, start = self._source, self._segments, self._segments.size
        if self.unread > limit:
            raise TooLarge(limit, remedy)
        if not is_readable_by_lines(source):
            raise Refused("is UTF-16 or compressed, not JSONL in UTF-8; convert it, and capture that")
        lines, damaged, withheld = self.line, 0, []
        while True:
            try:
                for block in blocks(capped(source.chunks(segments.size), start + limit - segments.size, remedy)):
                    if not block.endswith(b"\n") and jsonio.record(block) is None:
                        self.unfinished = block[:_EDGE]
                        break
                    segments.update(block)
                    lines += count_lines(block)
                    damaged += sum(b"\0" in line for line in block.split(b"\n")) if b"\0" in block else 0
                    yield block
                break
            except TooLarge:
                raise TooLarge(limit, remedy) from None
            except LineTooLong as error:
                if not withhold:
                    raise Refused(f"line {lines + 1}: {error}; run: afterlog sweep --withhold") from None
                if not (edges := self._skip_line()):
                    break
                lines += 1
                withheld.append(lines)
                yield placeholder(edges, "longer than 64 MiB") + b"\n"
        self.outcome.update({"source": self._position(lines), "nul_lines": damaged, "withheld": withheld})

    def _skip_line(self) -> bytes:
        """Consumes the next line, if it has ended, and gives its two ends."""
        start = end = self._segments.size
        for chunk in self._source.chunks(start):
            newline = chunk.find(b"\n")
            end += newline + 1 or len(chunk)
            if newline >= 0:
                for piece in self._source.chunks(start, end):
                    self._segments.update(piece)
                return self._source.read(start, _EDGE) + b"\0" + self._source.read(end - _EDGE, _EDGE)
        return b""
