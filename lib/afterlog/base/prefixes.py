"""Compares the beginnings of two texts."""

from __future__ import annotations

from collections.abc import Sequence


def common_size(one: Sequence[object], other: Sequence[object]) -> int:
    """Counts what both begin with. os.path.commonprefix would do, but is deprecated in Python 3.15."""
    differing = (place for place, (ours, theirs) in enumerate(zip(one, other, strict=False)) if ours != theirs)
    return next(differing, min(len(one), len(other)))
