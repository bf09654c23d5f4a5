"""One item of a stream, as store receives it."""

from __future__ import annotations

from .. import agents
from ..archive import layout
from ..archive.segments import Segments
from ..archive.spool import Spool
from ..base.jsonio import Json
from ..base.lines import blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Outline:
    """What is derived from a main transcript's redacted lines."""

    def __init__(self, agent: str) -> None:
        self._reader = agents.get(agent).reader()
        self.responses, self.segments = Spool(), Segments()
        self.facts, self.remarks = self._reader.facts, self._reader.remarks

    def read(self, block: bytes, with_responses: bool = True) -> None:
        responses = self._reader.responses(block)
        if with_responses:
            self.responses.write(responses)
            self.segments.update(responses)

    @classmethod
    def of(cls, agent: str, content: Iterable[bytes], with_responses: bool = True) -> Outline:
        outline = cls(agent)
        for block in blocks(content, 1 << 30):
            outline.read(block, with_responses)
        return outline


class Item:
    def __init__(self, begin: Json) -> None:
        self.begin, self.kind = begin, begin["begin"]
        self.name: str = begin.get("name", "")
        self.meta: Json = begin.get("meta", {})
        self.end: Json = {}
        self.data = Spool()
        # Derived as the lines arrive, while redact works on the next ones.
        self.outline = Outline(begin["agent"]) if self.name == layout.TRANSCRIPT and self.kind != "refusal" else None
        self.segments = Segments()
        self._hashes = self.kind in ("lines", "file") and not begin.get("resumes")
        self._held = b""

    def add(self, block: bytes) -> None:
        """The last newline is held back: the end line may say that the source had none."""
        if self.kind == "image":
            from binascii import a2b_base64

            self.data.write(image := a2b_base64(block))
            self.segments.update(image)
            return
        if self.outline:
            self.outline.read(block)
        self.data.write(block)
        if self._hashes:
            self.segments.update(self._held)
            self.segments.update(memoryview(block)[:-1])
            self._held = b"\n"

    def close(self, end: Json) -> None:
        self.end = end
        if end.get("unterminated"):
            self.data.size -= 1
        else:
            self.segments.update(self._held)
