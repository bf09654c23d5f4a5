"""Catches up on what the hooks missed. A killed session fires none."""

from __future__ import annotations

import os
from hashlib import blake2b

from .. import agents, config, log, notes, state
from ..archive import layout, tombstones
from ..base import clock, ids
from ..base.files import signature
from ..base.jsonio import Json
from ..base.locks import Lock
from ..policy import projects
from .runner import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..agents.base import Agent


_MAX_PIPELINES = 4


class Due:
    """A session that may have changed since a sweep last found its copy whole."""

    def __init__(self, session: str, agent: Agent, transcripts: list[str]) -> None:
        self.session, self.agent, self.transcripts = session, agent, transcripts
        self.modified, self.size = float("inf"), 0  # with no source there is no hurry
        self._times: dict[str, float] = {}
        marks = []
        for transcript in transcripts:
            for path in (transcript, *(path for _, path, _ in agent.side_files(transcript))):
                try:
                    status = os.lstat(path)
                except OSError:
                    continue
                marks.append(signature(status))
                self.size += status.st_size
                if path is transcript:
                    self._times[path] = status.st_mtime
                    self.modified = min(self.modified, status.st_mtime)
        self._sources = " ".join(marks)

    def newest_first(self) -> list[str]:
        return sorted(self._times, key=self._times.__getitem__, reverse=True)

    def mark(self, root: str) -> str:
        """The sources as they were when first looked at, and the archive as it is now: another hook may write there."""
        marks = self._sources
        for name in ("", layout.TRANSCRIPT):
            try:
                marks += " " + signature(os.lstat(f"{root}/{self.session}/{name}"))
            except OSError:
                marks += " none"
        return blake2b(marks.encode(), digest_size=8).hexdigest()


class Sweep:
    def __init__(self, live: str = "") -> None:
        """live: the session whose environment this process has."""
        self.root, self._live = config.root(), live
        self._notes = notes.SWEEPS
        # What a sweep left out depends on these.
        self._name = "\0".join((self.root, config.EXCLUDE.text(), config.REQUIRE_REPO.text()))
        self._marks = self._notes.get(self._name)
        self.sources = agents.sources()
        for session in (forgotten := tombstones.sessions(self.root)):
            self.sources.pop(session, None)
        self._forgotten = forgotten
        self.looked_at = 0

    def archived(self) -> list[str]:
        try:
            return [entry.name for entry in os.scandir(self.root) if ids.is_valid(entry.name) and entry.is_dir()]
        except (FileNotFoundError, NotADirectoryError):
            return []

    def _is_own_session(self, session: str) -> bool:
        try:
            folder = f"{self.root}/{session}"
            if os.lstat(folder).st_uid != os.geteuid():
                return False
            return session in self.sources or any(map(layout.marks_a_session, os.listdir(folder)))
        except OSError:
            return True  # no folder yet, or one whose fault the pipeline will name

    def due(self, everything: bool = False, only: list[str] | None = None) -> list[Due]:
        """Oldest first: the agent's clean-up runs seconds after it starts."""
        refused = {refusal["session_id"] for refusal in log.refusals()}
        sessions = only or {*self.archived(), *filter(ids.is_valid, refused), *(self.sources if everything else ())}
        sessions = set(sessions) - self._forgotten
        self.looked_at, found = len(sessions), []
        for session in sessions:
            agent, transcripts = self.sources.get(session) or _remembered(session)
            due = Due(session, agent, transcripts)
            if only or session in refused or self._marks.get(state_name(session)) != due.mark(self.root):
                if self._is_own_session(session) and (transcripts or os.path.isdir(f"{self.root}/{session}")):
                    found.append(due)
        return sorted(found, key=lambda due: (due.modified, due.session))

    def run(
        self,
        sessions: list[Due],
        on_report: Callable[[Due, Json], None],
        on_message: Callable[[str], None],
        withhold: bool = False,
        width: int = 0,
    ) -> None:
        by_id = {due.session: due for due in sessions}
        common = {"event": "sweep", "at": clock.stamp(), "withhold": withhold}
        jobs: list[Json] = [
            {
                "session": due.session,
                "agent": due.agent.name,
                "transcripts": due.transcripts,
                "live": due.session == self._live,
                **common,
            }
            for due in sessions
        ]
        if self._has_foreign_ledgers():
            jobs.append({"session": ids.SHARED_FOLDER, "agent": agents.NAMES[0], **common})

        def note(job: Json, report: Json) -> None:
            if due := by_id.get(job["session"]):
                if not report["refused"]:
                    self._marks[state_name(due.session)] = due.mark(self.root)
                on_report(due, report)

        try:
            Runner(note, on_message, width or min(os.cpu_count() or 1, _MAX_PIPELINES)).run(jobs)
        finally:
            if jobs:
                self._notes.put(self._name, self._marks)
        log.note_success(by_hook=False)

    def _has_foreign_ledgers(self) -> bool:
        from ..archive.folder import Folder

        return any(map(Folder(self.root, ids.SHARED_FOLDER).is_foreign, layout.SHARED_LEDGERS))


def _remembered(session: str) -> tuple[Agent, list[str]]:
    """For a session that is in no agent's own folder. guarded-read takes its agent from the manifest."""
    path = projects.remembered_transcript(session)
    path += ".zst" * (not os.path.lexists(path) and os.path.lexists(path + ".zst"))
    return agents.get(None), [path] if path.startswith("/") else []


def state_name(session: str) -> str:
    """An id that could be a secret is not written down."""
    return session if ids.shown(session) == session else blake2b(session.encode(), digest_size=12).hexdigest()


def take_turn(wait: bool, on_wait: Callable[[], None] | None = None) -> bool:
    """Lets one sweep run at a time for a user. The lock is held until this process ends."""
    try:
        lock = Lock.at(state.path("sweep.lock"))
        if not wait:
            return lock.try_take()
        lock.take(on_wait)
    except OSError:
        pass  # sweeps side by side are wasteful, but safe
    return True


def in_background(starting: str, on_message: Callable[[str], None]) -> None:
    if take_turn(wait=False):
        sweep = Sweep(starting)
        sweep.run(sweep.due(), lambda _due, _report: None, on_message, width=1)
