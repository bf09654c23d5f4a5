"""Says cheaply which lines and strings need a close look. It may pick too many, never too few."""

from __future__ import annotations

from .home import Home
from .policy import Pattern, Policy
from .triggers import Triggers

_SHORTEST_FINDING = 8  # as in pwd=1234


class Sieve:
    def __init__(self, triggers: Triggers, policy: Policy, home: Home) -> None:
        self._triggers, self._policy, self._home = triggers, policy, home
        self.needles = triggers.literals(sorted({value.needle for value in policy.values} | set(home.escaped)))

    def is_suspect(self, raw: bytes) -> bool:
        """Could a trigger, a known value, a user's pattern or the home be in this string, under whatever escapes?"""
        return bool(
            self._policy.patterns
            or (len(raw) >= _SHORTEST_FINDING and self._triggers.which(raw))
            or (self.needles.needles and self.needles.lines(raw))
            or (len(raw) >= self._home.shortest and self._home.may_be_in(raw))
        )

    def patterns_for(self, text: bytes) -> list[Pattern]:
        """The user's patterns that may match in this decoded text."""
        return self._policy.patterns
