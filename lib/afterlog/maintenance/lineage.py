"""Whether an archived copy goes on from a transcript that the agent has.

Their bytes cannot tell: one is redacted, restore leaves some records out, and merely opening a session adds others.
So they are compared by the ids and times of what was said and done in them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count

from ..agents.records import NOTICE, THINKING, Records
from ..base import jsonio
from ..base.jsonio import Json

Step = tuple[str, str, str | None]  # a message's kind, key and time


class Lineage:
    """The steps that one transcript has taken."""

    def __init__(self, records: Records, lines: Iterable[bytes]) -> None:
        self._records = records
        self.steps: set[Step] = set()
        self.last: Step | None = None
        self._trailing = Counter[bytes]()  # the records after the last step
        for _, record, new in self._walk(lines, self.steps):
            if new:
                self.last = new[-1]
                self._trailing.clear()
            else:
                self._trailing[self._name(record)] += 1

    def holds(self, other: Lineage) -> bool:
        """Goes by the other's last step alone, since an agent may drop the earlier ones when it compacts."""
        return other.last is None or other.last in self.steps

    def is_continued_by(self, other: Lineage) -> bool:
        return self.last is not None and other.holds(self) and not self.holds(other)

    def ends_as(self, lines: Iterable[bytes]) -> bool:
        """Says whether a transcript that continues this one also has each record after its last step."""
        unmatched = self._trailing.copy()
        next(self._beyond(lines, unmatched, only_from_a_step=True), None)
        return not unmatched.total()

    def rest_of(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        """Gives the lines that a transcript which continues this one adds to it."""
        return self._beyond(lines, self._trailing.copy(), only_from_a_step=False)

    def _beyond(self, lines: Iterable[bytes], unmatched: Counter[bytes], only_from_a_step: bool) -> Iterator[bytes]:
        walk = self._walk(lines, set())
        for _, _, new in walk:
            if self.last in new:
                break
        for line, record, new in walk:
            if new:
                yield line
                break
            if unmatched[name := self._name(record)]:
                unmatched[name] -= 1
            elif not only_from_a_step:
                yield line
        yield from (line for line, _, _ in walk)

    def _walk(self, lines: Iterable[bytes], seen: set[Step]) -> Iterator[tuple[bytes, Json, list[Step]]]:
        """Gives each line with its record, and with the steps that no earlier line has told of."""
        nameless = count()  # the oldest formats have neither ids nor times
        for line in lines:
            record, new = jsonio.padded_record(line) or {}, []
            for message in self._records.messages(record):
                if message.kind not in (NOTICE, THINKING):
                    is_named = message.at or message.key
                    step = message.kind, message.key if is_named else str(next(nameless)), message.at
                    if step not in seen:
                        seen.add(step)
                        new.append(step)
            yield line, record, new

    def _name(self, record: Json) -> bytes:
        return jsonio.dumps([self._records.record_id(record), sorted(record)])
