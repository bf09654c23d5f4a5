"""Groups binding lines into runs. A ledger grows for years, so only a short mark of each line is kept in memory."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ..archive import bindings
from ..base import clock, ids
from ..base.files import Readable
from ..base.lines import each_line

if TYPE_CHECKING:
    from ..schema import Binding


class _Mark(NamedTuple):
    """Where a line is, and what decides its run. Packed, marks sort by session and then by time."""

    session: int  # this, process and content are hashes
    at: float
    ledger: int
    offset: int
    size: int
    content: int
    process: int  # 0 if it names none
    is_start: bool
    is_end: bool


_PACKED = struct.Struct(">qdHQIqq??")
_WHEN = slice(8, 26)  # its time and its place, which settles a tie
_POSITION_BYTES = 4


class RunLines(NamedTuple):
    """The positions in a timeline of one run's lines."""

    positions: range
    is_newest: bool  # of its session's runs
    went_on: bool  # it was heard from after the moment asked about


class Timeline:
    """The lines of some ledgers, each once: hosts that share a root push the same ones."""

    def __init__(self, ledgers: Sequence[Readable], is_wanted: Callable[[Binding], bool] = bool) -> None:
        self._ledgers, self.damaged = ledgers, 0
        marks = [_PACKED.pack(*mark) for number in range(len(ledgers)) for mark in self._marks_of(number, is_wanted)]
        marks.sort()  # workers append in any order
        self._marks = list(_without_repeats(marks))
        self.line = lru_cache(64)(self._read)

    def _marks_of(self, ledger: int, is_wanted: Callable[[Binding], bool]) -> Iterator[_Mark]:
        offset = 0
        for raw in each_line(self._ledgers[ledger].chunks(0, self._ledgers[ledger].size)):
            if not (line := bindings.parse(raw)):
                self.damaged += bool(raw.strip())
            elif (at := clock.seconds(line.get("at"))) and ids.is_valid(line.get("session_id")) and is_wanted(line):
                session = hash(repr((line.get("host"), line.get("user"), line["session_id"])))
                process = hash(repr((line.get("boot_id"), line.get("pid"), line.get("pid_started"))))
                is_start = line.get("event") == "session.start" and line.get("source") != "compact"
                facts = 0 if line.get("pid") is None else process, is_start, line.get("event") == "session.end"
                yield _Mark(session, at, ledger, offset, len(raw), hash(raw), *facts)
            offset += len(raw)

    def _mark(self, position: int) -> _Mark:
        return _Mark._make(_PACKED.unpack(self._marks[position]))

    def _read(self, position: int) -> Binding:
        mark = self._mark(position)
        return bindings.parse(self._ledgers[mark.ledger].read(mark.offset, mark.size))

    def starts(self, until: float) -> Iterator[int]:
        """Gives the position of each run that had begun by then, in the order that they began."""
        found, position = [], 0
        while position < len(self._marks):
            if self._mark(position).at > until:
                position += 1
                continue
            found.append(self._marks[position][_WHEN] + position.to_bytes(_POSITION_BYTES))
            position = self.span(position, until).positions.stop
        found.sort(reverse=True)
        while found:
            yield int.from_bytes(found.pop()[-_POSITION_BYTES:])

    def span(self, start: int, until: float) -> RunLines:
        first = last = self._mark(start)
        for position in (later := range(start + 1, len(self._marks))):
            mark = self._mark(position)
            if mark.session != first.session:
                return RunLines(range(start, position), is_newest=True, went_on=False)
            if mark.at > until:
                went_on = not last.is_end and self._is_heard_from(first, range(position, later.stop))
                return RunLines(range(start, position), is_newest=True, went_on=went_on)
            if last.is_end or not _is_same_process(first, mark):
                return RunLines(range(start, position), is_newest=False, went_on=False)
            last = mark
        return RunLines(range(start, later.stop), is_newest=True, went_on=False)

    def _is_heard_from(self, first: _Mark, positions: range) -> bool:
        for mark in map(self._mark, positions):
            if mark.session != first.session or _is_same_process(first, mark):
                return mark.session == first.session
        return False


def _is_same_process(first: _Mark, later: _Mark) -> bool:
    return first.process == later.process if first.process and later.process else not later.is_start


def _without_repeats(marks: list[bytes]) -> Iterator[bytes]:
    moment, seen = None, set[int]()
    for packed in marks:
        mark = _Mark._make(_PACKED.unpack(packed))
        if (mark.session, mark.at) != moment:
            moment, seen = (mark.session, mark.at), set()
        if mark.content not in seen:
            seen.add(mark.content)
            yield packed
