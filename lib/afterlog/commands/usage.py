"""afterlog usage"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable
from datetime import date, timedelta
from functools import lru_cache, partial
from itertools import groupby
from operator import attrgetter, itemgetter

import click

from .. import config
from ..agents.tally import ModelCall
from ..archive import sessions as archived
from ..base import dirs
from ..base.jsonio import Json
from ..base.program import printable
from ..history import prices, usage
from ..history.catalog import Catalog
from ..history.session import Session
from ..history.usage import Totals
from ..terminal import team
from . import fitting, output
from .selection import Selection, options
from .table import Column, print_table

_BAR = 20
_COUNTS = ("INPUT", "OUTPUT", "CACHE WRITE", "CACHE READ")
_CUTS = {
    **dict.fromkeys(("project", "cwd"), fitting.cut_start),
    **dict.fromkeys(("model", "title", "team", "episode", "host", "user"), fitting.cut_end),
}
_PERIODS = ("day", "week", "month")
_KEYS = (*_PERIODS, "session", "model", "project", "repo", "team", "host", "total")
_NOTED = {"session": ("TITLE", "title"), "repo": ("PROJECT", "cwd")}  # a last column, and the summary's field for it
Key = tuple[str | None, ...]


class _Keys(click.Choice):  # type: ignore[type-arg]
    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> list[str]:
        return [click.Choice.convert(self, name.strip(), param, ctx) for name in str(value).split(",")]


@click.command("usage")
@click.option("--by", type=_Keys(_KEYS), multiple=True, help="What a row stands for, such as day or month,project.")
@options
@output.json_options
def command(by: tuple[list[str], ...], selection: Selection, as_json: bool, jq: str | None) -> int:
    """Count tokens, and estimate their cost at list prices.

    \b
    Examples:
      afterlog usage --since 30d
      afterlog usage --by month,project --json
    """
    names = [name for name in dict.fromkeys(sum(by, []) or ["day"]) if name != "total"] or ["total"]
    every = selection.load(Catalog(config.root()))
    calls, sessions = _grouped(every, names, selection)
    price_list = prices.Prices({call.model for found in calls.values() for call in found})
    unsorted = ((key, usage.totals(found, price_list)) for key, found in calls.items())
    rows = dict(sorted(unsorted, key=lambda row: _rank(names, *row)))
    if as_json:
        nothing = [_row(names, ("total",), usage.totals([], price_list))] if names == ["total"] else []
        output.print_json([_row(names, *row) for row in rows.items()] or nothing, jq)
    elif rows:
        _print(rows, usage.combined(list(rows.values())), names, sessions)
    else:
        selection.say_none("tokens are recorded")
    return int(selection.has_failed)


def _grouped(
    every: list[Session], names: list[str], selection: Selection
) -> tuple[dict[Key, list[ModelCall]], dict[Key, Session]]:
    """Gives each row's calls, and one of its sessions."""
    admitted = {session.name for session in every if selection.admits(session)}
    calls: defaultdict[Key, list[ModelCall]] = defaultdict(list)
    sessions: dict[Key, Session] = {}
    readers = [_reader(name, every) for name in names]
    for session, run in usage.charges(every, selection.skip):
        if session.name not in admitted:
            continue
        dated = [call if call.at else call._replace(at=session.summary["updated_at"]) for call in run]
        timely = [call for call in dated if selection.covers(call.at)] if selection.narrows else dated
        keys = zip(*(read(session, timely) for read in readers), strict=True)
        for key, neighbours in groupby(zip(keys, timely, strict=True), itemgetter(0)):  # most share their row
            calls[key] += map(itemgetter(1), neighbours)
            sessions[key] = session
    return calls, sessions


def _reader(name: str, every: list[Session]) -> Callable[[Session, list[ModelCall]], list[str | None]]:
    """Gives what finds one part of the key for each of a session's calls."""
    if name in _PERIODS:  # by the minute, so that it caches
        return lambda _, run: [
            at and _period(name, at[:16] + "Z" if at[-1] == "Z" else at) for at in map(attrgetter("at"), run)
        ]
    if name == "model":
        return lambda _, run: [call.model for call in run]
    homes = _homes(every)
    keys = {
        session.name: {
            "session": session.name,
            "project": homes.get(session.summary["root_commit"], session.summary["cwd"]),
            "repo": session.summary["root_commit"] or session.summary["cwd"],
            "team": session.summary["team"] or team.UNASSIGNED,
            "host": session.summary["host"],
        }.get(name, name)
        for session in every
    }
    return lambda session, run: [keys[session.name]] * len(run)


