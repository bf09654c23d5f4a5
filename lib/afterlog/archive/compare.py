"""Compares the bytes of two redacted texts, which may have been redacted under different rules."""

from __future__ import annotations

from ..base import jsonio, markers
from ..base.lines import each_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..agents.records import Records
    from ..base.files import Readable

    Judge = Callable[[bytes], bool]

_LONGEST_SECRET = 16384
_MAX_TWINS = 8


def any_text(_text: bytes) -> bool:
    """Takes any text for one that a marker may stand for."""
    return True


class Overlap:
    """The lines that two texts begin with in common."""

    def __init__(self, old: Readable, new: Readable, may_be_masked: Judge = any_text) -> None:
        self.may_be_masked = may_be_masked
        self.old_size = self.new_size = 0
        torn = False
        for old_line, new_line in zip(each_line(old.chunks(0, old.size)), each_line(new.chunks()), strict=False):
            if old_line == new_line:
                self.old_size, self.new_size = self.old_size + len(old_line), self.new_size + len(new_line)
                continue
            ended = old_line.endswith(b"\n") and new_line.endswith(b"\n")
            # A last line that has its newline on one side only is left for the other side's rest to finish.
            ours, theirs = (old_line, new_line) if ended else (old_line.rstrip(b"\r\n"), new_line.rstrip(b"\r\n"))
            is_start = not old_line.endswith(b"\n") and _is_start_of(old_line, new_line)
            # Half a secret, masked at the end of a torn line, must not pass for a mask over all that came after it.
            if ours != theirs and ((is_start and ours.endswith(b"]")) or not _is_same(ours, theirs, may_be_masked)):
                torn = is_start
                break
            self.old_size, self.new_size = self.old_size + len(ours), self.new_size + len(theirs)
        self.has_all_old = self.old_size == old.size
        self.has_all_new = self.new_size == new.size
        self.loses_nothing = self.has_all_old or torn  # if new took old's place


class MaskedRecords:
    """A text's records that hold a marker, found by their id wherever a rewrite has moved them."""

    def __init__(self, text: Readable, records: Records, may_be_masked: Judge = any_text) -> None:
        self._may_be_masked = may_be_masked
        self._text, self._records, offset = text, records, 0
        self._places: dict[bytes, list[tuple[int, int]]] = {}
        for line in each_line(text.chunks(0, text.size)):
            if markers.START_BYTES in line and (record_id := self._id(line)):
                self._places.setdefault(record_id, []).append((offset, offset + len(line.rstrip(b"\r\n"))))
            offset += len(line)

    def _id(self, line: bytes) -> bytes:
        record = jsonio.padded_record(line)
        record_id = self._records.record_id(record) if record else None
        return jsonio.dumps(record_id) if record_id else b""

    def apply(self, line: bytes) -> bytes:
        """Gives the line as the text has it, if more of it is masked there."""
        if not self._places:
            return line
        for start, end in self._places.get(self._id(line), [])[:_MAX_TWINS]:
            bare, masked = line.rstrip(b"\r\n"), b"".join(self._text.chunks(start, end))
            if _masks(masked, bare, self._may_be_masked):
                return masked + line[len(bare) :]
        return line


def successor(old: Readable, new: Readable, overlap: Overlap, records: Records) -> Iterator[bytes]:
    """Gives new, with each line that old has too taken from old, so that what was masked there does not come back."""
    yield from old.chunks(0, overlap.old_size)
    rest = new.chunks(overlap.new_size)
    yield from (
        rest if overlap.has_all_old else map(MaskedRecords(old, records, overlap.may_be_masked).apply, each_line(rest))
    )


def _is_same(one: bytes, other: bytes, may_be_masked: Judge) -> bool:
    return _masks(one, other, may_be_masked) or _masks(other, one, may_be_masked)


def _masks(masked: bytes, other: bytes, may_be_masked: Judge) -> bool:
    """Says whether masked is what other would be, had more of it been taken for secrets."""
    first, *rest = masked.split(markers.START_BYTES)
    pieces = [piece.partition(b"]")[2] for piece in rest]
    if not pieces or not other.startswith(first) or not other.endswith(pieces[-1]):
        return False
    position, end = len(first), len(other) - len(pieces[-1])
    for index, piece in enumerate(pieces):
        found = end if index == len(pieces) - 1 else other.find(piece, position + 1, end)
        while True:
            # No secret crosses the edge of a string.
            hidden = other[position:found]
            if not position < found <= position + _LONGEST_SECRET or b'"' in hidden.replace(b'\\"', b""):
                return False
            if may_be_masked(hidden):
                break
            found = other.find(piece, found + 1, end) if found < end else -1  # the piece may also occur in the secret
        position = found + len(piece)
    return True


def _is_start_of(torn: bytes, whole: bytes) -> bool:
    """Knows a line that another hook copied while it was being written, perhaps up to the middle of a secret."""
    if whole.startswith(torn):
        return True
    marker = whole.rfind(markers.START_BYTES, 0, len(torn) + len(markers.START_BYTES))
    while marker > 0 and not torn.startswith(whole[:marker]):
        marker = whole.rfind(markers.START_BYTES, 0, marker) if len(torn) - marker < _LONGEST_SECRET else -1
    return marker > 0 and b'"' not in torn[marker:]
