"""In which of this machine's directories a session goes on."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from ..agents.sources import Source
from ..base import dirs, git
from ..base.errors import Refused
from ..base.files import Readable
from ..history.session import Session


def directory_for(session: Session, live: Source | None) -> str:
    """Gives one that does not exist only if no other fits. live: the transcript that the agent has."""
    by_nearness = sorted(session.copies, key=lambda copy: bool(copy[0].owner))
    recorded = [dirs.expand(summary["cwd"]) for _, summary in by_nearness if summary["cwd"]]
    here = [dirs.expand(summary["cwd"]) for folder, summary in session.copies if summary["cwd"] and not folder.owner]
    if live:  # an agent may look for a session only among those of the directory that it is started in
        known = [*_places_of(session, live), *here] if session.has_travelled else here
        if found := next(filter(os.path.isdir, known), None):
            return os.path.realpath(found)
    found = _in_this_clone(session, recorded) or next(filter(os.path.isdir, recorded), None)
    return os.path.realpath(found or next(iter(recorded), "."))


def _places_of(session: Session, live: Source) -> Iterator[str]:
    """Goes by the agent's file, as a copy's manifest may name the directory of the host where the session began."""
    sources = session.agent.sources()
    yield from sources.directories_by_place(live)
    with suppress(Refused):
        yield from sources.directories_in(Readable(live.head()), live.id)[:1]


def _in_this_clone(session: Session, recorded: list[str]) -> str | None:
    """Gives the clone that the user stands in, if it is of the session's repository, or the session's place in it."""
    commits = {summary["root_commit"] for _, summary in session.copies} - {None}
    try:
        top = git.work_tree(os.getcwd()) if commits else None
    except FileNotFoundError:
        return None
    if not top or git.root_commit(top)[0] not in commits:
        return None
    clone = git.clone_of(top)
    for directory in filter(os.path.isdir, recorded):
        if (its_top := git.work_tree(directory)) and git.clone_of(its_top) == clone:
            return directory
    return top
