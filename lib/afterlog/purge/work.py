"""Decides what becomes of each file that holds a secret, and carries that out."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from .. import config, state, traces
from ..agents.purging import Kind, Place
from ..archive import sessions, tombstones
from ..base.errors import Refused, reason_of
from ..base.locks import Lock
from ..capture import sweep
from ..maintenance.spread import spread
from ..schema import Report
from . import databases, files, running
from .cursors import Cursors
from .masking import Found
from .places import ELSEWHERE
from .survey import Survey, is_database

MASK, DELETE, LEAVE = "mask", "delete", "leave"
_TRIES = 3


@dataclass
class PurgeStep:
    place: Place
    found: Found
    action: str  # DELETE is only on offer
    reason: str = ""  # for leaving it, or for a failure
    is_done: bool = False


class Purge:
    def __init__(self, survey: Survey, on_message: Callable[[str], None]) -> None:
        self._survey, self._on_message = survey, on_message
        self._unarchived: dict[str, str] = {}  # sessions, and why
        self._is_running = cache(lambda session: running.is_running(session, survey.agent_files))
        self.has_failed = False
        self.steps = [PurgeStep(place, found, *self._action(place)) for place, found in survey.found.values()]
        self.steps.sort(key=lambda step: step.place.path)

    def _action(self, place: Place) -> tuple[str, str]:
        if place.what == ELSEWHERE:
            return LEAVE, "if it is in another home of an agent's, purge again with that set, as in CLAUDE_CONFIG_DIR"
        if place.kind is Kind.OTHER:
            return LEAVE, "afterlog does not edit such a file"
        if reason := self._obstacle(place):
            return LEAVE, reason
        if place.kind is Kind.BACKUP:
            return DELETE, "a copy of your own file; --delete-backups deletes it"
        return MASK, ""

    def _obstacle(self, place: Place) -> str:
        if reason := place.session and self._session_obstacle(place.session, place):
            return reason
        if place.purging.is_live(place):
            return "a running session may be using it"
        if not is_database(place) and (pid := running.writer_of(place.path)):
            return f"process {pid} is writing to it"
        return ""

    def _session_obstacle(self, session: str, place: Place) -> str:
        chosen = self._survey.wanted.sessions
        if chosen and session not in chosen:
            return "it is another session's"
        if self._is_running(session):
            return f"its session is running; {place.purging.how_to_end}, and purge again"
        return self._unarchived.get(session, "")

    def run(self, deletes_backups: bool) -> bool:
        """Says whether there was anything to do."""
        due = [step for step in self.steps if step.action == MASK or (step.action == DELETE and deletes_backups)]
        if not (due or self._survey.agent_files.leftovers or self._survey.wanted.given):
            return False
        # Both locks are held until this process ends.
        if not Lock.at(state.path("purge.lock")).try_take():
            raise Refused("another purge is at work, so nothing was changed")
        sweep.take_turn(wait=True, on_wait=lambda: self._on_message("waiting for a sweep to end"))
        self._remove_leftovers()
        touched = {name for step in due for name in _sessions_of(step)} & self._survey.agent_files.sessions.keys()
        self._remember(due)
        self._archive(sorted(touched))
        cursors = list(self._loosened(sorted(touched - self._unarchived.keys())))
        links = _Links(due)
        for step in due:
            self._carry_out(step)
        for each in cursors:
            with suppress(Refused, OSError):  # they fit as they are
                each.settle()
        for path in links.with_other_names():
            self._fail(f"{path} had another name (a hard link), under which the secret is still there")
        return True

    def outcome(self) -> list[PurgeStep]:
        """Gives the steps, and one more for each file that a later search has found besides."""
        steps = {step.place.path: step for step in self.steps}
        for path, (place, found) in self._survey.found.items():
            step = steps.setdefault(path, PurgeStep(place, found, LEAVE, "it was written meanwhile; purge again"))
            if step.is_done:
                step.reason = step.reason or "a secret is in a part that cannot be edited, or was added since"
        return list(steps.values())

    def _fail(self, message: str) -> None:
        self._on_message(message)
        self.has_failed = True

    def _remove_leftovers(self) -> None:
        for path in self._survey.agent_files.leftovers:
            with suppress(FileNotFoundError), files.times_kept(os.path.dirname(path)):
                (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)

    def _remember(self, due: list[PurgeStep]) -> None:
        """Keeps the traces of the values, or the archive would take in some, and a second try would miss them."""
        masker, root = self._survey.masker, config.root()
        is_kept = not masker.given_traces or traces.add_given(masker.given_traces)
        if not (is_kept and traces.add_purged([*self._survey.wanted.traces, *masker.values.learned])):
            raise Refused("the state folder cannot be written, so nothing was changed")
        known, forgotten = {trace["fingerprint"]: trace for trace in traces.every()}, tombstones.sessions(root)
        for step in due:
            for session in _sessions_of(step) - forgotten:
                traces.add_missing(session, [known[digest] for digest in step.found.secrets.keys() & known.keys()])
        if masker.given_traces:
            own = [name for name in sessions.names(root) if sessions.is_own(f"{root}/{name}")]
            for session, reason in spread(own, contexts={}).items():
                self._fail(f"{session}: {reason}")

    def _archive(self, names: list[str]) -> None:
        """Archives the sessions.

        A session that is forgotten or excluded is not archived, and is purged all the same.
        """
        if not names:
            return
        work = sweep.Sweep()
        candidates = work.candidates(only=names)
        self._unarchived = {candidate.session: "its session could not be archived" for candidate in candidates}

        def note(candidate: sweep.Candidate, report: Report) -> None:
            if report["refused"]:
                self._unarchived[candidate.session] += f": {report['refused'][0]}"
            else:
                del self._unarchived[candidate.session]

        work.run(candidates, note, lambda text: self._on_message(text.removeprefix("afterlog: ")))
        self.has_failed |= work.has_failed

    def _loosened(self, names: list[str]) -> Iterator[Cursors]:
        for name in names:
            purging, sources = self._survey.agent_files.sessions[name]
            try:
                cursors = Cursors(name, purging.agent.sources(), sources)
                cursors.loosen()
            except (Refused, OSError) as error:
                self._unarchived[name] = f"its session's archive cannot be written: {reason_of(error)}"
            else:
                yield cursors

    def _carry_out(self, step: PurgeStep) -> None:
        def require_clear() -> None:
            self._is_running.cache_clear()
            if reason := self._obstacle(step.place):
                raise Refused(reason)

        try:
            if step.action == DELETE:
                require_clear()
                files.delete(step.place.path)
                step.reason = ""
            elif is_database(step.place):
                self._is_running.cache_clear()
                left_alone = {name for name in step.found.sessions if self._session_obstacle(name, step.place)}
                with files.times_kept(step.place.path):
                    databases.rewrite(self._survey.editor(step.place), left_alone)
                if left_alone:
                    step.reason = "the rows of sessions that were left are left too"
            else:
                self._rewrite(step.place, require_clear)
            step.is_done = True
        except Exception as error:  # one bad file must not stop the rest
            step.reason = reason_of(error)

    def _rewrite(self, place: Place, last_check: Callable[[], None]) -> None:
        """Masks a file.

        Any session may add to a file that all share, such as the prompt history, so that is tried again.
        """
        for _ in range(0 if place.session else _TRIES - 1):
            with suppress(files.Changed):
                return files.rewrite(self._survey.editor(place), last_check)
        files.rewrite(self._survey.editor(place), last_check)


def _sessions_of(step: PurgeStep) -> set[str]:
    return {step.place.session} if step.place.session else step.found.sessions


class _Links:
    """Notices a file with more names than those that are purged. Replacing it leaves the others as they were."""

    def __init__(self, steps: list[PurgeStep]) -> None:
        self._names: dict[tuple[int, int, int], list[PurgeStep]] = {}
        for step in steps:
            with suppress(OSError, Refused):
                status = os.lstat(step.place.path)
                if os.path.isfile(step.place.path) and not is_database(step.place):
                    self._names.setdefault((status.st_dev, status.st_ino, status.st_nlink), []).append(step)

    def with_other_names(self) -> list[str]:
        found = self._names.items()
        return [steps[0].place.path for (*_, count), steps in found if count > len(steps) and steps[0].is_done]
