"""Says cheaply which lines and strings need a close look. Whole blocks go through the fast engine, also once peeled."""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate

from ..base.lines import line_at
from . import layers
from .home import Home
from .policy import Pattern, Policy
from .triggers import ESCAPED, Hits, Triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .memory import Memory
    from .unions import Unions

_SHORTEST_FINDING = 8  # as in pwd=1234
_LONGEST_REMEMBERED = 64


class Sieve:
    def __init__(self, triggers: Triggers, policy: Policy, home: Home) -> None:
        self._triggers, self._policy, self._home = triggers, policy, home
        self._needles = triggers.literals(sorted({value.needle for value in policy.values} | set(home.needles)))
        # A name such as Max is in many a word, where it does not count.
        words = {value.needle for value in policy.values if value.whole_word and value.needle == value.value}
        self._words = words - {value.needle for value in policy.values if not value.whole_word}
        self.memory: Memory | None = None  # that of the text in hand
        self._patterns: Unions | None = None
        if policy.patterns:
            from .unions import Unions

            self._patterns = Unions([pattern.regex for pattern in policy.patterns], home.spellings)
        self._values_hold_home = any(home.find(value.value) for value in policy.values)
        # With the home out of the way most lines are scanned once. But a user's rule or value may spell it out.
        self.home_first = not policy.patterns and not self._values_hold_home
        self._remembered = lru_cache(4096)(self._is_suspect)  # most strings are names that every line repeats

    def lines(self, block: bytes, hits: Hits) -> set[int]:
        """Gives the offset of each line that may hold more to mask than the home in plain sight."""
        picked = hits | self._patterns.lines(block) if self._patterns else set(hits)
        if self.memory:
            picked |= self.memory.lines(block)
        if starts := sorted(self._needles.lines(block) - picked):
            text = _joined(block, starts)
            text = text if self._values_hold_home else self._home.mask(text)  # the user's name may be the home's
            picked |= _traced(self._with_values(text), text, starts)
        # Each layer that comes off any line of a batch has them all searched again, so coloured lines go apart.
        escaped = hits.escaped - picked
        coloured = {start for start in escaped if layers.is_coloured(line_at(block, start))}
        for batch in filter(None, (coloured, escaped - coloured)):
            picked |= self._under_escapes(block, sorted(batch))
        return picked

    def _under_escapes(self, block: bytes, starts: list[int]) -> set[int]:
        """Picks those of these lines that show something once their escapes are off."""
        text, picked = _joined(block, starts), set()
        for view, their_starts, shown in self._views(self._home.mask(text), starts):
            picked |= _traced(shown | self._with_policy(view) | self._with_home(view), view, their_starts)
        if not self.home_first and self._home.may_be_in(text):
            for view, their_starts, _ in self._views(text, starts):
                picked |= _traced(self._with_policy(view), view, their_starts)
        return picked

    def _views(self, text: bytes, starts: list[int]) -> Iterator[tuple[bytes, list[int], Hits]]:
        """Yields the lines as each layer comes off, where they began, and their hits.

        A line with no more layers drops out.
        """
        for _ in range(layers.MAX_DEPTH * len(layers.LAYERS)):
            if not (text and (view := next(layers.unveiled(text), b""))):
                return
            shown = self._triggers.lines(view)
            yield view, starts, shown
            left = sorted(shown.escaped - shown)
            text, starts = _joined(view, left), sorted(_traced(left, view, starts))

    def is_suspect(self, raw: bytes) -> bool:
        """Says whether a trigger, a known value, a user's pattern or the home may be in a string, under any escapes."""
        if len(raw) > _LONGEST_REMEMBERED or (self.memory and layers.may_be_veiled(raw)):
            return self._is_suspect(raw)
        # The verdict may be older than a value that has been learned since.
        return self._remembered(raw) or bool(self.memory and self.memory.lines(raw))

    def _is_suspect(self, raw: bytes) -> bool:
        if len(raw) >= _SHORTEST_FINDING:
            triggered = self._triggers.which(raw)
        else:
            triggered = {ESCAPED} if layers.may_be_veiled(raw) else set()
        if triggered - {ESCAPED} or self._home.may_be_in(raw) or self._with_policy(raw):
            return True
        views = layers.unveiled(raw) if triggered else ()
        return any(self._with_anything(view) or self._home.may_be_in(view) for view in views)

    def patterns_for(self, text: bytes) -> list[Pattern]:
        """Gives all the user's patterns if any of them may match in this decoded text, else none."""
        return self._policy.patterns if self._patterns and self._patterns.match(text) else []

    def _with_anything(self, text: bytes) -> set[int]:
        return self._triggers.lines(text) | self._with_policy(text)

    def _with_policy(self, text: bytes) -> set[int]:
        found = self._with_values(text) if self._needles.needles else set()
        if self.memory:
            found |= self.memory.lines(text)
        return found | self._patterns.lines(text) if self._patterns else found

    def _with_values(self, text: bytes) -> set[int]:
        found = self._needles.lines(text)
        if not found or not self._words:
            return found
        return {start for start in found if self._holds_value(_joined(text, [start]))}

    def _holds_value(self, line: bytes) -> bool:
        for needle in self._needles.needles:
            start = line.find(needle)
            while start >= 0:
                end = start + len(needle)
                if needle not in self._words or (not line[end : end + 1].isalnum() and layers.starts_word(line, start)):
                    return True
                start = line.find(needle, end)
        return False

    def _with_home(self, text: bytes) -> set[int]:
        found, line_end = set(), 0
        for start in sorted(span.start for span in self._home.find(text)):
            if start >= line_end:
                found.add(text.rfind(b"\n", 0, start) + 1)
                line_end = text.find(b"\n", start) + 1 or len(text)
        return found


def _joined(block: bytes, starts: list[int]) -> bytes:
    return b"".join([line_at(block, start) for start in starts])


def _traced(found: Iterable[int], view: bytes, starts: list[int]) -> set[int]:
    """Maps the offsets of lines in a view back to the starts of the lines that the view was made of."""
    offsets = sorted(found)
    gaps = (view.count(b"\n", before, offset) for before, offset in zip([0, *offsets], offsets, strict=False))
    return {starts[number] for number in accumulate(gaps)}
