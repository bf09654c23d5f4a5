"""Masks one file's text, and keeps count."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator

from .. import state
from ..agents.purging import Place
from ..base import jsonio
from ..base.errors import Refused
from ..base.keyed import fingerprint
from ..redaction.engine import Redactor
from .masking import Found, Sightings, Values

_ENOUGH = 20  # bytes by which to know a value
_QUOTED_WORD = re.compile(rb'"([A-Za-z0-9][\w.-]{7,127})"')


class Editor:
    """Searches or masks one of the agents' files."""

    def __init__(self, place: Place, redactor: Redactor, values: Values, sessions: Container[str]) -> None:
        """sessions: the ids to look for in the lines and rows of a file that they share."""
        self.place, self.found, self.sessions = place, Found(), sessions
        self._redactor, self._values = redactor, values

    def search(self, blocks: Iterable[bytes]) -> None:
        """Notes the secrets, and the sessions that they stand beside."""
        for block, masked in self._masked(blocks):
            if masked != block and not self.place.session:
                for line, _ in filter(lambda pair: pair[0] != pair[1], _side_by_side(block, masked)):
                    words = map(bytes.decode, _QUOTED_WORD.findall(line))
                    self.found.sessions.update(word for word in words if word in self.sessions)

    def edited(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """Gives the same lines with the secrets masked, in the form that the agent can go on from."""
        for block, masked in self._masked(blocks):
            yield block if masked == block else b"\n".join(self._line(*pair) for pair in _side_by_side(block, masked))

    def cells(self, texts: list[bytes]) -> dict[bytes, bytes]:
        """Masks texts that have nothing to do with each other, and gives those that change."""
        suspects = self._redactor.suspects(texts)
        masked = {text: self._redactor.redact(text, Sightings(self._values, self.found)) for text in suspects}
        return {text: self.place.purging.resumable_cell(text, new) for text, new in masked.items() if new != text}

    def remains(self, raw: bytes, but_not_in: bytes) -> set[str]:
        """Finds known values and formats among bytes that are no text, where one value may run into the next."""
        spans = self._redactor.plainly_in(raw)
        return {fingerprint(span.value, state.key()) for span in spans if span.value[:_ENOUGH] not in but_not_in}

    def _masked(self, blocks: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
        sightings = Sightings(self._values, self.found)
        return ((block, self._redactor.redact(block, sightings)) for block in blocks)

    def _line(self, line: bytes, masked: bytes) -> bytes:
        if line == masked:
            return line
        purging, ending = self.place.purging, b"\r" if line.endswith(b"\r") else b""
        if purging.shape(self.place, masked) != purging.shape(self.place, line):
            raise Refused("masking would break a record, as a value is also a word that the agent goes by")
        edited = purging.resumable(self.place, line.removesuffix(ending), masked.removesuffix(ending))
        if jsonio.padded_record(edited) is None and jsonio.padded_record(line) is not None:
            raise Refused("a masked line would no longer be JSON")
        return edited + ending


def _side_by_side(block: bytes, masked: bytes) -> Iterator[tuple[bytes, bytes]]:
    return zip(block.split(b"\n"), masked.split(b"\n"), strict=True)
