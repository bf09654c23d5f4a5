"""The format of the pipes between guarded-read, redact and store. See afterlog-stream(7)."""

from __future__ import annotations

from .base import jsonio
from .base.errors import Refused
from .base.jsonio import Json
from .base.lines import count_lines, widen_pipe, write_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

    from .schema import Begin, Damaged, End, Outcome


VERSION = 1
CONTROL = b"\x1e"
_HEADER = "afterlog-stream"


def header_of(block: bytes) -> Json | None:
    """Gives the header, if this is the first block of a stream."""
    if not block.startswith(CONTROL):
        return None
    header = jsonio.record(block[1 : block.find(b"\n")])
    if not header or _HEADER not in header:
        return None
    if header[_HEADER] != VERSION:
        raise Refused(f"the stream is not of version {VERSION}: use the filters of one release")
    return header


def parse(source: Iterable[bytes]) -> Iterator[Begin | End | Damaged | bytes]:
    """Gives control lines as objects, and data as blocks of whole lines. Refuses a last line that was cut off."""
    for block in source:
        if not block.endswith(b"\n"):
            raise Refused("the stream ends in the middle of a line")
        done = position = 0
        while (position := block.find(CONTROL, position)) >= 0:
            if position and block[position - 1] != 0x0A:
                position += 1
                continue
            if position > done:
                yield block[done:position]
            if block.startswith(CONTROL, position + 1):
                done, position = position + 1, position + 2
            else:
                done = block.index(b"\n", position) + 1
                control: Any = jsonio.record(block[position + 1 : done]) or {"damaged": True}
                yield control
                position = done
        if done < len(block):
            yield block[done:]


class Seal:
    """A digest over an item's begin line, data and end line."""

    def __init__(self, begin: Begin) -> None:
        from hashlib import sha256  # slow to load, and redact needs it only for a stream

        self._hash = sha256(jsonio.dumps(begin) + b"\n")
        self.update = self._hash.update

    def finish(self, end: End) -> str:
        self.update(CONTROL + jsonio.dumps({key: value for key, value in end.items() if key != "seal"}))
        return self._hash.hexdigest()


class Writer:
    def __init__(self, descriptor: int, **header: object) -> None:
        self._descriptor = descriptor
        widen_pipe(descriptor)
        self.control({_HEADER: VERSION, **header})

    def control(self, fields: Mapping[str, object]) -> None:
        write_all(self._descriptor, CONTROL + jsonio.dumps(fields) + b"\n")

    def data(self, block: bytes) -> None:
        if CONTROL in block:
            block = (b"\n" + block).replace(b"\n" + CONTROL, b"\n" + CONTROL * 2)[1:]
        write_all(self._descriptor, block)

    def item(self, begin: Begin, content: Iterable[bytes] = (), outcome: Outcome | None = None) -> None:
        """Writes one item. content may fill in outcome as it goes. If it fails, the item is closed as void."""
        self.control(begin)
        closing: End = {"end": begin["begin"], "lines": 0}
        try:
            for block in content:
                if block and not block.endswith(b"\n"):
                    block += b"\n"
                    closing["unterminated"] = True
                closing["lines"] += count_lines(block)
                self.data(block)
        except (Refused, OSError):
            self.control({"end": begin["begin"], "void": True})
            raise
        self.control({**closing, **(outcome or {})})
