"""store: commits the sealed items of a redacted stream to the archive."""

from __future__ import annotations

from itertools import chain

from .. import log, stream
from ..archive import layout
from ..archive.books import Stale
from ..base import ids, jsonio, lines, program
from ..base.errors import Misuse, Refused, reason_of
from ..base.jsonio import Json
from ..store.batch import Batch
from ..store.item import Item

USAGE = """\
usage: store [--report] < stream

Commits each item that redact has sealed to the archive.

  --report   print a JSON line for each job, saying what became of it
"""
_COPIES = ("lines", "file", "image")


def main(arguments: list[str]) -> int:
    options, operands = program.parse_options(arguments, USAGE)
    if operands:
        raise Misuse("takes its stream on stdin, and no operands")
    blocks = lines.blocks(lines.chunks(0), 16 * lines.MAX_LINE)
    first = next(blocks, b"")
    if not first and "report" in options:
        return 1  # the stage that failed has said why
    header = stream.header_of(first)
    if not header or header.get("redacted") is not True:
        raise Refused("the input is not a redacted stream; use: guarded-read | redact | store")
    program.logs_failure = True
    receiver = _Receiver(header, "report" in options)
    try:
        for part in stream.parse(chain([first], blocks)):
            receiver.take(part)
    finally:
        receiver.close()
    return int(receiver.failed)


class _Receiver:
    def __init__(self, header: Json, reports: bool) -> None:
        self._rules, self._reports = str(header.get("rules")), reports
        self._batch: Batch | None = None
        self._item: Item | None = None
        self._seal: stream.Seal
        self._hook_worked = self._sweep_worked = self.failed = False

    def take(self, part: Json | bytes) -> None:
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

    def _begin(self, begin: Json) -> None:
        session, name = begin.get("session"), begin.get("name")
        named = ids.is_valid(session) or (session == ids.SHARED_FOLDER and (not name or name in layout.SHARED_LEDGERS))
        placed = begin["begin"] not in _COPIES or (layout.is_safe(name) and not layout.is_bookkeeping(str(name)))
        if not (named and placed and ids.is_valid(begin.get("agent"))):
            program.warn("an item does not name a place in the archive, and is dropped")
            self.failed = True
            return
        if self._batch and (self._batch.job, self._batch.session) != (begin.get("job"), session):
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
        """Nothing in an item without a seal is trusted, not even its name."""
        if self._item:
            message = f"{ids.shown(self._item.begin['session'])}: not stored: {reason}"
            program.warn(message)
            log.write(message)
            assert self._batch
            self._batch.refuse_unsealed(reason)
            self._item, self.failed = None, True

    def _accept(self, item: Item, end: Json) -> None:
        assert self._batch
        self._item = None
        item.close(end)
        if item.kind == "done":
            self._finish(item)
        elif item.kind in (*_COPIES, "event", "binding", "refusal"):
            self._batch.take(item)

    def _finish(self, done: Item | None) -> None:
        batch, self._batch = self._batch, None
        if not batch:
            return
        report = batch.finish(done)
        self.failed |= batch.failed
        if done and not batch.failed and not {"skipped", "absent"} & set(report):
            is_sweep = done.meta.get("event") in ("sweep", "capture")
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
