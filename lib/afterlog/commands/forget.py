"""afterlog forget"""

from __future__ import annotations

import os

import click

from .. import agents, config, notes
from ..archive import sessions, tombstones
from ..archive.folder import Folder
from ..base import dirs
from ..base.errors import Refused
from ..base.program import printable
from ..history.catalog import Catalog
from ..maintenance.forget import forget_all, left_behind
from . import output
from .selection import Selection, complete, options, spelt_out

_MOST_NAMED = 20


@click.command("forget")
@click.argument("prefixes", metavar="[ID]...", nargs=-1, shell_complete=complete)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="List the sessions, and remove none.")
@options
@output.json_options
def command(
    prefixes: tuple[str, ...], yes: bool, dry_run: bool, selection: Selection, as_json: bool, jq: str | None
) -> int:
    """Remove sessions from the archive for good, so that no sweep or hook brings them back.

    \b
    Examples:
      afterlog forget 6b49
      afterlog forget --until 1y --dry-run
    """
    if bool(prefixes) == selection.narrows:
        raise click.UsageError("give either ids, or options that choose sessions, such as --until 1y")
    root = config.root()
    sources = {name: [source.id for source in found] for name, (_, found) in agents.all_sessions().items()}
    places = (catalog := Catalog(root)).folders
    others = [*(sources.keys() - places.keys()), *tombstones.sessions(root)]
    named = (sessions.resolve(prefix, catalog.candidates(prefix) + others) for prefix in map(spelt_out, prefixes))
    if not (names := list(dict.fromkeys(named)) or _chosen(selection, catalog, root)):
        selection.say_none("session of yours")
        return int(selection.has_failed)
    descriptions = [_described(Folder(root, name), places.get(name, []), name in sources) for name in names]
    amount = f"{output.plural(len(names), 'session')} ({output.size(sum(dirs.size_of(f'{root}/{n}') for n in names))})"
    if not (yes or dry_run):
        more = [f"and {len(names) - _MOST_NAMED:,} more; --dry-run lists all"] if names[_MOST_NAMED:] else []
        for description in descriptions[:_MOST_NAMED] + more:
            click.echo(printable(description), err=True)
        output.confirm(f"Remove {amount} from the archive for good?")
    if not dry_run:
        forget_all(root, names)
        forget_all(root, left_behind(root))
    if as_json:
        output.print_json(({"session_id": name, "sources": sources.get(name, [])} for name in names), jq)
    elif dry_run:
        output.page([*map(printable, descriptions), f"Would remove {amount}. Nothing was changed."])
    else:
        _print_outcome(names, sources, amount)
    return int(selection.has_failed)


def _chosen(selection: Selection, catalog: Catalog, root: str) -> list[str]:
    """Picks the user's own sessions that lie wholly within the period: one that went on afterwards is not old."""
    return [
        session.name
        for session in selection.load(catalog)
        if selection.admits(session)
        and all(selection.covers(at) for at in (session.summary["started_at"], session.summary["updated_at"]))
        and any(folder.root == root and sessions.is_own(folder.path) for folder, _ in session.copies)
    ]


def _print_outcome(names: list[str], sources: dict[str, list[str]], amount: str) -> None:
    for name in names if len(names) <= _MOST_NAMED else ():
        kept = "".join(f" The agent still has {dirs.contract(path)}." for path in sources.get(name, []))
        print(printable(f"Forgot {name}.{kept}"))
    if len(names) > _MOST_NAMED:
        print(f"Forgot {amount}. The agents still have {len(sources.keys() & names):,} of them.")
    if exposed := [name for name in names if name in sources and notes.FORGOTTEN_CREDENTIALS.get(name)]:
        print("Credentials stay in `afterlog secrets` until you mark them. To mask them in all the agent's files:")
        print(f"  afterlog purge {' '.join(exposed)}")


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
