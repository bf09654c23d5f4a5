"""Has what was stored without its context cleaned, once a hook or a sweep has that context."""

from __future__ import annotations

import os
from functools import cache

from .. import config, state
from ..archive.folder import Folder
from ..base import clock
from ..base.errors import Refused
from ..policy import env_files, gaps, projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..archive.schema import Manifest


def returned() -> dict[str, list[str]]:
    """Finds the sessions that were stored without directories that can be read now, and gives those."""
    lack_in, root = cache(gaps.lack_in), config.root()
    found = {session: [d for d in lacked if not lack_in(d)] for session, lacked in gaps.every().items()}
    return {session: back for session, back in found.items() if back and os.path.isdir(f"{root}/{session}")}


def clean(names: Iterable[str], live: str = "") -> list[str]:
    """Applies the context that is at hand. live: the session whose environment this process has.

    Gives a message for each failure, which the next pass with that context tries again.
    """
    due = [found for name in sorted(names) if (found := _RegainedContext.of(name, name == live))]
    if not due:
        return []
    from ..maintenance import spread

    stained = {each.folder.name: each.directories for each in due if each.directories or each.holds_a_variable()}
    failures = spread.spread(stained, contexts=stained) if stained else {}
    for each in due:
        if each.folder.name not in failures:
            each.settle()
    return spread.messages(failures)


def clean_of_new_variables(session: str) -> list[str]:
    """Masks, in a session that has ended, the values that were put into a .env file only while it ran."""
    try:
        manifest = Folder(config.root(), session).manifest()
    except Refused:
        return []  # its pass has said why
    if not manifest:
        return []
    started, directories = manifest["started_at"] or clock.stamp(0), projects.remembered_directories(session)
    if not (changed := [each for each in directories if clock.stamp(env_files.last_changed(each)) > started]):
        return []
    from ..policy.redactors import secrets_among

    values = secrets_among(variable for each in changed for variable in env_files.variables(each, set()))
    if not _may_hold(session, values):
        return []
    from ..maintenance import spread

    return spread.messages(spread.spread([session], contexts={session: changed}))


def _may_hold(session: str, values: list[bytes]) -> bool:
    from ..redaction.memory import trace_of
    from ..redaction.spans import KNOWN_RULE
    from .late_values import may_hold

    return bool(values) and may_hold(session, [trace_of(value, KNOWN_RULE, state.key()) for value in values])


class _RegainedContext:
    """The context that one session lacked, and that is now at hand."""

    def __init__(self, folder: Folder, manifest: Manifest, lacked: list[str], is_live: bool) -> None:
        self.folder, self._manifest = folder, manifest
        self._lacks = {directory: gaps.lack_in(directory) for directory in lacked}
        self.directories = [directory for directory, lack in self._lacks.items() if not lack]
        self._has_environment = is_live and gaps.ENVIRONMENT in manifest["missing_context"]

    @classmethod
    def of(cls, session: str, is_live: bool) -> _RegainedContext | None:
        try:
            folder = Folder(config.root(), session)
            folder.require_own()
            if not (manifest := folder.manifest()):
                return None
        except Refused:
            return None  # its pass has said why
        lacked = gaps.of(session)
        if not lacked and {*manifest["missing_context"]} - {gaps.ENVIRONMENT}:  # stored by version 0.1, or elsewhere
            from ..governance import directories_of

            lacked = list(filter(None, directories_of(folder)))
        due = cls(folder, manifest, lacked, is_live)
        return due if due.directories or due._has_environment else None

    def holds_a_variable(self) -> bool:
        """Searches for the environment's values alone. A running session is often swept, and seldom holds one."""
        from ..policy.redactors import secrets_in_environment

        return _may_hold(self.folder.name, secrets_in_environment())

    def settle(self) -> None:
        """Notes that this context is missing no more."""
        from ..maintenance.rescrub import note_context

        applied = {gaps.ENVIRONMENT} if self._has_environment else set()
        if self.directories:
            applied |= {gaps.WORK_TREE, gaps.ENV_FILE}
        missing = {*self._manifest["missing_context"]} - applied | {lack for lack in self._lacks.values() if lack}
        try:
            if note_context(self.folder, self._manifest["captured_at"], sorted(missing)):
                gaps.add(self.folder.name, self._lacks)  # if they came from the manifest
                gaps.keep(self.folder.name, lambda directory: directory not in self.directories)
        except (Refused, OSError):
            pass  # it is cleaned, and will only be searched once more
