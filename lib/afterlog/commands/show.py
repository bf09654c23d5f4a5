"""afterlog show"""

from __future__ import annotations

import os

import click

from .. import config
from ..archive import layout, sessions
from ..errors import Refused
from ..lines import each_line, write_all
from ..program import printable


@click.command("show")
@click.argument("session", metavar="ID")
@click.option("--raw", is_flag=True, required=True, help="Print the transcript's lines as they are stored.")
def command(session: str, raw: bool) -> int:
    """Print a session's redacted transcript. Any unique prefix of its id will do.

    \b
    Example:
      afterlog show 6b49 --raw | jq -r .type
    """
    folder = sessions.find(config.root(), session)
    try:
        folder.manifest()
    except Refused as error:
        raise Refused(f"{folder.name}: {error}") from None
    if folder.size(layout.TRANSCRIPT) is None:
        raise Refused(f"{folder.name}: has no copy of its transcript yet; see afterlog status")
    content = folder.content(layout.TRANSCRIPT)
    if os.isatty(1):  # a line that is not JSON may hold escape sequences
        content = (
            printable(line.rstrip(b"\r\n").decode(errors="replace")).encode() + b"\n" for line in each_line(content)
        )
    for chunk in content:
        write_all(1, chunk)
    return 0
