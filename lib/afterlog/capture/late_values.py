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


def sessions() -> set[str]:
    """Lists the sessions whose stored files have not yet been searched for all their values."""
    return {name for name in traces.sessions_with_unapplied() if os.path.isdir(f"{config.root()}/{name}")}


def clean(names: Iterable[str]) -> list[str]:
    """Masks those values in these sessions and their parts. Gives a message for each failure, which a sweep retries."""
    if not (waiting := set(filter(traces.unapplied, names))):
        return []
    from ..governance import share_values

    due: dict[str, list[Trace]] = {}
    reopened = {name: traces.times_reopened(name) for name in sorted(waiting | share_values(waiting))}
    for name in reopened:
        if may_hold(name, late := traces.unapplied(name)):
            due[name] = late
        else:
            traces.mark_applied(name, late, reopened[name])
    if not due:
        return []
    from ..maintenance.spread import messages, spread

    failures = spread(due, contexts={})
    for name in due.keys() - failures.keys():
        traces.mark_applied(name, due[name], reopened[name])
    return messages(failures)


def are_stored(session: str) -> bool:
    """Says whether a session's stored files seem to hold any of those values."""
    return may_hold(session, traces.unapplied(session))


def may_hold(session: str, late: list[Trace]) -> bool:
    """Searches for these values alone, in a fraction of the time that all the rules would take."""
    from ..policy.rulecache import rules
    from ..redaction.layers import TRIGGERS, unveiled
    from ..redaction.memory import Memory

    try:
        memory, folder = Memory(state.key(), rules().triggers.literals), Folder(config.root(), session)
        memory.recall(late)
        # The replies only repeat the transcript, and the shared lines the session's own.
        names = [name for name in folder.names() if name != layout.RESPONSES]
        blocks = chain(map(os.fsencode, names), (b for name in names for b in stored_blocks(folder.content(name))))
        views = (chain([block], unveiled(_lines_with(TRIGGERS, block))) for block in blocks)
        return any(map(memory.lines, chain.from_iterable(views)))
    except (Refused, OSError):
        return True  # the closer look says what is wrong


def _lines_with(triggers: list[str], block: bytes) -> bytes:
    """Picks the lines that show one of these triggers, each of which runs on to its line's end."""
    from ..redaction.patterns import regex

    ends = [match.end() for match in regex("|".join(triggers)).finditer(block)]
    return b"\n".join([block[block.rfind(b"\n", 0, end) + 1 : end] for end in ends])
