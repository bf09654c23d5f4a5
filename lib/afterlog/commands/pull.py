"""afterlog pull"""

from __future__ import annotations

import click

from ..fleet.pull import Pull
from . import transfer


@click.command("pull")
@transfer.options
def command(remote: str, dry_run: bool, as_json: bool, jq: str | None) -> int:
    """Fetch and verify the sessions that every host has pushed to a folder or an rclone remote.

    \b
    Examples:
      afterlog pull /mnt/team/afterlog
      afterlog pull s3:bucket/afterlog && afterlog list --host laptop
    """
    moved = "Would take {} from" if dry_run else "Took {} from"
    return transfer.run(remote, lambda rclone, space: Pull(rclone, space, dry_run).run(), moved, dry_run, as_json, jq)
