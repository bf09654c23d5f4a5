"""The sealed items of one job: commits them, and accounts for what became of each."""

from __future__ import annotations

from itertools import zip_longest

from .. import config, jobs, log
from ..archive import layout, manifest, tombstones
from ..archive.books import Books
from ..archive.edit import SessionEdit
from ..archive.folder import Folder
from ..archive.permissions import Permissions
from ..archive.transaction import PATIENCE_SECONDS, Transaction
from ..base import ids, program
from ..base.errors import Refused, reason_of
from . import events, shared_lines
from .item import Item, Stale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..archive.schema import Manifest
    from ..schema import Begin, Meta, RefusalNote, Report

_MAX_PENDING_BYTES = 16 << 20
_MAX_PENDING_ITEMS = 100


class Batch:
    def __init__(self, begin: Begin, rules: str) -> None:
        self.job, self.session, self._agent, self._rules = begin.get("job", 0), begin["session"], begin["agent"], rules
        self._pending: list[Item] = []
        self._pending_bytes = 0
        self._untraced: list[str] = []
        self._left_out: dict[str, str] = {}
        self._refusals: list[RefusalNote] = []
        self._occasion = "pass"
        self.report: Report = {"job": self.job, "session_id": self.session, "files": 0, "bytes": 0, "redactions": 0}
        self.failed = False

    def take(self, item: Item) -> None:
        self._occasion = item.meta.get("event") or self._occasion
        if item.kind == "refusal":
            self._note(item)
            return
        self._pending.append(item)
        self._pending_bytes += item.data.size
        # Each commit writes the whole manifest, so commits get rarer as it grows.
        is_many = len(self._pending) > max(_MAX_PENDING_ITEMS, self.report["files"])
        if is_many or self._pending_bytes > _MAX_PENDING_BYTES:
            self.flush()

    def _note(self, item: Item) -> None:
        level, reason = item.begin.get("level", "refused"), item.meta["reason"]
        if level == "left-out":
            self._left_out[item.name] = reason
        elif level == "refused":
            self.refuse(item.name, reason, item.meta.get("source"), aloud=False)
        else:  # nothing is wrong that the user could mend
            log.write(f"{self.session}: {reason}")
            self.report.setdefault(level, reason)

    def refuse(self, name: str, reason: str, source: str | None = None, aloud: bool = True) -> None:
        """Records a refusal. aloud: no earlier stage has said so on stderr."""
        message = f"{name}: {reason}" if name else reason
        if any(refusal["reason"] == reason and not aloud for refusal in self._refusals):
            return
        if aloud:
            program.warn(f"{self.session}: {message}")
        log.write(f"{self.session}: refused: {message}")
        self._refusals.append({"file": name or None, "reason": reason, "source": source})
        self._untraced.append(f"refused: {message}")
        self.failed = True

    def refuse_unsealed(self, reason: str) -> None:
        self._refusals.append({"file": None, "reason": reason, "source": None})
        self.failed = True

    def flush(self, done: Item | None = None) -> None:
        items, self._pending, self._pending_bytes = self._pending, [], 0
        folder = Folder(config.root(), self.session)
        # A side file or a closing event is no reason to start a record that would have no transcript.
        opens = any(item.begin.get("opens") or item.name == layout.TRANSCRIPT for item in items)
        is_pass = done and done.begin.get("is_pass")
        if not (opens or (folder.exists() and (items or is_pass or self._untraced))):
            return
        before = self.report.copy()
        try:
            permissions = Permissions(folder.root)
            patience = PATIENCE_SECONDS if self._occasion == jobs.SWEEP else None
            with Transaction(folder, permissions, patience) as transaction:
                if tombstones.has(folder):  # it was forgotten while these items were on their way
                    self.report["skipped"] = tombstones.REASON
                elif self.session == ids.SHARED_FOLDER:
                    self._adopt_shared(Books(transaction), items)
                else:
                    self._write(SessionEdit(transaction, self._agent), items, done, permissions)
        except (Refused, OSError) as error:
            self.report = before
            reason = reason_of(error)
            if not any(refusal["reason"] == reason for refusal in self._refusals):
                self.refuse("", reason if isinstance(error, Refused) else f"cannot write to the archive: {reason}")

    def _adopt_shared(self, books: Books, items: list[Item]) -> None:
        from .writer import adopt

        for item in items:
            try:
                adopt(books, item)
            except Stale:
                self.report["stale"] = True
        books.commit()

    def _write(self, edit: SessionEdit, items: list[Item], done: Item | None, permissions: Permissions) -> None:
        shared: list[tuple[str, bytes]] = []
        changed: list[str] = []
        for item in [*items, *([done] if done else [])]:
            _note_place(edit.manifest, item.meta)
        for item, following in zip_longest(items, items[1:]):
            if item.kind in ("event", "binding"):
                shared += _write_event(edit, item, items)
            elif self._write_copy(edit, item):
                changed.append(item.name)
            if _is_built_on(item, following):
                edit.commit()
        if changed:
            more = f" and {len(changed) - 3} more" if len(changed) > 3 else ""
            self._untraced.insert(0, f"updated {', '.join(changed[:3])}{more}")
        edit.manifest["left_out"] |= self._left_out
        if self._untraced:
            edit.trace(f"{self._occasion}: {'; '.join(self._untraced)}")
            self._untraced = []
        shared_lines.commit(edit, shared, permissions, self._occasion == jobs.SWEEP)

    def _write_copy(self, edit: SessionEdit, item: Item) -> bool:
        from .writer import CopyWriter  # most events bring no copy

        try:
            changed = CopyWriter(edit, self._agent, self._rules).add(item)
        except Stale:
            self.report["stale"] = True
            return False
        except (Refused, OSError) as error:
            self.refuse(item.name, f"cannot write to the archive: {reason_of(error)}", item.meta.get("source"))
            return False
        if item.derived and item.derived.remarks and config.LEDGERS.get():
            from . import feedback

            feedback.write(edit.books, item.derived, self._agent)
        if changed:
            self.report["files"] += 1
            self.report["bytes"] += item.data.size
            self.report["redactions"] += sum(item.outcome.get("redactions", {}).values())
            if damaged := item.outcome.get("nul_lines"):
                log.write(f"{self.session}: {item.name}: damaged: {damaged} lines hold NUL bytes; kept as they are")
        return changed

    def _has_mended(self, done: Item) -> bool:
        """Says whether earlier refusals are over. A refused source that has been deleted is a loss, not a mend."""
        if not done.begin.get("is_pass") or self.report.get("stale"):
            return False
        return bool(done.begin.get("has_source")) or not log.has_refused_a_source(self.session)

    def finish(self, done: Item | None) -> Report:
        if done:
            self._occasion = done.meta.get("event") or self._occasion
        self.flush(done)
        if self._refusals or (done and self._has_mended(done)):
            log.set_refusals(self.session, self._refusals, shown="" if done else ids.shown(self.session))
        return {**self.report, "refused": [refusal["reason"] for refusal in self._refusals]}


