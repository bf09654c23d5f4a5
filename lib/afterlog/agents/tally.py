"""A session's use of the model, in plain values, so that it can be cached."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypedDict

from .records import count

# Its time, its model, the four counts in usage.FIELDS, how much of the cache write was for an hour, its searches of
# the web, and the dollars that the client recorded or None.
Call = list[Any]
Charge = tuple[str, Call]  # a call, and the session that it is counted for


class Tally(TypedDict):
    calls: dict[str, Call]  # by the call's id
    running: list[Any]  # totals that the client kept as it went, in a form of the agent's own
    parent: str | bool | None  # the session that this one was forked from, or True if that is not said
    began: str | None  # when, if the records say


class Counting:
    """The part of an agent's records that tells of tokens and cost."""

    def add(self, lines: Iterable[bytes], tally: Tally) -> None:
        """Adds one file's use of the model to a tally."""
        raise NotImplementedError

    def settle(self, tallies: dict[str, Tally]) -> Iterator[Charge]:
        """Charges each call once, to the first session that has it. Forks must come after their parents."""
        calls: dict[str, Charge] = {}
        for session, tally in tallies.items():
            for key, call in tally["calls"].items():
                first = calls.get(key)
                calls[key] = (first[0], _final(first[1], call)) if first else (session, call)
        return iter(calls.values())


def new_tally() -> Tally:
    return {"calls": {}, "running": [], "parent": None, "began": None}


def new_call(at: str | None, model: object, counts: Iterable[object], cost: object = None) -> Call:
    """Takes the counts that are left out for zero."""
    return [at, str(model or "unknown"), *[*map(count, counts), 0, 0, 0, 0, 0, 0][:6], dollars(cost)]


def count_call(
    tally: Tally, key: object, at: str | None, model: object, counts: Iterable[object], cost: object = None
) -> None:
    call = new_call(at, model, counts, cost)
    earlier = tally["calls"].get(str(key))
    tally["calls"][str(key)] = _final(earlier, call) if earlier else call


def dollars(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None  # so not NaN or infinity


def _final(one: Call, other: Call) -> Call:
    """Joins two sightings of a call. Counts only grow while a reply streams."""
    if one[0] and one[2:] == other[2:]:
        return one
    cost = max((cost for cost in (one[-1], other[-1]) if cost is not None), default=None)
    return [one[0] or other[0], one[1], *map(max, one[2:-1], other[2:-1]), cost]
