"""afterlog sweep"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from .. import log
from ..base import clock, dirs, program
from ..capture import presence, sweep
from ..policy import exclusions
from ..schema import Report
from . import fitting, output
from .output import plural
from .table import Column, print_table

_QUIET_SECONDS = 1  # a shorter wait is not worth a word

wait_option = click.option(
    "--wait",
    "patience",
    type=click.IntRange(0, 86400),
    default=30,
    metavar="SECONDS",
    help="First wait this long at most for hooks that are still at work. The default is 30.",
)


@click.command("sweep")
@click.argument("sessions", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Also take in sessions that the archive has never seen.")
@click.option("--dry-run", is_flag=True, help="List the sessions that would be read, and write nothing.")
@click.option("--withhold", is_flag=True, help="Store a placeholder for each line that would refuse its file.")
@wait_option
@output.json_options
def command(
    sessions: tuple[str, ...],
    everything: bool,
    dry_run: bool,
    withhold: bool,
    patience: int,
    as_json: bool,
    jq: str | None,
) -> int:
    """Bring the archive's copies up to date, oldest session first.

    \b
    Examples:
      afterlog sweep --all              take in every session on this machine
      afterlog sweep --withhold 6b49    keep a session that one line holds up
    """
    if dry_run:
        _warn_of_faults()
    else:
        prepare(patience)
    work = sweep.Sweep()
    due = work.candidates(everything, _named(sessions, work))
    if dry_run:
        _print_plan(due, work, as_json, jq)
        return 0

    reports = run(work, due, withhold)
    if as_json:
        output.print_json(reports, jq)
    else:
        _print_summary(reports, work, everything or bool(sessions))
    return int(has_failed(work, reports))


def prepare(patience: int) -> None:
    if patience:
        _await_workers(patience)
    take_turn()
    _warn_of_faults()


def _await_workers(patience: int) -> None:
    """Waits for the hooks' workers. A sweep makes up for a killed worker's copy, but not for its event."""
    begun = presence.now()
    if presence.have_ended(begun, _QUIET_SECONDS):
        return
    program.warn("waiting for the hooks to finish")
    if not presence.have_ended(begun, patience - _QUIET_SECONDS):
        program.warn(f"a hook is still at work after {patience} s; going on without its event (see --wait)")


def _warn_of_faults() -> None:
    for fault in exclusions.faults():  # whoever sweeps by hand may never have run status
        program.warn(fault)


def take_turn() -> None:
    sweep.take_turn(wait=True, on_wait=lambda: program.warn("waiting for another sweep to end"))


def run(work: sweep.Sweep, due: list[sweep.Candidate], withhold: bool = False) -> list[Report]:
    """Sweeps with a progress bar."""
    reports: list[Report] = []
    with _progress(due) as (advance, say):

        def on_report(session: sweep.Candidate, report: Report) -> None:
            report.pop("job", None)
            reports.append(report)
            advance(session)

        work.run(due, on_report, say, withhold)
    return reports


def has_failed(work: sweep.Sweep, reports: list[Report]) -> bool:
    return work.has_failed or any(report["refused"] for report in reports)


def _named(prefixes: tuple[str, ...], work: sweep.Sweep) -> list[str]:
    if not prefixes:
        return []
    from ..archive.sessions import resolve

    known = [*work.sources, *work.archived(), *filter(None, (refusal["session_id"] for refusal in log.refusals()))]
    return list({resolve(prefix, known): None for prefix in prefixes})


@contextmanager
def _progress(due: list[sweep.Candidate]) -> Iterator[tuple[Callable[[sweep.Candidate], None], Callable[[str], None]]]:
    if not (due and sys.stderr.isatty()):
        yield lambda _: None, lambda message: click.echo(program.printable(message), err=True)
        return
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = (f"Sweeping {plural(len(due), 'session')}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=output.console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=sum(session.size for session in due))
        yield lambda session: bar.advance(task, session.size), lambda text: bar.console.print(program.printable(text))


def _print_plan(due: list[sweep.Candidate], work: sweep.Sweep, as_json: bool, jq: str | None) -> None:
    from ..capture.backlog import lacking

    plan = [
        {"session_id": s.session, "bytes": s.size, "modified_at": clock.stamp(s.modified) if s.size else None}
        for s in due
        if lacking(s)
    ]
    if as_json:
        return output.print_json(plan, jq)
    if plan:
        ids = fitting.table_ids([*work.sources, *(s.session for s in due)])
        rows = (
            (
                ids[str(s["session_id"])],
                output.local_time(str(s["modified_at"] or "")),
                output.size(float(s["bytes"] or 0)),
            )
            for s in plan
        )
        print_table((Column("SESSION"), Column("MODIFIED"), Column("SIZE", is_number=True)), rows)
    print(f"Would read {len(plan):,} of {plural(work.looked_at, 'session')}. Nothing was written.")


def counted(reports: list[Report], work: sweep.Sweep) -> str:
    refused = sum(bool(report["refused"]) for report in reports)
    updated = sum(bool(report["files"]) and not report["refused"] for report in reports)
    skipped = sum("skipped" in report for report in reports)
    counts = {"updated": updated, "unchanged": work.looked_at - updated - refused - skipped}
    counts |= {name: count for name, count in (("excluded", skipped), ("refused", refused)) if count}
    return f"{plural(work.looked_at, 'session')}: {', '.join(f'{count:,} {name}' for name, count in counts.items())}."


def _print_summary(reports: list[Report], work: sweep.Sweep, is_chosen: bool) -> None:
    print(counted(reports, work))
    if stored := sum(report["bytes"] for report in reports):
        masked = plural(sum(report["redactions"] for report in reports), "redaction")
        print(f"Stored {output.size(stored)} in {program.printable(dirs.contract(work.root))}, with {masked}.")
    if any(report["refused"] for report in reports):
        print("For what was refused and how to mend it, run: afterlog status")
    if not is_chosen and (others := _count_others(work)):
        print(f"Not in the archive: {plural(others, 'session')}. To take them in, run: afterlog sweep --all")
    found = {agent for agent, _ in work.sources.values()}
    homes = sorted({agent.home() for agent in found})
    where = f", in {' and '.join(map(dirs.contract, homes))}," if homes else ""
    print(program.printable(f"The agent's own files{where} are left as they are. To mask them too: afterlog purge"))


def _count_others(work: sweep.Sweep) -> int:
    """Counts the sessions that --all would take in. It would not store an empty file, or an excluded session."""
    from ..capture.backlog import lacking

    unseen = work.sources.keys() - work.archived()
    return sum(c.session in unseen and bool(lacking(c)) for c in work.candidates(everything=True)) if unseen else 0
