"""Has a session's stored files cleaned of the values that were found after them. Most sessions have none."""

from __future__ import annotations

import os
from itertools import chain

from .. import config, state, traces
from ..archive import layout
from ..archive.folder import Folder
from ..base.errors import Refused
from ..base.lines import stored_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..base.findings import Trace


def at_end(session: str) -> list[str]:
    """Cleans a session that has ended, if a quick look finds reason to. The next sweep also looks under escapes."""
    late = traces.unapplied(session)
    return _spread([session]) if late and _may_hold(session, late) else []


def in_sweep(only: Iterable[str] | None) -> list[str]:
    """Cleans every session that has such values, or those of them that are named."""
    due = {name for name in traces.sessions_with_unapplied() if os.path.isdir(f"{config.root()}/{name}")}
    if only is not None:
        due.intersection_update(only)
    return _spread(sorted(due)) if due else []


def _spread(sessions: list[str]) -> list[str]:
    """Gives a message for each failure."""
    from ..maintenance.spread import spread

    return [f"afterlog: {failure}" for failure in spread(sessions)]


def _may_hold(session: str, late: list[Trace]) -> bool:
    """Searches the raw bytes for these values alone, in a fraction of the time that all the rules would take."""
    from ..policy.rulecache import Rules
    from ..redaction.memory import Memory

    memory, folder = Memory(state.key(), Rules().triggers.literals, late), Folder(config.root(), session)
    # The replies only repeat the transcript, and the shared lines the session's own.
    names = [name for name in folder.names() if name != layout.RESPONSES]
    blocks = (block for name in names for block in stored_blocks(folder.content(name)))
    try:
        return any(map(memory.lines, chain(map(os.fsencode, names), blocks)))
    except (Refused, OSError):
        return True  # the closer look says what is wrong
