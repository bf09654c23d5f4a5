"""Catches up on what the hooks missed. A killed session fires none."""

from __future__ import annotations

import os
import time

from .. import agents, config, jobs, log, notes, state
from ..agents.sources import Unreadable
from ..archive import layout, sessions, tombstones
from ..base import clock, dirs, ids
from ..base.errors import Refused, reason_of
from ..base.files import signature
from ..base.keyed import hashed
from ..base.locks import MOMENT_SECONDS, Lock
from ..policy import projects
from . import late_context, late_values
from .runner import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..agents.agent import Agent
    from ..agents.sources import Source, Strays
    from ..schema import Job, Report


_MAX_PIPELINES = 4
_PATIENCE_SECONDS, _STUCK_SECONDS = 60, 3600


class Candidate:
    """A session that may have changed since a sweep last found its copy whole."""

    def __init__(self, session: str, agent: Agent, sources: list[Source]) -> None:
        self.session, self.agent, self.sources = session, agent, sources
        found = list(agent.sources().statuses(sources))
        self.size = sum(status.size for _, status in found)
        times = [status.modified for source, status in found if source in sources]
        self.modified = min(times, default=float("inf"))  # with no source there is no hurry
        self.last_modified = max(times, default=0)
        self._signatures = " ".join(status.signature for _, status in found)

    def job(self, at: str, live: bool = False, withhold: bool = False) -> Job:
        return {
            "session": self.session,
            "agent": self.agent.name,
            "transcripts": [source.id for source in self.sources],
            "live": live,
            "event": jobs.SWEEP,
            "at": at,
            "withhold": withhold,
        }

    def mark(self, root: str) -> str:
        """Digests the sources as first seen, and the archive as it is now: another hook may write there."""
        marks = self._signatures
        for name in ("", layout.TRANSCRIPT):
            try:
                marks += " " + signature(os.lstat(f"{root}/{self.session}/{name}"))
            except OSError:
                marks += " none"
        return hashed(marks, 8)