def _is_built_on(item: Item, following: Item | None) -> bool:
    """Says whether what follows may be compared with an item, which must then be committed first."""
    if following and item.mode == following.mode == "adopt" and "/" in item.name and "/" in following.name:
        return False  # side files do not bear on each other, and a commit for each would be quadratic
    return item.mode in ("adopt", "rival") or bool(item.begin.get("rivals"))


def _note_place(record: Manifest, meta: Meta) -> None:
    """Notes where the session ran. The first answer stands."""
    record["cwd"] = record["cwd"] or meta.get("cwd")
    if meta.get("root_commit") and not record["root_commit"]:
        record["root_commit"], record["shallow"] = meta["root_commit"], meta.get("shallow", False)


def _write_event(edit: SessionEdit, item: Item, batch: list[Item]) -> list[tuple[str, bytes]]:
    """Writes an event or a binding, and gives the lines that are due to the shared ledgers."""
    line, event, folder = b"".join(item.data.chunks()), item.meta["event"], edit.books.folder
    manifest.note_event_findings(edit.manifest, item.outcome["findings"], item.meta["at"])
    manifest.note_missing(edit.manifest, item.begin.get("missing", []))
    if item.kind == "binding":
        from ..archive import bindings

        record = bindings.parse(line)
        added = bindings.write(edit.books, record) if "event" in record else b""
        bindings.label(edit.manifest, [record] if added else [])
        return [(layout.SHARED_BINDINGS, added)] if added else []

    def read(name: str) -> bytes:
        arriving = next((other.data.chunks() for other in batch if other.name == name), None)
        return b"".join(arriving or (folder.content(name) if folder.size(name) and not folder.is_foreign(name) else ()))

    if line and event in layout.HOOK_FILES:
        events.write(edit.books, event, line, item.meta["at"], read)
    return [(layout.SESSION_STARTS, line)] if event == "SessionStart" else []
