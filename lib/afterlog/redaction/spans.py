"""A finding as a range of bytes, and how ranges become markers."""

from __future__ import annotations

from bisect import bisect_right

from ..base import markers

# Where findings overlap, the lowest rank names the marker. Prefixed formats rank below zero.
USER, KNOWN, CONTEXT, ASSIGNMENT, HOME = range(5)

HOME_RULE, KNOWN_RULE = "home-path", "known-value"


class Span:
    __slots__ = ("start", "end", "rule", "rank", "value", "quote", "marker")

    def __init__(self, start: int, end: int, rule: str, rank: int, value: bytes) -> None:
        self.start, self.end, self.rule, self.rank = start, end, rule, rank
        self.value = value  # decoded, for the fingerprint; empty where a span continues an earlier finding
        self.quote = b""  # goes round a marker that replaces a JSON number
        self.marker = 0  # how many markers stand before its own, in a line that has been masked

    def extend_to(self, end: int, text: bytes) -> None:
        self.end, self.value = end, text[self.start : end]

    def replacement(self) -> bytes:
        if self.rule == HOME_RULE:
            return b"~"
        return self.quote + markers.of(self.rule).encode() + self.quote


def shift(spans: list[Span], distance: int) -> list[Span]:
    for span in spans:
        span.start += distance
        span.end += distance
    return spans


def merge(spans: list[Span]) -> list[Span]:
    """Sorts the spans and joins those that overlap, so that they cover the same bytes."""
    spans.sort(key=lambda span: (span.start, span.rank))
    merged: list[Span] = []
    for span in spans:
        if merged and span.start < merged[-1].end:
            last = merged[-1]
            last.end = max(last.end, span.end)
            last.quote = last.quote or span.quote
            if span.rank < last.rank:
                last.rule, last.rank, last.value = span.rule, span.rank, span.value
        else:
            merged.append(span)
    return merged


def is_within(span: Span, edges: list[int]) -> bool:
    """Says whether the span lies within one of some ranges. edges has the start and the end of each, in order."""
    index = bisect_right(edges, span.start)
    return index % 2 == 1 and span.end <= edges[index]


def number_markers(text: bytes, merged: list[Span], earlier: list[Span]) -> None:
    """Numbers the spans that are about to be spliced into text, and again those that have been already."""
    passed: list[int] = []
    count = done = 0
    for span in merged:
        if span.rule != HOME_RULE:
            count, done = count + text.count(markers.START_BYTES, done, span.start), span.end
            span.marker = count + len(passed)
            passed.append(count)
    for span in earlier:
        span.marker += bisect_right(passed, span.marker)


def splice(text: bytes, merged: list[Span]) -> bytes:
    out, done = bytearray(), 0
    for span in merged:
        out += text[done : span.start]
        out += span.replacement()
        done = span.end
    out += text[done:]
    return bytes(out)