def _homes(every: list[Session]) -> dict[str | None, str]:
    """Names each repository by the shortest of the directories in which it was worked on."""
    places = [(s.summary["root_commit"], cwd) for s in every if s.summary["root_commit"] and (cwd := s.summary["cwd"])]
    return dict(sorted(places, key=lambda place: (len(place[1]), place[1]), reverse=True))


@lru_cache(maxsize=4096)
def _period(name: str, at: str) -> str | None:
    day = str(output.local_time(at))[:10]
    try:
        monday = date.fromisoformat(day) - timedelta(days=date.fromisoformat(day).weekday())
    except (ValueError, OverflowError):
        return None
    return {"day": day, "week": str(monday), "month": day[:7]}[name]


def _rank(names: list[str], key: Key, totals: Totals) -> tuple[list[str], int, str]:
    """Orders rows by period, and within one the largest first."""
    periods = [part or "" for name, part in zip(names, key, strict=True) if name in _PERIODS]
    return periods, -_tokens(totals), _joined(key) or ""


def _joined(key: Key) -> str | None:
    return " ".join(part or "-" for part in key) if key[1:] else key[0]


def _row(names: list[str], key: Key, totals: Totals) -> Json:
    parts = {name: part for name, part in zip(names, key, strict=True) if name != "total"}
    return {"key": _joined(key), **totals, **parts}


def _tokens(row: Totals) -> int:
    return sum(row[name] for name in usage.FIELDS)


def cost_of(totals: Totals) -> str:
    """Writes an estimate, and marks it as one, or as a part of one."""
    dollars = totals["priced_cost_usd"]
    if totals["unpriced_models"] and not dollars:
        return "?"
    return f"{'>' if totals['unpriced_models'] else '~'}${dollars:,.{4 if 0 < dollars < 0.1 else 2}f}"


def _print(rows: dict[Key, Totals], total: Totals, names: list[str], sessions: dict[Key, Session]) -> None:
    noted = [_NOTED[name] for name in _NOTED if name in names][:1]
    most = max(map(_tokens, rows.values())) or 1
    has_bars = sys.stdout.isatty() and len(rows) > 1 and len(names) == 1 and not noted
    ids = fitting.table_ids(archived.everywhere(config.root())) if "session" in names else {}

    def figures(row: Totals) -> list[object]:
        return [*(f"{row[name]:,}" for name in usage.FIELDS), cost_of(row)]

    def cells(key: Key, row: Totals) -> list[object]:
        bar = ["█" * round(_BAR * _tokens(row) / most) or "▏"] if has_bars else []
        notes = [sessions[key].summary.get(field) or "" for _, field in noted]
        return [*map(partial(_shortened, ids), names, key), *figures(row), *bar, *notes]

    labels = [Column(name.upper(), cut=_CUTS.get(name)) for name in names]
    counts = [Column(heading, is_number=True, brief=_rounded, is_spare="CACHE" in heading) for heading in _COUNTS]
    last = [Column("", brief=_halved, is_spare=True)] if has_bars else []
    last += [Column(heading, cut=_CUTS[field], is_spare=True) for heading, field in noted]
    table = [cells(*row) for row in rows.items()]
    if len(rows) > 1:
        table.append(["total", *[""] * len(names[1:]), *figures(total), *[""] * len(last)])
    print_table([*labels, *counts, Column("COST", is_number=True), *last], table, footer=_legend(total))


def _rounded(cell: str) -> str:
    count, units = float(cell.replace(",", "")), ["", "k", "M", "G", "T"]
    while count >= 999.5 and len(units) > 1:
        count, units = count / 1000, units[1:]
    return f"{count:.3g}{units[0]}"


def _halved(bar: str) -> str:
    return bar[: (len(bar) + 1) // 2]


def _shortened(ids: dict[str, str], name: str, key: str | None) -> str | None:
    if name == "session" and key:
        return ids.get(key, key)
    if name == "repo" and key:
        return "none" if key.startswith(("/", "~")) else key[:12]
    return key


def _legend(total: Totals) -> list[str]:
    legend = ["~ is an estimate at the API's list prices, whatever your plan."] if total["priced_cost_usd"] else []
    if unpriced := total["unpriced_models"]:
        legend += [f"> and ? leave out what has no price: {printable(', '.join(unpriced))}."]
        legend += [f"To give it one, write {dirs.contract(prices.own_path())}; see afterlog-usage(1)."]
    return legend
