"""The tokens and the cost in a pi session."""

from __future__ import annotations

from collections.abc import Iterable

from ...base import jsonio
from ...base.jsonio import members
from ..records import timestamp
from ..tally import Counting, Tally, count_call


class PiCounting(Counting):
    def add(self, lines: Iterable[bytes], tally: Tally) -> None:
        """Counts the calls in some lines.

        A fork repeats its parent's entries, with their ids and times. An id alone is too short to be unique.
        """
        for line in (line for line in lines if b'"usage"' in line or b'"parentSession"' in line):
            record = jsonio.padded_record(line) or {}
            message = members(record.get("message"))
            if record.get("parentSession"):
                tally["parent"] = True
            if usage := members(message.get("usage")):
                counts = [usage.get(name) for name in ("input", "output", "cacheWrite", "cacheRead")]
                key, cost = f"{record.get('id')} {record.get('timestamp')}", members(usage.get("cost")).get("total")
                if any(counts):
                    count_call(tally, key, timestamp(record), message.get("model"), counts, cost)
