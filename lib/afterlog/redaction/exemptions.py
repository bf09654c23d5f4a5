"""Leaves out the findings that the user has chosen to keep: by their rule, or by their value."""

from __future__ import annotations

from .policy import Policy
from .spans import KNOWN, USER, Span, is_within, merge


class Exemptions:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._was_exempt: dict[str, bool] = {}  # the last finding of each rule

    def start_afresh(self) -> None:
        """Forgets the verdicts so far, for a line that goes on from no other."""
        self._was_exempt.clear()

    def to_mask(self, spans: list[Span]) -> list[Span]:
        policy = self._policy
        if not (spans and (policy.allowed or policy.disabled or policy.exemptions)):
            return spans
        exempt = {span for span in sorted(spans, key=lambda span: span.start) if self._is_exempt(span)}
        masked = [span for span in spans if span.rule not in policy.disabled and span not in exempt]
        # A more general rule must not take a piece of a token that the user has chosen to keep.
        spared = merge([Span(s.start, s.end, s.rule, s.rank, b"") for s in set(spans) - set(masked) if s.rank < 0])
        edges = [edge for span in spared for edge in (span.start, span.end)]
        tokens = {(span.start, span.end) for span in spared}
        return [s for s in masked if s.rank in (USER, KNOWN) or (s.start, s.end) in tokens or not is_within(s, edges)]

    def _is_exempt(self, span: Span) -> bool:
        """Says whether the user has chosen to keep the span's value.

        A span with no value goes on from the last of its rule, as the rows of a private key do, and fares alike.
        """
        if span.value or span.rule not in self._was_exempt:
            tests = self._policy.exemptions
            self._was_exempt[span.rule] = span.value in self._policy.allowed or any(test(span.value) for test in tests)
        return self._was_exempt[span.rule]
