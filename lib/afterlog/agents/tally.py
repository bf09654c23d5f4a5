"""A session's use of the model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypedDict

from .records import count


class ModelCall(NamedTuple):
    """One call of the model. The first four counts have the names that `afterlog usage` gives them."""

    at: str | None
    model: str
    input_tokens: int
    output_tokens: int
    cache_creation_input_tokens: int
    cache_read_input_tokens: int
    one_hour_cache_tokens: int  # how much of the cache write was for an hour
    web_searches: int
    cost: float | None  # the dollars that the client recorded

    @property
    def counts(self) -> tuple[int, ...]:
        return self[2:-1]


Charge = tuple[str, ModelCall]  # a call, and the session that it is counted for


class Tally(TypedDict):
    """One session's calls of the model, before those that it shares with its forks are settled."""

    calls: dict[str, ModelCall]  # by the call's id
    running: list[Any]  # totals that the client kept as it went, in plain values, so that they can be cached
    parent: str | bool | None  # the session that this one was forked from, or True if that is not said
    began: str | None  # when, if the records say


class Counting:
    """The part of an agent's records that tells of tokens and cost."""

    def add(self, lines: Iterable[bytes], tally: Tally) -> None:
        """Adds one file's use of the model to a tally."""
        raise NotImplementedError

    def settle(self, tallies: dict[str, Tally]) -> Iterator[Charge]:
        """Charges each call once, to the first session that has it. Forks must come after their parents."""
        calls: dict[str, ModelCall] = {}
        charged_to: list[str] = []  # for each of those, in their order
        for session, tally in tallies.items():
            own = tally["calls"]
            repeated = {key: _final(calls[key], own[key]) for key in own.keys() & calls.keys()}
            calls |= own | repeated
            charged_to += [session] * (len(own) - len(repeated))
        return zip(charged_to, calls.values(), strict=True)


def new_tally() -> Tally:
    return {"calls": {}, "running": [], "parent": None, "began": None}


def new_call(at: str | None, model: object, counts: Iterable[object], cost: object = None) -> ModelCall:
    """Takes the counts that are left out for zero."""
    return ModelCall._make((at, str(model or "unknown"), *[*map(count, counts), 0, 0, 0, 0, 0, 0][:6], dollars(cost)))


def count_call(
    tally: Tally, key: object, at: str | None, model: object, counts: Iterable[object], cost: object = None
) -> None:
    call = new_call(at, model, counts, cost)
    earlier = tally["calls"].get(str(key))
    tally["calls"][str(key)] = _final(earlier, call) if earlier else call


def dollars(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None  # so not NaN or infinity


def _final(one: ModelCall, other: ModelCall) -> ModelCall:
    """Joins two sightings of a call. Counts only grow while a reply streams."""
    if one.at and one.counts == other.counts and one.cost == other.cost:
        return one
    cost = max((cost for cost in (one.cost, other.cost) if cost is not None), default=None)
    return ModelCall._make((one.at or other.at, one.model, *map(max, one.counts, other.counts), cost))
