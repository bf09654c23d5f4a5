"""The tokens in a Codex rollout."""

from __future__ import annotations

from ...base import clock, jsonio
from ...base.jsonio import Json, members
from ..records import count, timestamp
from ..tally import Charge, Counting, ModelCall, Tally, count_call, new_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any


_REPLAY_SECONDS = 1  # a fork writes what it inherits at once


class CodexCounting(Counting):
    def add(self, lines: Iterable[bytes], tally: Tally) -> None:
        """Reads each response, which only newer clients record, and the running total, which all do."""
        model, is_recorded, totals = None, False, list[list[object]]()
        for line in lines:
            if not any(word in line for word in (b'"token_', b'"turn_context"', b'"session_meta"')):
                continue
            record = jsonio.padded_record(line) or {}
            kind, payload, at = record.get("type"), members(record.get("payload")), timestamp(record)
            if kind == "session_meta" and not tally["began"]:  # a later one is the parent's, replayed
                tally["began"], tally["parent"] = at, _parent(payload)
            elif kind == "turn_context":
                model = payload.get("model")
            elif kind == "token_usage_record":
                key = payload.get("response_id") or f"{payload.get('thread_id')} {record.get('ordinal')} {at}"
                counts = _counts(payload.get("usage"))  # a gateway may give every response one id
                count_call(tally, (key, payload.get("turn_id"), *counts), at, payload.get("model") or model, counts)
                is_recorded = True
            elif payload.get("type") == "token_count" and (info := members(payload.get("info"))):
                total, last = _counts(info.get("total_token_usage")), _counts(info.get("last_token_usage"))
                if not totals or total != totals[-1][2]:  # it repeats the total with each change of rate limits
                    totals.append([at, str(model or "unknown"), total, last, is_recorded])
                    is_recorded = False
        if totals:
            tally["running"].append(totals)

    def settle(self, tallies: dict[str, Tally]) -> Iterator[Charge]:
        yield from super().settle(tallies)
        earlier: set[tuple[int, ...]] = set()
        for session, tally in tallies.items():
            counted = set()  # its versions repeat each other
            for totals in tally["running"]:
                for is_replay, total, call in _steps(totals, tally, _inherited(tally, tallies)):
                    if total not in counted and not (is_replay and total in earlier):
                        counted.add(total)
                        yield session, call
            earlier |= {state[2] for totals in tally["running"] for state in totals}


def _parent(meta: Json) -> str | None:
    spawn = members(members(members(meta.get("source")).get("subagent")).get("thread_spawn"))
    parent = meta.get("forked_from_id") or meta.get("parent_thread_id") or spawn.get("parent_thread_id")
    return parent if isinstance(parent, str) else None


def _counts(usage: object) -> tuple[int, ...]:
    """Converts Codex's counts to ours. Its input includes the cached tokens, and its output the reasoning."""
    fields = ("input_tokens", "output_tokens", "cache_write_input_tokens", "cached_input_tokens")
    given, output, written, cached = (count(members(usage).get(field)) for field in fields)
    return max(0, given - written - cached), output, written, cached


def _inherited(tally: Tally, tallies: dict[str, Tally]) -> set[tuple[int, ...]] | None:
    """Gives the totals that its forebears had reached when it was forked, or None if its parent is not archived."""
    if not isinstance(tally["parent"], str):
        return set()
    found, seen = None, set()
    while isinstance(parent := tally["parent"], str) and parent in tallies and parent not in seen:
        seen.add(parent)
        began, tally = tally["began"] or "9", tallies[parent]
        states = [state for totals in tally["running"] for state in totals]
        found = (found or set()) | {state[2] for state in [s for s in states if (s[0] or "") <= began] or states}
    return found


def _steps(
    totals: list[list[Any]], tally: Tally, inherited: set[tuple[int, ...]] | None
) -> Iterator[tuple[bool, tuple[int, ...], ModelCall]]:
    """Gives what each total adds, and whether that is replayed from a parent that the archive lacks."""
    before: tuple[int, ...] | None = None
    is_replay, began = True, clock.seconds(tally["began"]) or 0
    for at, model, total, last, is_recorded in totals:
        if inherited is None:
            is_replay = is_replay and (clock.seconds(at) or 0) - began <= _REPLAY_SECONDS
        else:
            is_replay = is_replay and total in inherited
        if before is None and tally["parent"] and any(last):
            added = last  # the total may begin where the parent's stood
        else:
            before = before or max((past for past in inherited or () if sum(past) <= sum(total)), key=sum, default=None)
            added = tuple(now - then for now, then in zip(total, before or (0, 0, 0, 0), strict=True))
        if sum(added) < 0:  # the count began again
            added = last if any(last) else total
        before = total
        if any(added) and not is_recorded and not (is_replay and inherited is not None):
            yield is_replay, total, new_call(at, model, added)
