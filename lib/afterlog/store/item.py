"""One item of a stream, as store receives it."""

from __future__ import annotations

from ..archive import layout
from ..archive.segments import Segments
from ..archive.spool import Spool
from ..base.errors import Refused
from .derived import Derived

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from ..schema import Begin, End, Meta, Outcome

    Mode = Literal["adopt", "rival", "whole", "extend", "restart"]


COPY_KINDS = ("lines", "file", "image")


class Stale(Refused):
    """The folder is no longer as it was when the item was read."""

    def __init__(self) -> None:
        super().__init__("another capture of this session got there first; run it again")


class Item:
    def __init__(self, begin: Begin) -> None:
        self.begin, self.kind, self.name = begin, begin["begin"], begin.get("name", "")
        self.meta: Meta = begin.get("meta", {})
        self.mode = _mode(begin)
        self.outcome: Outcome = {}
        self.data, self.segments = Spool(), Segments()
        # Derived as the lines arrive, while redact works on the next ones.
        self.derived = Derived(begin["agent"]) if self.name == layout.TRANSCRIPT and self.kind != "refusal" else None
        self._hashes = self.kind in ("lines", "file") and self.mode != "extend"
        self._held = b""

    def add(self, block: bytes) -> None:
        """Takes in data. Its last newline is not digested yet: the end line may say that the source had none."""
        if self.kind == "image":
            from binascii import a2b_base64

            self.data.write(image := a2b_base64(block))
            self.segments.update(image)
            return
        if self.derived:
            self.derived.read(block)
        self.data.write(block)
        if self._hashes:
            self.segments.update(self._held)
            self.segments.update(memoryview(block)[:-1])
            self._held = b"\n"

    def close(self, end: End) -> None:
        self.outcome = end
        if end.get("unterminated"):
            self.data.size -= 1
        else:
            self.segments.update(self._held)


def _mode(begin: Begin) -> Mode:
    """Says how a copy's item bears on what the archive has."""
    if "adopts" in begin:
        return "adopt"  # it is another tool's file, redacted
    if "rival" in begin:
        return "rival"  # it is an older source with the session's id
    if begin["begin"] != "lines":
        return "whole"
    return "extend" if begin.get("resumes") else "restart"
