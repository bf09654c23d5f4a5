"""The tokens that sessions used. Each session's tally is cached, and made again when its files change."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import groupby, repeat
from operator import attrgetter, itemgetter
from typing import Literal, TypedDict, cast, get_args

from .. import caches
from ..agents import edition
from ..agents.tally import ModelCall, Tally, new_tally
from ..archive import bindings, layout
from ..archive.folder import Folder
from ..base import parallel
from ..base.errors import reason_of
from ..base.files import signature
from ..base.jsonio import Json
from ..base.lines import each_line
from .prices import Prices
from .session import Session

Field = Literal["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]
FIELDS: tuple[Field, ...] = get_args(Field)


class Totals(TypedDict):
    """The sums of some calls; see afterlog-usage(1)."""

    input_tokens: int
    output_tokens: int
    cache_creation_input_tokens: int
    cache_read_input_tokens: int
    cost_usd: float | None
    estimated_cost_usd: float | None
    priced_cost_usd: float
    unpriced_models: list[str]


def charges(sessions: list[Session], on_fault: Callable[[str, str], None]) -> Iterator[tuple[Session, list[ModelCall]]]:
    """Gives each call of the model once, a run of one session's at a time.

    Forks repeat their parents' calls, so this needs every session.
    """
    heads = {member.name: session for session in sessions for member in (session, *session.parts)}
    sessions = [member for session in sessions for member in (session, *session.parts)]
    tallies = _tallies(sessions, on_fault)

    def age(session: Session) -> tuple[object, ...]:
        tally, summary = tallies[session.name], session.summary
        is_later = bool(tally["parent"]) or heads[session.name] is not session
        return is_later, summary["started_at"] or "", summary["updated_at"] or "", session.name

    by_name = {session.name: session for session in sorted((s for s in sessions if s.name in tallies), key=age)}
    for agent in dict.fromkeys(session.agent for session in by_name.values()):
        own = {name: tallies[name] for name, session in by_name.items() if session.agent is agent}
        for name, run in groupby(agent.records().counting().settle(own), itemgetter(0)):
            yield heads[name], [call for _, call in run]


def totals(calls: list[ModelCall], prices: Prices) -> Totals:
    """Adds calls up."""
    counts = {name: sum(map(attrgetter(name), calls)) for name in FIELDS}
    recorded = [call.cost for call in calls if call.cost is not None]
    estimates = [prices.of(call.at or "9", call.model, call.counts) for call in calls]
    unpriced = {call.model for call, estimate in zip(calls, estimates, strict=True) if estimate is None}
    return _totals(counts, recorded, sum(filter(None, estimates)), unpriced)


def combined(parts: list[Totals]) -> Totals:
    """Adds totals up, so that no call is priced twice."""
    counts = {name: sum(part[name] for part in parts) for name in FIELDS}
    recorded = [part["cost_usd"] for part in parts if part["cost_usd"] is not None]
    unpriced = {model for part in parts for model in part["unpriced_models"]}
    return _totals(counts, recorded, sum(part["priced_cost_usd"] for part in parts), unpriced)


def _totals(counts: dict[Field, int], recorded: list[float], estimate: float, unpriced: set[str]) -> Totals:
    """Rounds the sums. An estimate that would leave some calls out is not given as one."""
    priced = round(estimate, 9)
    return {
        "input_tokens": counts["input_tokens"],
        "output_tokens": counts["output_tokens"],
        "cache_creation_input_tokens": counts["cache_creation_input_tokens"],
        "cache_read_input_tokens": counts["cache_read_input_tokens"],
        "cost_usd": round(sum(recorded), 9) if recorded else None,
        "estimated_cost_usd": None if unpriced else priced,
        "priced_cost_usd": priced,
        "unpriced_models": sorted(unpriced),
    }


def _tallies(sessions: list[Session], on_fault: Callable[[str, str], None]) -> dict[str, Tally]:
    cache = caches.Cache(caches.USAGE, edition.of_everything())
    cached, kept, due = cache.load() or {}, {}, []
    for session in sessions:
        try:
            mark = _mark(session)
        except OSError as error:
            on_fault(session.name, reason_of(error))
            continue
        if cached.get(session.name, [None])[0] == mark:
            kept[session.name] = cached[session.name]
        else:
            due.append((session, mark))
    for (session, mark), tally in zip(due, parallel.results(_tally, [session for session, _ in due]), strict=True):
        if isinstance(tally, str):
            on_fault(session.name, tally)
        else:
            kept[session.name] = [mark, tally]
    if due or len(kept) != len(cached):
        cache.save(kept)
    return {name: _with_named_calls(tally) for name, (_, tally) in kept.items()}


def _with_plain_calls(tally: Tally) -> Json:
    """Gives the form for the cache, which takes only the built-in types."""
    return {**tally, "calls": {key: tuple(call) for key, call in tally["calls"].items()}}


def _with_named_calls(cached: Json) -> Tally:
    """Converts in place, so that no call is held twice, and without ModelCall._make, which is slow for so many."""
    calls = cached["calls"]
    cached["calls"] = dict(zip(calls, map(tuple.__new__, repeat(ModelCall), calls.values()), strict=True))
    return cast("Tally", cached)


def _files(session: Session) -> Iterator[tuple[Folder, str]]:
    """Lists the files to count. Another hook's replies file may hold what no transcript does."""
    for folder, _ in session.copies:
        names = [name for name in folder.names() if layout.holds_records(name) or name == layout.RESPONSES]
        names.sort(key=lambda name: (name != layout.TRANSCRIPT, name == layout.RESPONSES, layout.is_version(name)))
        yield from ((folder, name) for name in names)


def _mark(session: Session) -> str:
    return " ".join(
        f"{signature(os.lstat(folder.locate(name)))}:{folder.size(name)}" for folder, name in _files(session)
    )


def _tally(session: Session) -> Json | str:
    """Counts a session's tokens for the cache, or gives the reason that it cannot be read."""
    tally, counting = new_tally(), session.agent.records().counting()
    try:
        for folder, name in _files(session):
            counting.add(each_line(folder.blocks(name)), tally)
        if any(line.get("source") == "fork" for line in bindings.read(session.folder)):
            tally["parent"] = tally["parent"] or True
    except Exception as error:  # one bad session must not stop the rest
        return reason_of(error)
    return _with_plain_calls(tally)
