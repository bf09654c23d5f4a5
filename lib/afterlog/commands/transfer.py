"""What push, pull and sync share: their options, their progress and their summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

import click

from .. import log
from ..base import ids, program
from ..fleet import remembered, report, workspace
from ..fleet.address import Address
from ..fleet.pull import Pull
from ..fleet.push import push
from ..fleet.rclone import Rclone
from ..fleet.report import TransferReport
from ..policy.scan import place_of
from . import output
from .output import Command, plural


@dataclass(frozen=True)
class Way:
    """Push or pull: its work, and the words for what it did."""

    verb: str
    work: Callable[[Rclone, workspace.Workspace, bool], list[TransferReport]]
    moved: str
    would_move: str


PUSH = Way("push", push, "Sent {} to", "Would send {} to")
PULL = Way("pull", lambda *arguments: Pull(*arguments).run(), "Took {} from", "Would take {} from")


def options(command: Command) -> Command:
    command = output.json_options(command)
    command = click.option("--dry-run", is_flag=True, help="Say what would be done, and change nothing.")(command)
    return click.argument("remote", required=False)(command)


def run(way: Way, remote: str | None, dry_run: bool, as_json: bool, jq: str | None) -> int:
    address = remembered.chosen(remote)
    reports = move(way, address, dry_run)
    if as_json:
        output.print_json(map(asdict, notable(reports)), jq)
    else:
        sum_up(way, address, reports, dry_run)
    return int(has_refused(reports))


def move(way: Way, address: Address, dry_run: bool) -> list[TransferReport]:
    with (
        _progress() as progress,
        workspace.opened(progress, lambda: program.warn("waiting for another push or pull to end")) as space,
    ):
        reports = way.work(Rclone(address, space), space, dry_run)
    if not dry_run:
        _remember(way, address)
        if not has_refused(reports):
            log.note_run(way.verb)
    return reports


def _remember(way: Way, address: Address) -> None:
    """Makes a remote the usual one.

    A pull replaces no remote: one look at somebody's archive must not send the next push there.
    """
    before = remembered.remote()
    if (before and (way is PULL or before.text == address.text)) or not remembered.remember(address):
        return
    if before:
        program.warn(f"the remote to use when none is given is now {address.shown}, and no longer {before.shown}")


def notable(reports: list[TransferReport]) -> list[TransferReport]:
    return [entry for entry in reports if entry.outcome != report.UNCHANGED]


def has_refused(reports: list[TransferReport]) -> bool:
    return any(entry.outcome == report.REFUSED for entry in reports)


def sum_up(way: Way, address: Address, reports: list[TransferReport], dry_run: bool, label: str = "") -> None:
    for entry in notable(reports):
        _print(entry, dry_run)
    sessions = [entry for entry in reports if ids.is_valid(entry.session_id)]
    counts = Counter(dict.fromkeys((report.UPDATED, report.UNCHANGED), 0))
    counts.update(entry.outcome for entry in sessions)
    outcomes = ", ".join(f"{n:,} {outcome}" for outcome, n in counts.items())
    print(f"{label}{plural(len(sessions), 'session')}: {outcomes}.")
    amount = f"{plural(sum(r.files for r in reports), 'file')}, {output.size(sum(r.bytes for r in reports))},"
    moved, closing = (way.would_move, ". Nothing was written.") if dry_run else (way.moved, "")
    print(program.printable(f"{label}{moved.format(amount)} {address.shown}{closing}"), flush=True)


def _print(entry: TransferReport, dry_run: bool) -> None:
    folder = "/".join(filter(None, (entry.host, entry.user, entry.session_id)))
    for fault in entry.faults:
        place = place_of(fault, folder)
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
