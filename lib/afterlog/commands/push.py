"""afterlog push"""

from __future__ import annotations

import click

from .. import log
from ..fleet.push import push
from . import transfer


@click.command("push")
@transfer.options
def command(remote: str, dry_run: bool, as_json: bool, jq: str | None) -> int:
    """Scan your sessions afresh, and send what has changed to a folder or an rclone remote.

    \b
    Examples:
      afterlog push /mnt/team/afterlog
      afterlog push s3:bucket/afterlog --dry-run
    """
    moved = "Would send {} to" if dry_run else "Sent {} to"
    code = transfer.run(remote, lambda rclone, space: push(rclone, space, dry_run), moved, dry_run, as_json, jq)
    if not (code or dry_run):
        log.note_run("push")
    return code
