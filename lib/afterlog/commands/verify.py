"""afterlog verify"""

from __future__ import annotations

from collections.abc import Iterator

import click

from .. import config
from ..archive import layout, sessions
from ..archive.folder import Folder
from ..archive.inventory import INVENTORY
from ..archive.segments import Segments
from ..base import dirs, ids
from ..base.errors import Refused, reason_of
from ..base.jsonio import Json, members
from ..base.program import printable
from ..policy.redactors import Redactors
from ..policy.scan import fault as _fault
from ..policy.scan import secrets
from . import output
from .output import plural
from .selection import complete

_ATTEMPTS = 3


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
    every = [folder for holder in sessions.roots(root) for folder in sessions.folders(holder)]
    named = {sessions.resolve(prefix, (folder.name for folder in every)) for prefix in prefixes}
    folders = [folder for folder in every if (folder.name in named if named else sessions.is_session(folder))]
    shared = [] if prefixes else [Folder(holder, ids.SHARED_FOLDER) for holder in sessions.roots(root)]
    faults = [
        {"session_id": folder.name, **fault, **({"pulled_from": folder.owner} if folder.owner else {})}
        for folder in folders + shared
        for fault in _settled(folder, redactors)
    ]
    if as_json or jq is not None:
        output.print_json(faults, jq)
        return int(bool(faults))
    for fault in faults:
        parts = (fault.get("pulled_from"), fault["session_id"], fault["file"])
        place = "/".join(filter(None, parts)) + (f":{fault['line']}" if fault["line"] else "")
        print(printable(f"{place}: {fault['fault']}"))
    print(f"{plural(len(folders), 'session')} checked: {plural(len(faults), 'fault') if faults else 'all sound'}.")
    return int(bool(faults))


def _settled(folder: Folder, redactors: Redactors) -> list[Json]:
    """Readers take no lock, so a fault counts only if no capture changed the folder meanwhile."""
    try:
        for _ in range(_ATTEMPTS):
            folder.refresh()
            before = folder.manifest(), folder.books()
            faults = list(_faults(folder, before[0], redactors))
            folder.refresh()
            if not faults or before == (folder.manifest(), folder.books()):
                break
    except (Refused, OSError) as error:
        return [_fault(None, reason_of(error))]
    return faults


def _faults(folder: Folder, manifest: Json, redactors: Redactors) -> Iterator[Json]:
    is_shared = folder.name == ids.SHARED_FOLDER
    # Only a session that is named is sure to be read: a plain sweep goes by a few files' times.
    mend = f"; run: {folder.remedy}"
    if not manifest and not is_shared:
        yield _fault(layout.MANIFEST, "missing or damaged" + mend)
    listed = members(manifest.get(INVENTORY)) | manifest.get("files", {})
    cwd = None if folder.owner else manifest.get("cwd")  # another host's path means nothing here
    try:
        redactor = redactors.get([dirs.expand(cwd)] if cwd else [], live=False)[0]
    except Refused as error:
        yield _fault(None, f"scanned with the built-in rules only: {error}")
        redactor = redactors.fallback()
    present = [name for name in layout.SHARED_LEDGERS if folder.size(name)] if is_shared else folder.names()
    for name in sorted({*listed, *present}):
        if not layout.is_safe(name) or folder.size(name) is None:
            yield _fault(name, "missing")
            continue
        segments = Segments()
        remedy = "; its owner must rescrub and push" if folder.owner else ""
        yield from secrets(name, segments.passing(folder.content(name)), redactor, remedy)
        if name not in listed:
            if layout.is_ledger(name) or is_shared:
                if (manifest or is_shared) and folder.is_foreign(name):
                    yield _fault(name, "something else has written to it" + mend)
            elif manifest and name not in manifest["left_out"]:
                yield _fault(name, "not in the manifest" + mend)
        elif segments.size != listed[name].get("size"):
            yield _fault(name, f"has {segments.size} bytes, and the manifest says {listed[name].get('size')}")
        elif segments.digests() != listed[name].get("sha256"):
            yield _fault(name, "its digest does not match the manifest")
        elif "cut_from" in listed[name]:
            yield _fault(name, f"something else cut it from {listed[name]['cut_from']} bytes, and the rest is lost")
