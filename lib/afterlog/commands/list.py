"""afterlog list"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import click

from .. import config
from ..archive.schema import Summary
from ..base.errors import Refused
from ..history.catalog import Catalog
from . import fitting, output
from .selection import Selection, options
from .table import Column, print_table

if TYPE_CHECKING:
    from sqlite3 import Connection

_PROJECT_WIDTH = 20  # to leave room for the title


@click.command("list")
@click.option("--file", "path", metavar="PATH", help="Only sessions that changed this file, or one in this folder.")
@click.option("--commit", "revision", metavar="REV", help="Only the session that made this commit.")
@click.option("--branch", metavar="NAME", help="Only sessions that worked on this branch.")
@click.option("-n", "--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@options
@output.json_options
def command(
    path: str | None,
    revision: str | None,
    branch: str | None,
    limit: int | None,
    selection: Selection,
    as_json: bool,
    jq: str | None,
) -> int:
    """List the archived sessions, newest first.

    \b
    Examples:
      afterlog list --here --since 2w
      afterlog list --file src/pool.py
      afterlog list --jq 'select(.redactions > 0) | .session_id'
    """
    catalog = Catalog(config.root())
    names = None if path is None and revision is None else _origins(catalog, path, revision, selection)
    chosen = (s.summary for s in selection.load(catalog, names) if s.is_listed and selection.admits(s))
    timely = (s for s in chosen if selection.covers(s["started_at"], s["updated_at"]))
    found = [s for s in timely if branch is None or branch in s["branches"]][:limit]
    if as_json:
        output.print_json(found, jq)
    elif found:
        _print_table(found, fitting.table_ids(catalog.folders))
    elif names is not None or branch is not None:
        deeds = (("changed", path), ("made", revision), ("worked on", branch))
        selection.say_none("session " + " and ".join(f"{verb} {what}" for verb, what in deeds if what is not None))
    else:
        selection.say_none("session of this repository" if "root_commit" in selection.wanted else "session has a copy")
    return int(selection.has_failed)


def _origins(catalog: Catalog, path: str | None, revision: str | None, selection: Selection) -> list[str]:
    from ..history.recall import index, origins

    @cache
    def describe(name: str) -> Summary | None:
        return next((session.summary for session in selection.load(catalog, [name])), None)

    def ask(database: Connection) -> list[str]:
        asked = ((origins.of_file, path), (origins.of_commit, revision))
        return sorted(set.intersection(*(find(database, what, describe) for find, what in asked if what is not None)))

    return index.consult(config.root(), catalog, ask, selection.skip)


def _print_table(found: list[Summary], ids: dict[str, str]) -> None:
    has_hosts = bool({summary["host"] for summary in found} - {None, _this_host()})
    is_fitted = fitting.is_wanted()
    columns = (
        Column("SESSION"),
        Column("HOST", cut=fitting.cut_end),
        Column("UPDATED"),
        Column("SIZE", is_number=True, is_spare=True),
        Column("MASKED", is_number=True, is_spare=True),
        Column("PROJECT: TITLE", cut=fitting.cut_end),
    )
    rows = (
        (
            ids.get(s["session_id"], s["session_id"]),
            s["host"] if has_hosts else None,
            output.local_time(s["updated_at"]),
            output.size(s["bytes"] or 0),
            s["redactions"] or None,
            _place(s, is_fitted),
        )
        for s in found
    )
    print_table(columns, rows)


def _this_host() -> str | None:
    try:
        return config.host()
    except Refused:
        return None  # a faulty setting must not keep anyone from reading


def _place(summary: Summary, is_fitted: bool) -> str:
    project = (summary["cwd"] or "").rstrip("/").rpartition("/")[2]
    shown = fitting.cut(project, _PROJECT_WIDTH) if is_fitted else project
    return ": ".join(filter(None, (shown, summary["title"])))
