"""The checks of `afterlog status` that only look for a problem, and word it with its remedy."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from functools import cache

from .. import log, notes
from ..base import dirs
from ..base.errors import Refused
from ..capture import late_context
from ..fleet import remembered
from ..policy import exclusions, gaps
from ..schema import Failures
from .output import local_time, plural

_LEAST_FREE_BYTES, _LEAST_FREE_INODES = 1 << 20, 32


def in_exclusions() -> list[str]:
    try:
        return exclusions.faults()
    except Refused:  # a broken config.env is reported by itself
        return []


def in_folders(root: str) -> Iterator[str]:
    for folder in (root, dirs.state(), *filter(os.path.lexists, notes.folders())):
        nearest = folder
        while not os.path.lexists(nearest):
            nearest = os.path.dirname(nearest)
        if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):
            yield f"{dirs.contract(folder)} cannot be written"
        elif folder in (root, dirs.state()) and _is_full(nearest):
            yield f"{dirs.contract(folder)} is on a full disk, so nothing is captured; make room"


def _is_full(folder: str) -> bool:
    disk = os.statvfs(folder)
    has_few_inodes = bool(disk.f_files) and disk.f_favail < _LEAST_FREE_INODES  # not every file system counts them
    return has_few_inodes or disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES


def past_failures(shield_failures: Failures | None) -> Iterator[str]:
    """Names what failed while nobody was looking: a hook, the shield or a sync."""
    if lost := log.lost_events():
        count = plural(lost["count"], "event")
        last = f"the last at {local_time(lost['at'])} ({lost['reason']})"
        yield f"{count} could not be recorded, {last}; to forget this, run: afterlog status --clear"
    if shield_failures:
        count = plural(shield_failures["count"], "tool call")
        last = f"last at {local_time(shield_failures['at'])} ({shield_failures['reason']})"
        yield (
            f"the shield failed on {count}, so secrets may have reached the model, {last}; "
            "to forget this, run: afterlog status --clear"
        )
    if failure := remembered.sync_failure():
        at, reason = failure
        yield f"the sync at {local_time(at)} failed: {reason}; mend that, then run: afterlog sync"


def in_context(archived: set[str]) -> Iterator[str]:
    """Names the context that the user can supply. A work tree that is gone is mostly gone for good."""
    if back := late_context.returned():
        yield f"{plural(len(back), 'session')} lacked a work tree or a .env file that is there now; run: afterlog sweep"
    lack_in, unread = cache(gaps.lack_in), Counter[str]()
    for session, directories in gaps.every().items():
        closed = [directory for directory in directories if lack_in(directory) == gaps.ENV_FILE]
        if closed and session in archived and not gaps.is_dismissed(session):
            unread.update(closed)
    for directory, count in sorted(unread.items()):
        yield (
            f"the .env files in {dirs.contract(directory)} cannot all be read, so their values may be in "
            f"{plural(count, 'session')}; mend that, then run: afterlog sweep"
        )
