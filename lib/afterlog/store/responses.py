"""Rebuilds _responses_progressive.jsonl after a rewrite, keeping the replies that the source dropped."""

from __future__ import annotations

from hashlib import blake2b

from ..archive.compare import MaskedRecords
from ..base import jsonio
from ..base.lines import each_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..agents.records import Records
    from ..base.files import Readable


def _identity(line: bytes) -> bytes:
    """Digests a record, alike for one that another hook wrote out again with other spacing or escapes."""
    record = jsonio.record(line)
    return blake2b(jsonio.dumps(record) if record else line.strip(), digest_size=12).digest()


def merged(old: Readable, new: Readable, records: Records) -> Iterator[bytes]:
    """Gives all of new, in order. Each reply that only old has goes after the one that it followed there."""
    current = {_identity(line) for line in each_line(new.chunks())}
    dropped: dict[bytes, list[tuple[int, int]]] = {}
    kept, follows, offset, masked = set(), b"", 0, MaskedRecords(new, records)
    for line in each_line(old.chunks(0, old.size)):
        identity = _identity(masked.apply(line))  # a newer rule does not make it another reply
        if identity in current:
            follows = identity
        elif identity not in kept and line.strip():
            kept.add(identity)
            dropped.setdefault(follows, []).append((offset, offset + len(line)))
        offset += len(line)

    def dropped_after(identity: bytes) -> Iterator[bytes]:
        for start, end in dropped.pop(identity, ()):
            yield b"".join(old.chunks(start, end)).removesuffix(b"\n") + b"\n"

    yield from dropped_after(b"")
    for line in each_line(new.chunks()):
        yield line
        if dropped:
            yield from dropped_after(_identity(line))
