"""The tokens and the cost in a Hermes session. It keeps running totals for each model, and none for a call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import itemgetter

from ...base import jsonio
from ...base.jsonio import Json
from ..records import count, timestamp
from ..rows import row_of
from ..tally import Charge, Counting, ModelCall, Tally, dollars, new_call

_ACCOUNT = ("model", "billing_provider", "billing_base_url", "billing_mode", "task")
_COUNTS = ("input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens")
_WHOLE_SESSION = ""  # the account of the session's own row, which is all that older releases have
_MOST_CALLS = 10_000  # in one turn


class HermesCounting(Counting):
    def add(self, lines: Iterable[bytes], tally: Tally) -> None:
        for line in (line for line in lines if b'"output_tokens":' in line):
            record = jsonio.padded_record(line) or {}
            if record.get("table") in ("sessions", "session_model_usage"):
                tally["running"].append(_totals(record))

    def settle(self, tallies: dict[str, Tally]) -> Iterator[Charge]:
        """Charges what was added between two sightings of a total to the time of the second."""
        for session, tally in tallies.items():
            by_model = [totals for totals in tally["running"] if totals["account"] != _WHOLE_SESSION]
            reached: dict[str, Json] = {}
            for totals in sorted(by_model or tally["running"], key=itemgetter("counts")):
                yield from ((session, call) for call in _calls(reached.get(totals["account"]), totals))
                reached[totals["account"]] = totals


def _totals(record: Json) -> Json:
    row = row_of(record)
    return {
        "account": _WHOLE_SESSION if record["table"] == "sessions" else repr([row.get(name) for name in _ACCOUNT]),
        "at": timestamp(record),
        "model": row.get("model"),
        "calls": count(row.get("api_call_count")),
        "counts": [count(row.get(name)) for name in _COUNTS],
        "cost": dollars(row.get("actual_cost_usd") or row.get("estimated_cost_usd")) or 0,
    }


def _calls(before: Json | None, after: Json) -> Iterator[ModelCall]:
    """Spreads the difference evenly over its calls, since the price of a token depends on the size of its call."""
    before = before or {"calls": 0, "counts": [0] * len(_COUNTS), "cost": 0}
    added = [max(0, new - old) for old, new in zip(before["counts"], after["counts"], strict=True)]
    calls = min(max(1, after["calls"] - before["calls"]), _MOST_CALLS) if any(added) else 0
    for number in range(calls):
        cost = (after["cost"] - before["cost"]) / calls or None
        yield new_call(after["at"], after["model"], [(amount + number) // calls for amount in added], cost)
