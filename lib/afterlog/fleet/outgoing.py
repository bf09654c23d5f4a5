"""Decides what of this user's may go to a remote, and lays exactly those bytes out in a scratch folder."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from .. import config
from ..archive import inventory, layout, sessions, succession
from ..archive.folder import Folder
from ..archive.inventory import Inventory
from ..archive.schema import Manifest
from ..base import dirs, ids, jsonio
from ..base.errors import Refused
from ..base.files import File
from ..governance import governing
from ..maintenance import leftovers, shared_lines
from ..policy.redactors import Redactors
from ..policy.scan import Fault, fault, secrets
from ..redaction.engine import Redactor
from . import names, pushed
from .listing import RemoteFolder
from .report import REFUSED, TransferReport
from .shared_ledgers import Ledgers


class Outgoing:
    def __init__(self, scratch: str, is_encrypted: bool) -> None:
        self.scratch, self._is_encrypted = scratch, is_encrypted
        self.replaces_cleaned = False  # it takes the place of what a rescrub has masked since
        self.paths: list[str] = []  # to send, but for the manifests
        self.inventories: dict[str, Inventory] = {}  # what the remote is to have of each
        self.size = 0  # of all that is in the scratch folder

    def _add(self, ours: Inventory, sending: list[str], report: TransferReport) -> None:
        _write(f"{self.scratch}/{report.session_id}/{layout.MANIFEST}", [pushed.dumps(ours)])
        self.paths += [f"{report.session_id}/{name}" for name in sending]
        self.inventories[report.session_id] = ours
        report.moved([ours.files[name]["size"] for name in sending])

    def session(
        self, folder: Folder, there: Inventory, is_suspect: bool, redactors: Redactors, report: TransferReport
    ) -> None:
        """Adds what the remote lacks. is_suspect: something else has changed its files, if not their sizes."""
        if there.manifest and not is_suspect:
            ours = inventory.survey(folder)
            if not ours.flaws and _portable(ours, there, self._is_encrypted) == there:
                return
        copy = f"{self.scratch}/{folder.name}"
        try:
            self._stage(folder, copy, there, is_suspect, redactors, report)
        finally:
            if folder.name not in self.inventories:  # it may hold a secret, and must not lie there while others go
                shutil.rmtree(copy, ignore_errors=True)

    def _stage(
        self,
        folder: Folder,
        copy: str,
        there: Inventory,
        is_suspect: bool,
        redactors: Redactors,
        report: TransferReport,
    ) -> None:
        whole = inventory.survey(folder, lambda name, content: _copying(content, f"{copy}/{name}"))
        self.size += sum(entry["size"] for entry in whole.files.values())
        if not whole.manifest:
            raise Refused(f"its manifest is missing or damaged; run: afterlog sweep {folder.name}")
        redactor, ours = governing(folder, redactors), _portable(whole, there, self._is_encrypted)
        assert ours.manifest
        if faults := list(_unsound(folder.name, whole)) or list(_findings(ours.manifest, ours, copy, redactor)):
            report.outcome, report.faults = REFUSED, leftovers.with_masked_names(faults, redactor)
            return
        _require_succession(ours, there, copy, redactor)
        self.replaces_cleaned |= bool(there.files) and ours.cleaned_at > there.cleaned_at
        left = [fault(name, ours.manifest["left_out"][name]) for name in whole.files.keys() - ours.files.keys()]
        report.faults = leftovers.with_masked_names(left, redactor)
        self._add(
            ours, [name for name in ours.files if is_suspect or ours.files[name] != there.files.get(name)], report
        )

    def shared(
        self,
        remote: RemoteFolder,
        listed: Inventory,
        there: Ledgers,
        forgotten: set[str],
        redactors: Redactors,
        report: TransferReport,
    ) -> None:
        """Adds the shared ledgers. A session with a finding keeps the lines that the remote has; others' go on."""
        root = config.root()
        folder = Folder(root, ids.SHARED_FOLDER)
        ours = Ledgers.of(folder)
        for name, lines in ours.lines.items():
            known, held = set(there.lines[name]), set()
            own = [(number, line) for number, line in enumerate(lines, 1) if _is_own_line(root, line)]
            new = [(number, line) for number, line in own if line not in known]
            if new and folder.is_foreign(name):
                report.faults.append(fault(name, "something else has written to it; run: afterlog sweep"))
                own = new = []
            for number, session, rule in shared_lines.findings(root, new, redactors):
                held.add(session)
                report.faults.append(fault(name, f"holds a secret: {rule}; run: afterlog rescrub", number, rule))
            ours.lines[name] = [line for _, line in own if not held or shared_lines.session_of(line) not in held]
        if report.faults and ours.cleaned_at > there.cleaned_at:  # a rescrub's lines win only once, so all go together
            ours = Ledgers()
        joined = there.joined(ours, forgotten)
        after = joined.inventory()
        changed = [
            n for n, e in after.files.items() if joined.lines[n] != there.lines[n] or not remote.has(n, e["size"])
        ]
        if (changed or after.files != listed.files) and (listed.files or any(joined.lines.values())):
            for name in changed:
                _write(f"{self.scratch}/{folder.name}/{name}", joined.lines[name])
            self._add(after, changed, report)
        report.outcome = REFUSED if report.faults else report.outcome


