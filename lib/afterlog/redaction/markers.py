"""The markers that a text holds already, from an earlier round or an earlier run."""

from __future__ import annotations

import re

from ..base.markers import PATTERN, START_BYTES

_MARKER = PATTERN.encode()


class Markers:
    def __init__(self, rule_ids: list[str]) -> None:
        """Takes the only rules that make a marker, so that text cannot hide a secret by dressing it as one."""
        self._rule_ids = {rule_id.encode() for rule_id in rule_ids}

    def edges(self, text: bytes) -> list[int]:
        """Lists each marker's start and end, in order."""
        if START_BYTES not in text:
            return []
        return [edge for found in re.finditer(_MARKER, text) if found[1] in self._rule_ids for edge in found.span()]

    def blanked(self, text: bytes) -> bytes:
        """Overwrites the markers in text with NULs, which no built-in rule matches."""
        if not (edges := self.edges(text)):
            return text
        opaque = bytearray(text)
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            opaque[start:end] = bytes(end - start)
        return bytes(opaque)
