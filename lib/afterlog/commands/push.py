"""afterlog push"""

from __future__ import annotations

import click

from . import transfer


@click.command("push")
@transfer.options
def command(remote: str | None, dry_run: bool, as_json: bool, jq: str | None) -> int:
    """Scan your sessions afresh, and send what has changed to a folder or an rclone remote.

    Without REMOTE, it uses the one that is remembered.

    \b
    Examples:
      afterlog push /mnt/team/afterlog
      afterlog push s3:bucket/afterlog --dry-run
    """
    return transfer.run(transfer.PUSH, remote, dry_run, as_json, jq)