def _create(path: str) -> BinaryIO:
    dirs.make(os.path.dirname(path))
    return open(path, "wb")


def _write(path: str, content: list[bytes]) -> None:
    with _create(path) as file:
        file.writelines(content)


def _copying(content: Iterable[bytes], path: str) -> Iterator[bytes]:
    with _create(path) as file:
        for chunk in content:
            file.write(chunk)
            yield chunk


def _is_own_line(root: str, line: bytes) -> bool:
    record = jsonio.record(line) or {}
    if not ids.is_valid(session := record.get("session_id")):
        return False
    try:
        return sessions.is_own(f"{root}/{session}")
    except FileNotFoundError:  # another hook's line may have no folder
        return record.get("user") == dirs.user() if "user" in record else not os.stat(root).st_mode & 0o022


def _portable(whole: Inventory, there: Inventory, is_encrypted: bool) -> Inventory:
    """Leaves out the files whose names no pull would take. Of two that clash, one that was pushed before stays."""
    unfit = names.unfit(sorted(whole.files, key=lambda name: name not in there.files))
    for name in whole.files.keys() - there.files.keys() - unfit.keys() if is_encrypted else ():
        if names.is_too_long(name, names.ENCRYPTED_LIMITS):
            unfit[name] = "its name is too long for an encrypted remote"
    if not (unfit and whole.manifest):
        return whole
    listed = {name: entry for name, entry in whole.manifest["files"].items() if name not in unfit}
    left_out = whole.manifest["left_out"] | {name: f"not pushed: {reason}" for name, reason in unfit.items()}
    files = {name: entry for name, entry in whole.files.items() if name not in unfit}
    return Inventory(whole.manifest | {"files": listed, "left_out": left_out}, files)


def _unsound(session: str, ours: Inventory) -> Iterator[Fault]:
    for name, flaw in ours.flaws.items():
        text = "something else has written to it, so it may not be redacted" if flaw.is_foreign else flaw.text
        yield fault(name, f"{text}; run: afterlog sweep {session}")


def _findings(record: Manifest, ours: Inventory, copy: str, redactor: Redactor) -> Iterator[Fault]:
    remedy = f"; run: afterlog rescrub {record['session_id']}"
    for name in ours.files:
        yield from leftovers.in_name(name, redactor, remedy)
        with File(f"{copy}/{name}") as file:
            yield from secrets(name, file.chunks(), redactor, remedy)
    yield from leftovers.before_leaving(record, redactor, remedy)


def _require_succession(ours: Inventory, there: Inventory, copy: str, redactor: Redactor) -> None:
    if succession.misses_a_rescrub(ours, there):
        raise Refused("the remote's copy has had a rescrub that this one has not; to take that back, run afterlog pull")
    if there.manifest:
        lost = succession.lacking(ours, there, lambda name: File(f"{copy}/{name}"))
    else:  # only sizes are known
        sizes = {name: entry["size"] for name, entry in there.files.items() if not layout.is_snapshot(name)}
        lost = [name for name, size in sizes.items() if size > (ours.files[name]["size"] if name in ours.files else 0)]
    if lost:
        more = f" and {len(lost) - 1} more" if lost[1:] else ""
        remedy = (
            "to take that back, run afterlog pull" if there.manifest else "it has no manifest there, so move it away"
        )
        raise Refused(f"the remote has more of it, in {redactor.redact_text(lost[0])}{more}; {remedy}")
