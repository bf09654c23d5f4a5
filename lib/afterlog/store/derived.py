"""What is derived from a main transcript's redacted lines."""

from __future__ import annotations

from .. import agents
from ..archive.segments import Segments
from ..archive.spool import Spool
from ..base.lines import stored_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Derived:
    """The replies, the facts for the manifest, and the user's remarks on tool calls."""

    def __init__(self, agent: str) -> None:
        self._reader = agents.get(agent).records().reader()
        self.responses, self.segments = Spool(), Segments()
        self.facts, self.remarks = self._reader.facts, self._reader.remarks

    def read(self, block: bytes) -> None:
        responses = self._reader.read(block)
        self.responses.write(responses)
        self.segments.update(responses)

    @classmethod
    def of(cls, agent: str, content: Iterable[bytes]) -> Derived:
        derived = cls(agent)
        for block in stored_blocks(content):
            derived.read(block)
        return derived
