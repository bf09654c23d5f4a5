"""afterlog forget"""

from __future__ import annotations

import os
import sys

import click

from .. import agents, config, notes
from ..archive import sessions, tombstones
from ..archive.folder import Folder
from ..base import dirs
from ..base.errors import Refused
from ..base.program import printable
from ..history.catalog import Catalog
from ..maintenance.forget import forget, left_behind
from . import output
from .selection import complete, spelt_out


@click.command("forget")
@click.argument("prefixes", metavar="ID...", nargs=-1, required=True, shell_complete=complete)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@output.json_options
def command(prefixes: tuple[str, ...], yes: bool, as_json: bool, jq: str | None) -> int:
    """Remove sessions from the archive for good, so that no sweep or hook brings them back.

    \b
    Example:
      afterlog forget 6b49
    """
    root, prefixes = config.root(), tuple(map(spelt_out, prefixes))
    sources = {name: [source.id for source in found] for name, (_, found) in agents.all_sessions().items()}
    places = (catalog := Catalog(root)).folders
    others = [*(sources.keys() - places.keys()), *tombstones.sessions(root)]
    names = list(dict.fromkeys(sessions.resolve(prefix, catalog.candidates(prefix) + others) for prefix in prefixes))
    descriptions = [_described(Folder(root, name), places.get(name, []), name in sources) for name in names]
    if not yes:
        for description in descriptions:
            click.echo(printable(description), err=True)
        output.confirm(f"Remove {output.plural(len(names), 'session')} from the archive for good?")
    for name in names:
        forget(root, name)
    for part in left_behind(root):
        forget(root, part)
    reports = [{"session_id": name, "sources": sources.get(name, [])} for name in names]
    if as_json or jq is not None:
        output.print_json(reports, jq)
        return 0
    for name in names:
        kept = "".join(f" The agent still has {dirs.contract(path)}." for path in sources.get(name, []))
        sys.stdout.write(printable(f"Forgot {name}.{kept}") + "\n")
    if exposed := [name for name in names if name in sources and notes.FORGOTTEN_CREDENTIALS.get(name)]:
        print("Credentials stay in `afterlog secrets` until you mark them. To mask them in all the agent's files:")
        print(f"  afterlog purge {' '.join(exposed)}")
    return 0


def _described(folder: Folder, holders: list[str], has_source: bool) -> str:
    """Describes a session, and refuses one that is not this user's to forget."""
    try:
        if holders and folder.root not in holders and not has_source:
            raise Refused(
                f"it was pulled from {os.path.relpath(holders[0], folder.root)}; only its owner can forget it"
            )
        folder.require_own()
        is_ours = tombstones.has(folder) or sessions.is_abandoned(folder.path)
        if folder.exists() and not (is_ours or sessions.is_session(folder)):
            raise Refused("its folder does not hold a session")
        summary = sessions.summary(folder)
    except Refused as error:
        raise Refused(f"{folder.name}: {error}") from None
    facts = (output.local_time(summary["updated_at"]), summary["cwd"], summary["title"])
    return "  ".join([folder.name, *filter(None, facts)])
