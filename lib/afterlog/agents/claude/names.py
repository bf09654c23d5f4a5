"""What the name of a file or folder among Claude Code's transcripts says."""

from __future__ import annotations

from ...base import ids

SUBAGENT = "agent-"
_SET_ASIDE = (".orphaned-", ".jsonl.superseded-")


def set_aside_from(name: str) -> str | None:
    """Names the session whose transcript the client has set aside under this name."""
    sessions = (name.partition(mark)[0] for mark in _SET_ASIDE if mark in name)
    return next(filter(ids.is_valid, sessions), None)
