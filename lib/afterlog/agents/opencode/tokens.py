"""The tokens and the cost in an OpenCode session."""

from __future__ import annotations

from collections.abc import Iterable

from ...base import jsonio
from ...base.jsonio import Json, members
from ..records import count, timestamp
from ..rows import row_of
from ..tally import Counting, Tally, count_call
from .records import data_of


class OpenCodeCounting(Counting):
    def add(self, lines: Iterable[bytes], tally: Tally) -> None:
        """Counts the calls in some lines.

        A fork repeats its parent's messages under new ids, so a call is known by its times and its counts.
        """
        began, messages = "", dict[str, Json]()
        for line in (line for line in lines if b'"table":"part"' not in line[:32]):
            record = jsonio.padded_record(line) or {}
            if record.get("table") == "session":
                began = timestamp(record) or ""
            elif record.get("table") == "message":
                messages[str(row_of(record).get("id"))] = record
        for record in messages.values():
            at, data = timestamp(record), data_of(record)
            if at and at < began:
                tally["parent"] = True
            if any(counts := _counts(members(data.get("tokens")))):
                key = f"{at} {data.get('modelID')} {counts}"
                count_call(tally, key, at, data.get("modelID"), counts, data.get("cost"))


def _counts(tokens: Json) -> list[int]:
    """Gives a call's four counts. Older releases count the reasoning as output too, which shows in the total."""
    cache = members(tokens.get("cache"))
    counts = list(map(count, (tokens.get("input"), tokens.get("output"), cache.get("write"), cache.get("read"))))
    if tokens.get("total") != sum(counts):
        counts[1] += count(tokens.get("reasoning"))
    return counts
