"""afterlog usage"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import click

from .. import config
from ..agents.tally import Call
from ..base.jsonio import Json
from ..history import usage
from ..history.catalog import Catalog
from ..history.session import Session
from . import output
from .selection import Selection, options

_BAR = 20
_KEYS: dict[str, Callable[[Session, str | None, str], str | None]] = {
    "day": lambda _session, at, _model: _day(at),
    "session": lambda session, _at, _model: session.name,
    "model": lambda _session, _at, model: model,
    "repo": lambda session, _at, _model: session.summary["root_commit"],
    "team": lambda session, _at, _model: session.summary["team"] or "unassigned",
    "host": lambda session, _at, _model: session.summary["host"],
    "total": lambda _session, _at, _model: "total",
}


@click.command("usage")
@click.option("--by", type=click.Choice(list(_KEYS)), default="day", show_default=True, help="What a row stands for.")
@options
@output.json_options
def command(by: str, selection: Selection, as_json: bool, jq: str | None) -> int:
    """Count tokens, and add up the cost where the agent recorded one.

    \b
    Examples:
      afterlog usage --since 30d
      afterlog usage --by repo --json
    """
    every = selection.load(Catalog(config.root()))
    admitted = {session.name for session in every if selection.admits(session)}
    notes = {}
    calls: defaultdict[str | None, list[Call]] = defaultdict(list)
    key_of, is_timed = _KEYS[by], bool(selection.since or selection.until)
    for session, charges in groupby(usage.charges(every, selection.skip), itemgetter(0)):
        summary, note = session.summary, session.summary["cwd" if by == "repo" else "title"]
        for _, call in charges if session.name in admitted else ():
            at = call[0] or summary["updated_at"]
            if not is_timed or selection.covers(at):
                calls[key := key_of(session, at, call[1])].append(call)
                notes[key] = note
    rows = {key: _row(key, found) for key, found in calls.items()} or ({by: _row(by, [])} if by == "total" else {})
    found = sorted(rows.values(), key=lambda row: (0 if by == "day" else -_tokens(row), row["key"] or ""))
    if as_json or jq is not None:
        output.print_json(found, jq)
    elif notes:
        _print(found, by, notes if by in ("repo", "session") else {})
    else:
        selection.say_none("tokens are recorded")
    return int(selection.has_failed)


def _day(at: str | None) -> str | None:
    return _local_day(at[:16] + "Z" if at.endswith("Z") else at) if at else None  # by the minute, so that it caches


@lru_cache(maxsize=4096)
def _local_day(at: str) -> str:
    return str(output.local_time(at))[:10]


def _row(key: str | None, calls: list[Call]) -> Json:
    counts = {name: sum(map(itemgetter(place), calls)) for place, name in enumerate(usage.FIELDS, 2)}
    costs = [call[-1] for call in calls if call[-1] is not None]
    return {"key": key, **counts, "cost_usd": round(sum(costs), 9) if costs else None}


def _tokens(row: Json) -> int:
    return sum(row[name] for name in usage.FIELDS)


def _print(rows: list[Json], by: str, notes: dict[str | None, str | None]) -> None:
    most, has_bars = max(map(_tokens, rows)) or 1, sys.stdout.isatty() and len(rows) > 1

    def optional(bar: str, note: str) -> list[str]:
        return [cell for cell, is_shown in ((bar, has_bars), (note, bool(notes))) if is_shown]

    def cells(row: Json, bar: str = "", note: str | None = None) -> list[object]:
        cost = None if row["cost_usd"] is None else f"${row['cost_usd']:,.{2 if row['cost_usd'] >= 1 else 4}f}"
        key = row["key"][:12] if by == "repo" and row["key"] else row["key"]
        return [key, *(f"{row[name]:,}" for name in usage.FIELDS), cost, *optional(bar, note or "")]

    table = [cells(row, "█" * round(_BAR * _tokens(row) / most) or "▏", notes.get(row["key"])) for row in rows]
    if len(rows) > 1:
        costs = [row["cost_usd"] for row in rows if row["cost_usd"] is not None]
        sums = {name: sum(row[name] for row in rows) for name in usage.FIELDS}
        table.append(cells({"key": "total", **sums, "cost_usd": sum(costs) if costs else None}))
    numbers = ("INPUT", "OUTPUT", "CACHE WRITE", "CACHE READ", "COST")
    last = optional("", "PROJECT" if by == "repo" else "TITLE")
    output.print_table([by.upper(), *numbers, *last], table, right=numbers)
