"""afterlog pull"""

from __future__ import annotations

import click

from . import transfer


@click.command("pull")
@transfer.options
def command(remote: str | None, dry_run: bool, as_json: bool, jq: str | None) -> int:
    """Fetch and verify the sessions that every host has pushed to a folder or an rclone remote.

    Without REMOTE, it uses the one that is remembered.

    \b
    Examples:
      afterlog pull /mnt/team/afterlog
      afterlog pull s3:bucket/afterlog && afterlog list --host laptop
    """
    return transfer.run(transfer.PULL, remote, dry_run, as_json, jq)
