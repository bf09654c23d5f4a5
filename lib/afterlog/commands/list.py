"""afterlog list"""

from __future__ import annotations

import os

import click

from .. import config, program, repository
from ..archive import sessions
from ..errors import Refused, reason_of
from . import output


@click.command("list")
@click.option("--here", is_flag=True, help="Only sessions of this repository, in any clone of it.")
@click.option("--team", metavar="ID", help="Only this team's sessions.")
@click.option("--episode", metavar="ID", help="Only this episode's sessions.")
@output.json_options
def command(here: bool, team: str | None, episode: str | None, as_json: bool, jq: str | None) -> int:
    """List the archived sessions, newest first.

    \b
    Examples:
      afterlog list --here
      afterlog list --jq 'select(.redactions > 0) | .session_id'
    """
    wanted = _this_repository() if here else None
    found, failed = [], False
    for folder in sessions.folders(config.root()):
        try:
            summary = sessions.summary(folder)
        except (Refused, OSError) as error:
            program.warn(f"{folder.name}: {reason_of(error)}")
            failed = True
            continue
        if (
            summary
            and (not here or summary["root_commit"] == wanted)
            and team in (None, summary["team"])
            and episode in (None, summary["episode"])
        ):
            found.append(summary)
    found.sort(key=lambda summary: (str(summary["updated_at"]), str(summary["captured_at"] or "")), reverse=True)

    if as_json or jq is not None:
        output.print_json(found, jq)
    elif found:
        rows = (
            (s["session_id"], output.local_time(s["updated_at"]), output.size(s["bytes"]), s["redactions"], _place(s))
            for s in found
        )
        output.print_table(("SESSION", "UPDATED", "SIZE", "MASKED", "PROJECT: TITLE"), rows, right=("SIZE", "MASKED"))
    elif here:
        program.warn("no session of this repository is in the archive")
    elif not failed:
        program.warn(f"no sessions in {config.contract(config.root())} yet; to begin, run: afterlog sweep --all")
    return int(failed)


def _place(summary: dict[str, str]) -> str:
    return ": ".join(filter(None, (os.path.basename((summary["cwd"] or "").rstrip("/")), summary["title"])))


def _this_repository() -> str:
    top = repository.work_tree(os.getcwd())
    commit = repository.root_commit(top)[0] if top else None
    if not commit:
        raise Refused("--here: " + ("this repository has no commit yet" if top else "not in a git repository"))
    return commit
