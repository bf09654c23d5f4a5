"""afterlog sync"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

import click

from ..base.errors import Refused, reason_of
from ..base.jsonio import Json
from ..capture.sweep import Sweep
from ..fleet import remembered
from ..fleet.address import Address
from ..fleet.pull import NothingPushed
from . import output, sweep, transfer


@click.command("sync")
@click.argument("remote", required=False)
@sweep.wait_option
@output.json_options
def command(remote: str | None, patience: int, as_json: bool, jq: str | None) -> int:
    """Sweep every session into the archive, push, and pull. The remote is remembered.

    \b
    Examples:
      afterlog sync s3:bucket/afterlog    the first time
      afterlog sync                       from then on
    """
    if remote is not None or not remembered.remote():
        remembered.chosen(remote)  # misuse stops it here; a remote that is only out of reach must not stop the sweep
    work = _Sync(is_quiet=as_json)
    try:
        work.sweep(patience)
        work.exchange(remembered.chosen(remote))
    except (Refused, OSError) as error:
        remembered.note_sync(reason_of(error))
        raise
    finally:
        if work.is_quiet:
            output.print_json(work.rows, jq)
    remembered.note_sync(" and ".join(work.failures()) or None)
    return int(bool(work.refusing))


class _Sync:
    def __init__(self, is_quiet: bool) -> None:
        self.is_quiet = is_quiet
        self.rows: list[Json] = []
        self.refusing: list[str] = []  # the steps that refused a session

    def sweep(self, patience: int) -> None:
        sweep.prepare(patience)
        work = Sweep()
        reports = sweep.run(work, work.candidates(everything=True))
        self.rows += ({"step": "sweep", **report} for report in reports)
        if sweep.has_failed(work, reports):
            self.refusing.append("sweep")
        if not self.is_quiet:
            print(f"sweep: {sweep.counted(reports, work)}", flush=True)

    def exchange(self, address: Address) -> None:
        for way in (transfer.PUSH, transfer.PULL):
            try:
                reports = transfer.move(way, address, dry_run=False)
            except NothingPushed:  # this machine is the first, and has no session yet
                reports = []
            self.rows += ({"step": way.verb, **asdict(entry)} for entry in transfer.notable(reports))
            if transfer.has_refused(reports):
                self.refusing.append(way.verb)
            if not self.is_quiet:
                transfer.sum_up(way, address, reports, dry_run=False, label=f"{way.verb}: ")

    def failures(self) -> Iterator[str]:
        """Leaves out what the sweep refused, which `status` shows in any case."""
        return (f"its {step} refused a session" for step in self.refusing if step != "sweep")
