"""afterlog list"""

from __future__ import annotations

import os

import click

from .. import config
from ..archive.schema import Summary
from ..history.catalog import Catalog
from . import output
from .selection import Selection, options


@click.command("list")
@options
@output.json_options
def command(selection: Selection, as_json: bool, jq: str | None) -> int:
    """List the archived sessions, newest first.

    \b
    Examples:
      afterlog list --here --since 2w
      afterlog list --jq 'select(.redactions > 0) | .session_id'
    """
    chosen = (s.summary for s in selection.load(Catalog(config.root())) if s.is_listed and selection.admits(s))
    found = [s for s in chosen if selection.covers(s["started_at"], s["updated_at"])]
    if as_json or jq is not None:
        output.print_json(found, jq)
    elif found:
        hosts = ["HOST"] if len({summary["host"] for summary in found} - {None}) > 1 else []
        rows = (
            (
                s["session_id"],
                *(s["host"] for _ in hosts),
                output.local_time(s["updated_at"]),
                output.size(s["bytes"] or 0),
                s["redactions"],
                _place(s),
            )
            for s in found
        )
        output.print_table(
            ("SESSION", *hosts, "UPDATED", "SIZE", "MASKED", "PROJECT: TITLE"), rows, right=("SIZE", "MASKED")
        )
    else:
        selection.say_none("session of this repository" if "root_commit" in selection.wanted else "session has a copy")
    return int(selection.has_failed)


def _place(summary: Summary) -> str:
    return ": ".join(filter(None, (os.path.basename((summary["cwd"] or "").rstrip("/")), summary["title"])))
