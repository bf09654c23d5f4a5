"""The tokens in a Gemini CLI chat."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json, members
from ..records import count, timestamp
from ..tally import Counting, Tally, count_call
from .records import entries_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


_TOKENS = ("input", "cached", "tool", "output", "thoughts")


class GeminiCounting(Counting):
    def add(self, lines: Iterable[bytes], tally: Tally) -> None:
        """Converts as it adds: Gemini's input includes the cached tokens, and its output leaves out the reasoning."""
        latest: Json = {}
        for line in (line for line in lines if b'"tokens"' in line):
            found = entries_of(jsonio.padded_record(line) or {})
            latest |= {str(entry.get("id")): entry for entry in found if members(entry.get("tokens"))}
        for key in latest.keys() - tally["calls"].keys():  # the current copy is read first
            entry = latest[key]
            given, cached, tool, output, thoughts = (count(entry["tokens"].get(name)) for name in _TOKENS)
            counts: list[object] = [given - cached + tool, output + thoughts, 0, cached]
            count_call(tally, key, timestamp(entry), entry.get("model"), counts)
