"""Checks each item of a stream against its seal, and hands it to its job's batch."""

from __future__ import annotations

from .. import jobs, log, stream
from ..archive import layout
from ..base import ids, jsonio, lines, program
from ..base.errors import reason_of
from .batch import Batch
from .item import COPY_KINDS, Item, Stale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..schema import Begin, Damaged, End


class Receiver:
    def __init__(self, rules: str, reports: bool) -> None:
        self._rules, self._reports = rules, reports
        self._batch: Batch | None = None
        self._item: Item | None = None
        self._seal: stream.Seal
        self._hook_worked = self._sweep_worked = self.failed = False

    def take(self, part: Begin | End | Damaged | bytes) -> None:
        if isinstance(part, bytes):
            if self._item:
                self._add(self._item, part)
        elif "begin" in part:
            self._drop("the item has no end line")
            self._begin(part)
        elif "end" in part and self._item:
            if part.get("void"):
                self._item = None  # its reason follows
            elif part.get("seal") != self._seal.finish(part):
                self._drop("the item's seal is missing or does not match")
            else:
                self._accept(self._item, part)

    def _begin(self, begin: Begin) -> None:
        session, name = begin.get("session"), begin.get("name")
        named = ids.is_valid(session) or (session == ids.SHARED_FOLDER and (not name or name in layout.SHARED_LEDGERS))
        placed = begin["begin"] not in COPY_KINDS or (layout.is_safe(name) and not layout.is_bookkeeping(str(name)))
        if not (named and placed and ids.is_valid(begin.get("agent"))):
            program.warn("an item does not name a place in the archive, and is dropped")
            self.failed = True
            return
        if self._batch and (self._batch.job, self._batch.session) != (begin.get("job", 0), session):
            self._finish(None)
        self._batch = self._batch or Batch(begin, self._rules)
        self._item, self._seal = Item(begin), stream.Seal(begin)

    def _add(self, item: Item, block: bytes) -> None:
        self._seal.update(block)
        try:
            item.add(block)
        except (OSError, ValueError) as error:
            self._drop(f"cannot write to the archive: {reason_of(error)}")

    def _drop(self, reason: str) -> None:
        """Drops the item in hand. Without a seal nothing in it is trusted, not even its name."""
        if self._item:
            message = f"{ids.shown(self._item.begin['session'])}: not stored: {reason}"
            program.warn(message)
            log.write(message)
            assert self._batch
            self._batch.refuse_unsealed(reason)
            self._item, self.failed = None, True

    def _accept(self, item: Item, end: End) -> None:
        assert self._batch
        self._item = None
        item.close(end)
        if item.kind == "done":
            self._finish(item)
        elif item.kind in (*COPY_KINDS, "event", "binding", "refusal"):
            self._batch.take(item)

    def _finish(self, done: Item | None) -> None:
        batch, self._batch = self._batch, None
        if not batch:
            return
        report = batch.finish(done)
        self.failed |= batch.failed
        if done and not batch.failed and not {"skipped", "absent"} & set(report):
            is_sweep = done.meta.get("event") in (jobs.SWEEP, jobs.BY_HAND)
            self._sweep_worked, self._hook_worked = self._sweep_worked or is_sweep, self._hook_worked or not is_sweep
        if self._reports and done:
            lines.write_all(1, jsonio.dumps(report) + b"\n")
        elif report.get("stale"):
            program.warn(f"{batch.session}: {Stale()}")
            self.failed = True

    def close(self) -> None:
        self._drop("the stream ended within the item")
        self._finish(None)
        if self._hook_worked or self._sweep_worked:
            log.note_success(by_hook=self._hook_worked)