class Sweep:
    """Finds the sessions that may have changed, and runs a job for each."""

    def __init__(self, live: str = "") -> None:
        """live: the session whose environment this process has."""
        self.root, self._live = config.root(), live
        self._notes = notes.SWEEPS
        # What a sweep left out depends on these.
        self._name = "\0".join((self.root, config.EXCLUDE.text(), config.REQUIRE_REPO.text()))
        self._marks = self._notes.get(self._name)
        self.strays: Strays = {}
        self.sources = agents.all_sessions(self.strays)
        self.unreadable = [
            f"{dirs.contract(path)}: {why}" for path, why in self.strays.items() if isinstance(why, Unreadable)
        ]
        self._keep_apart()
        for session in (forgotten := tombstones.sessions(self.root)):
            self.sources.pop(session, None)
        self._forgotten = forgotten
        self._only: list[str] | None = None
        self.looked_at, self.has_failed = 0, False

    def _keep_apart(self) -> None:
        """Leaves a source that the first release took for a session with its folder, and so with its rescrubs."""
        for session, (agent, sources) in list(self.sources.items()):
            former_id = agent.sources().former_id
            for source in list(sources):
                if (former := former_id(source)) and former != session and tombstones.is_taken(self.root, former):
                    self.sources.setdefault(former, (agent, []))[1].append(source)
                    sources.remove(source)
            if not sources:
                del self.sources[session]

    def archived(self) -> list[str]:
        return sessions.all_names(self.root)

    def _is_own_session(self, session: str) -> bool:
        try:
            folder = f"{self.root}/{session}"
            if not sessions.is_own(folder):
                return False
            return session in self.sources or any(map(layout.marks_a_session, os.listdir(folder)))
        except OSError:
            return True  # no folder yet, or one whose fault the pipeline will name

    def candidates(self, everything: bool = False, only: list[str] | None = None) -> list[Candidate]:
        """Lists the sessions to read, oldest first: the agent's clean-up runs seconds after it starts."""
        refused = {session for refusal in log.refusals() if (session := refusal["session_id"])}
        wanted = only or {*self.archived(), *filter(ids.is_valid, refused), *(self.sources if everything else ())}
        wanted = set(wanted) - self._forgotten
        self._only, self.looked_at, found = only or None, len(wanted), []
        for session in wanted:
            agent, sources = self.sources.get(session) or _remembered(session)
            candidate = Candidate(session, agent, sources)
            if only or session in refused or self._marks.get(state_name(session)) != candidate.mark(self.root):
                if self._is_own_session(session) and (sources or os.path.isdir(f"{self.root}/{session}")):
                    found.append(candidate)
        return sorted(found, key=lambda candidate: (candidate.modified, candidate.session))

    def run(
        self,
        candidates: list[Candidate],
        on_report: Callable[[Candidate, Report], None],
        on_message: Callable[[str], None],
        withhold: bool = False,
        width: int = 0,
    ) -> None:
        by_id, at = {candidate.session: candidate for candidate in candidates}, clock.stamp()
        due = [candidate.job(at, candidate.session == self._live, withhold) for candidate in candidates]
        if self.has_foreign_ledgers():
            due.append(Candidate(ids.SHARED_FOLDER, agents.get(None), []).job(at, withhold=withhold))

        def note(job: Job, report: Report) -> None:
            if candidate := by_id.get(job["session"]):
                if not report["refused"]:
                    self._marks[state_name(candidate.session)] = candidate.mark(self.root)
                on_report(candidate, report)

        try:
            Runner(note, on_message, width or min(os.cpu_count() or 1, _MAX_PIPELINES)).run(due)
        finally:
            if due:
                self._notes.put(self._name, self._marks)
        if self._forgotten:
            self._finish_forgetting(on_message)
        unreadable = [] if self._only else [f"afterlog: {message}" for message in self.unreadable]
        for message in unreadable + self._clean_earlier_lines():
            on_message(message)
            self.has_failed = True
        log.note_success(by_hook=False)

    def _clean_earlier_lines(self) -> list[str]:
        failures = late_context.clean(self._only or late_context.returned())
        return failures + late_values.clean(self._only or late_values.sessions())

    def _finish_forgetting(self, on_message: Callable[[str], None]) -> None:
        from ..maintenance import forget

        for session in self.half_forgotten():
            try:
                forget.forget(self.root, session, MOMENT_SECONDS)
            except (Refused, OSError) as error:
                on_message(f"afterlog: {session}: is forgotten, but could not be removed: {reason_of(error)}")
                self.has_failed = True

    def half_forgotten(self) -> list[str]:
        from ..maintenance import forget

        return forget.unfinished(self.root, self._forgotten)

    def has_foreign_ledgers(self) -> bool:
        from ..archive.folder import Folder

        return any(map(Folder(self.root, ids.SHARED_FOLDER).is_foreign, layout.SHARED_LEDGERS))


def _remembered(session: str) -> tuple[Agent, list[Source]]:
    """Finds a session that is in no agent's own folder. guarded-read takes its agent from the manifest."""
    agent = agents.get(None)
    return agent, agent.sources().remembered(projects.remembered_transcript(session))


def state_name(session: str) -> str:
    """Names a session in a note. An id that could be a secret is not written down."""
    return session if ids.shown(session) == session else hashed(session, 12)


def take_turn(wait: bool, on_wait: Callable[[], None] = lambda: None) -> bool:
    """Lets one sweep run at a time for a user, unless the other is stuck. The lock is held until this process ends."""
    try:
        lock = Lock.at(state.path("sweep.lock"))
        if not lock.try_take():
            if not wait:
                return time.time() - os.fstat(lock.descriptor).st_mtime > _STUCK_SECONDS
            on_wait()
            lock.take_within(_PATIENCE_SECONDS)
        os.utime(lock.descriptor)
    except OSError:
        pass  # sweeps side by side are wasteful, but safe
    return True


def in_background(starting: str, on_message: Callable[[str], None]) -> None:
    if take_turn(wait=False):
        sweep = Sweep(starting)
        sweep.run(sweep.candidates(), lambda _candidate, _report: None, on_message, width=1)
