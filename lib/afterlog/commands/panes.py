"""afterlog panes"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack

import click

from .. import config
from ..archive import layout, sessions, tombstones
from ..archive.folder import Folder
from ..base import ids, program
from ..base.jsonio import Json
from ..history import panes
from ..history.timeline import Timeline
from . import fitting, output
from .table import Column, print_table
from .times import Moment

_LEDGER = layout.SHARED_BINDINGS
_COLUMNS = {
    "host": Column("HOST", cut=fitting.cut_end),
    "pane": Column("PANE", cut=fitting.cut_start),
    "state": Column("STATE"),
    "at": Column("LAST SEEN"),
    "name": Column("NAME", cut=fitting.cut_end),
    "team": Column("TEAM", cut=fitting.cut_end, is_spare=True),
    "episode": Column("EPISODE", cut=fitting.cut_end, is_spare=True),
    "session_id": Column("SESSION"),
}


@click.command("panes")
@click.option("--at", type=Moment(), help="Show the panes as they were then, such as just before a crash.")
@click.option("--all", "everything", is_flag=True, help="Show every session that was ever bound, oldest first.")
@click.option("--host", metavar="NAME", help="Only this host's.")
@output.json_options
def command(at: float | None, everything: bool, host: str | None, as_json: bool, jq: str | None) -> int:
    """Show which session each tmux pane last held, and the command that resumes it. Starts nothing.

    \b
    Examples:
      afterlog panes --at '2026-12-24 17:30'
      afterlog panes --jq 'select(.state == "cut-off") | .resume'
    """
    forgotten = tombstones.sessions(config.root())
    with ExitStack() as stack:
        folders = (Folder(root, ids.SHARED_FOLDER) for root in sessions.roots(config.root()))
        ledgers = [stack.enter_context(folder.open(_LEDGER)) for folder in folders if folder.size(_LEDGER)]
        timeline = Timeline(
            ledgers, lambda line: host in (None, line.get("host")) and line["session_id"] not in forgotten
        )
        if timeline.damaged:
            program.warn(f"{_LEDGER}: skipped {output.plural(timeline.damaged, 'damaged line')}")
        rows = map(_row, (panes.runs if everything else panes.last_held)(timeline, math.inf if at is None else at))
        if as_json:
            output.print_json(rows, jq)
        else:
            _print_table(rows, is_past=at is not None)
    return 0


def _print_table(rows: Iterator[Json], is_past: bool) -> None:
    cells, notes = [], []
    for row in rows:
        row["at"] = output.local_time(row["at"])
        cells.append([row[field] for field in _COLUMNS])
        notes.append(row["resume"] if is_past or row["state"] != panes.RUNNING else None)
    if cells:
        shown = fitting.table_ids([*sessions.everywhere(config.root()), *(row[-1] for row in cells)])
        print_table(list(_COLUMNS.values()), ([*row[:-1], shown[row[-1]]] for row in cells), notes=notes)
    else:
        program.warn(
            f"no pane {'had held a session by then' if is_past else 'has held a session'}; see afterlog status"
        )


def _row(run: panes.Run) -> Json:
    pane = run.latest("tmux")
    return {
        **{field: run.text(field) or None for field in ("host", "user", "agent", "session_id", "cwd")},
        "pane": f"{pane.get('session')}:{pane.get('window')}.{pane.get('pane')}" if pane else None,
        "tmux": pane or None,
        "name": run.latest("name").get("name"),
        "team": run.latest("team").get("id"),
        "episode": run.latest("episode").get("id"),
        "state": run.state(),
        "pid": run.last.get("pid"),
        "started_at": run.first["at"],
        "at": run.last["at"],
        "resume": panes.resume_command(run),
    }
