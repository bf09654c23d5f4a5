"""The tokens and the cost in a Claude Code transcript."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json, members, objects
from ..records import count, timestamp
from ..tally import Charge, Counting, Tally, count_call, dollars, new_call
from .calls import Calls
from .records import plain_type, relayed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any


_COUNTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_BILLED_APART = ("advisor_message", "compaction")  # the steps of a reply that its own counts leave out


class ClaudeCounting(Counting):
    def __init__(self) -> None:
        self._calls = Calls()

    def add(self, lines: Iterable[bytes], tally: Tally) -> None:
        model = at = last_call = None
        timed = b"{}"  # a total has no time of its own
        calls = self._calls
        calls.begin_file()
        for line in lines:
            timed = line if line.rfind(b'"timestamp"') > 0 else timed
            if plain_type(line, 0, len(line)) == b"user":
                calls.note_users_turn(line)
                continue
            if not (b'"usage"' in line or b'"cost-state"' in line or b'"model_call"' in line):
                if b'"user"' in line:
                    calls.note_users_turn(line)
                continue
            record = jsonio.padded_record(line) or {}
            record = relayed(record) or record
            kind, reply, call = record.get("type"), members(record.get("message")), members(record.get("attachment"))
            at = timestamp(record) or at
            if "forkedFrom" in record:
                tally["parent"] = True
            if kind == "user":
                calls.note_users_turn(line)
            elif kind == "assistant" and reply.get("model") != "<synthetic>" and (usage := members(reply.get("usage"))):
                key = calls.key(record, (counts := _counts(usage))[: len(_COUNTS)])
                tally["calls"].pop(calls.retracted, None)
                last_call = last_call if record.get("isSidechain") and last_call else key
                count_call(tally, key, at, reply.get("model"), counts, record.get("costUSD"))
                for number, step in enumerate(objects(usage.get("iterations"))):
                    if step.get("type") in _BILLED_APART:
                        count_call(tally, f"{key} {number}", at, step.get("model") or reply.get("model"), _counts(step))
            elif call.get("type") == "model_call":
                # A compaction: the question names the model, and the answer has the usage.
                model, answer = members(call.get("sent")).get("model", model), members(call.get("came"))
                if usage := members(answer.get("usage")):
                    count_call(tally, answer.get("requestId") or record.get("uuid"), at, model, _counts(usage))
            elif kind == "cost-state":
                costs = {name: members(use).get("costUSD") for name, use in members(record.get("modelUsage")).items()}
                costs = costs or {"unknown": record.get("totalCostUSD")}
                costs = {name: cost for name, cost in costs.items() if dollars(cost) is not None}
                when = timestamp(jsonio.padded_record(timed) or {}) or at
                tally["running"].append([str(record.get("startTime")), when, last_call, costs])

    def settle(self, tallies: dict[str, Tally]) -> Iterator[Charge]:
        yield from super().settle(tallies)
        yield from _costs(tallies)


def _counts(usage: Json) -> list[int]:
    counts = [count(usage.get(field)) for field in _COUNTS]
    for_an_hour = count(members(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"))
    return [
        *counts,
        min(for_an_hour, counts[2]),
        count(members(usage.get("server_tool_use")).get("web_search_requests")),
    ]


def _costs(tallies: dict[str, Tally]) -> Iterator[Charge]:
    """Charges what each of the client's totals adds. They run on through resumes, and into a fork."""
    earlier: dict[str, list[list[Any]]] = {}
    counted: set[str] = set()
    for session, tally in tallies.items():
        calls, reached = tally["calls"], dict[str, Json]()
        times = (call.at for key, call in calls.items() if key not in counted and call.at)
        began = min(times, default="9") if tally["running"] else ""
        for start, at, _, totals in sorted(tally["running"], key=lambda state: sum(state[3].values())):
            if start not in reached:
                inherited = (
                    parents
                    for _, then, last_call, parents in earlier.get(start, [])
                    if last_call in calls and (then or "") <= began and sum(parents.values()) <= sum(totals.values())
                )
                reached[start] = dict(max(inherited, key=lambda parents: sum(parents.values()), default={}))
            for model, total in totals.items():
                if (added := total - reached[start].get(model, 0)) > 0:
                    reached[start][model] = total
                    yield session, new_call(at, model, (), added)
        counted.update(calls)
        for state in tally["running"]:
            earlier.setdefault(state[0], []).append(state)
