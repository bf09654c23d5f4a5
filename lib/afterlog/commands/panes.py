"""afterlog panes"""

from __future__ import annotations

from collections.abc import Iterator

import click

from .. import config
from ..archive import layout, sessions, tombstones
from ..archive.folder import Folder
from ..base import ids, jsonio, program
from ..base.jsonio import Json
from ..history import panes
from . import output
from .times import Moment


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
    runs = panes.runs((line for line in _lines() if host in (None, line.get("host"))), at)
    rows = [_row(run) for run in (runs if everything else panes.last_held(runs))]
    if as_json or jq is not None:
        output.print_json(rows, jq)
    elif rows:
        cells = (
            (
                r["host"],
                r["pane"],
                r["state"],
                output.local_time(r["at"]),
                r["name"],
                r["team"],
                r["episode"],
                r["session_id"],
            )
            for r in rows
        )
        notes = [row["resume"] if at or row["state"] != panes.RUNNING else None for row in rows]
        output.print_table(
            ("HOST", "PANE", "STATE", "LAST SEEN", "NAME", "TEAM", "EPISODE", "SESSION"), cells, notes=notes
        )
    else:
        program.warn(f"no pane {'had held a session by then' if at else 'has held a session'}; see afterlog status")
    return 0


def _lines() -> Iterator[Json]:
    """Gives each binding line once: hosts that share a root push the same lines."""
    seen: set[bytes] = set()
    damaged, forgotten = 0, tombstones.sessions(config.root())
    for root in sessions.roots(config.root()):
        lines = [line for line in Folder(root, ids.SHARED_FOLDER).lines(layout.SHARED_BINDINGS) if line not in seen]
        seen.update(lines)
        for line in lines:
            if not (record := jsonio.record(line)):
                damaged += 1 if line.strip() else 0
            elif str(record.get("session_id")) not in forgotten:
                yield record
    if damaged:
        program.warn(f"{layout.SHARED_BINDINGS}: skipped {output.plural(damaged, 'damaged line')}")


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
        "pid": run.lines[-1].get("pid"),
        "started_at": run.lines[0]["at"],
        "at": run.lines[-1]["at"],
        "resume": panes.resume_command(run),
    }
