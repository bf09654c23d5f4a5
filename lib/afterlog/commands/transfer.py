"""What push and pull share: their options, their progress and their summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

import click

from ..base import ids, program
from ..fleet import report, workspace
from ..fleet.address import Address
from ..fleet.rclone import Rclone
from ..fleet.report import Report
from . import output
from .output import Command, plural

Work = Callable[[Rclone, workspace.Workspace], list[Report]]


def options(command: Command) -> Command:
    command = output.json_options(command)
    command = click.option("--dry-run", is_flag=True, help="Say what would be done, and change nothing.")(command)
    return click.argument("remote")(command)


def run(remote: str, work: Work, moved: str, dry_run: bool, as_json: bool, jq: str | None) -> int:
    """Runs a push or a pull, and sums it up. moved: such as "Sent {} to"."""
    address = Address(remote)
    with (
        _progress() as progress,
        workspace.opened(progress, lambda: program.warn("waiting for another push or pull to end")) as space,
    ):
        reports = work(Rclone(address, space), space)
    notable = [entry for entry in reports if entry.outcome != report.UNCHANGED]
    if as_json or jq is not None:
        output.print_json(map(asdict, notable), jq)
    else:
        for entry in notable:
            _print(entry, dry_run)
        sessions = [entry for entry in reports if ids.is_valid(entry.session_id)]
        counts = Counter(dict.fromkeys((report.UPDATED, report.UNCHANGED), 0))
        counts.update(entry.outcome for entry in sessions)
        print(f"{plural(len(sessions), 'session')}: {', '.join(f'{n:,} {outcome}' for outcome, n in counts.items())}.")
        amount = f"{plural(sum(r.files for r in reports), 'file')}, {output.size(sum(r.bytes for r in reports))},"
        closing = ". Nothing was written." if dry_run else ""
        print(program.printable(f"{moved.format(amount)} {address.shown}{closing}"))
    return int(any(entry.outcome == report.REFUSED for entry in reports))


def _print(entry: Report, dry_run: bool) -> None:
    folder = "/".join(filter(None, (entry.host, entry.user, entry.session_id)))
    for fault in entry.faults:
        place = "/".join(filter(None, (folder, fault["file"]))) + (f":{fault['line']}" if fault["line"] else "")
        verdict = "refused: " if entry.outcome == report.REFUSED else ""
        program.warn(f"{place}: {verdict}{fault['fault']}")
    if entry.outcome == report.KEPT:
        program.warn(f"{folder}: the remote's copy is older than the one here, which is kept")
    elif dry_run and entry.outcome != report.REFUSED:
        amount = f"{plural(entry.files, 'file')}, {output.size(entry.bytes)}"
        print(program.printable(f"{folder}: {amount if entry.outcome == report.UPDATED else entry.outcome}"))


@contextmanager
def _progress() -> Iterator[workspace.Progress]:
    console = output.console(stderr=True)
    if not console.is_terminal:
        yield lambda stage, done, total: None
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total + 1, refresh=not done
        )
