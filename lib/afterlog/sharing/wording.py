"""What both formats say in their own words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..agents import records
from .story import Aside, Fold, Listing, Part, Speech, Story

SPEAKERS = {records.USER: "User", records.ASSISTANT: "Assistant", records.THINKING: "Thinking"}


def runs(parts: Sequence[Part]) -> Iterator[Speech | Aside | list[Fold]]:
    """Gathers the tool calls and notices that follow each other."""
    for is_fold, run in groupby(parts, lambda part: isinstance(part, Fold)):
        members = list(run)
        if is_fold:
            yield [part for part in members if isinstance(part, Fold)]
        else:
            yield from (part for part in members if not isinstance(part, Fold))


def of_run(folds: list[Fold]) -> str:
    counts = Counter(fold.label for fold in folds)
    failed = sum(fold.has_failed for fold in folds)
    labels = ", ".join(label if count == 1 else f"{label} ×{count}" for label, count in counts.most_common())
    return f"{labels} ({failed} failed)" if failed else labels


def of_cut(listing: Listing) -> str:
    return f"… and {listing.rows_left_out:,} more {'line' if listing.rows_left_out == 1 else 'lines'}"


def of_masking(story: Story) -> str:
    masked = ", ".join(f"{rule} ×{count:,}" for rule, count in story.masked.most_common())
    said = f"Masked: {masked}." if masked else "Nothing that is shown was masked."
    if count := story.images_left_out:
        said += f" {count:,} {'image is' if count == 1 else 'images are'} left out."
    return said


def time_of(stamp: str | None) -> str:
    """Gives it in UTC, since the reader is elsewhere."""
    return f"{stamp[:10]} {stamp[11:16]} UTC" if stamp else ""
