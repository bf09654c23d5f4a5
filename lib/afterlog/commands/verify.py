"""afterlog verify"""

from __future__ import annotations

import click

from .. import config
from ..archive import sessions
from ..archive.folder import Folder
from ..base import ids
from ..base.jsonio import Json
from ..base.program import printable
from ..governance import share_values
from ..maintenance import verify
from ..policy.redactors import Redactors
from ..policy.scan import Fault, place_of
from . import output
from .output import plural
from .selection import complete, spelt_out


@click.command("verify")
@click.argument("prefixes", metavar="[ID]...", nargs=-1, shell_complete=complete)
@output.json_options
def command(prefixes: tuple[str, ...], as_json: bool, jq: str | None) -> int:
    """Check every copy against its manifest, and scan it afresh for secrets. Exits 1 on any fault.

    \b
    Examples:
      afterlog verify
      afterlog verify 6b49 --json
    """
    root, redactors = config.root(), Redactors(secrets_only=True)
    share_values()
    every = [folder for holder in sessions.roots(root) for folder in sessions.folders(holder)]
    named = {sessions.resolve(spelt_out(prefix), (folder.name for folder in every)) for prefix in prefixes}
    folders = [folder for folder in every if (folder.name in named if named else sessions.is_session(folder))]
    shared = [] if prefixes else [Folder(holder, ids.SHARED_FOLDER) for holder in sessions.roots(root)]
    faults = [(folder, fault) for folder in folders + shared for fault in verify.faults(folder, redactors)]
    if as_json:
        output.print_json((_row(folder, fault) for folder, fault in faults), jq)
        return int(bool(faults))
    for folder, fault in faults:
        print(printable(f"{place_of(fault, folder.owner, folder.name)}: {fault['fault']}"))
    print(f"{plural(len(folders), 'session')} checked: {plural(len(faults), 'fault') if faults else 'all sound'}.")
    return int(bool(faults))


def _row(folder: Folder, fault: Fault) -> Json:
    return {"session_id": folder.name, **fault, **({"pulled_from": folder.owner} if folder.owner else {})}
