"""Which sessions are running, and which files are open. An agent loses what it writes to a file that was replaced."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable

from .. import config
from ..archive.folder import Folder
from ..history import panes
from ..terminal import process
from . import processes
from .places import AgentFiles

_CLOCK_SLACK = 2  # seconds
_LOOKING_SHARE = 3  # with many files to edit, a third of the time at most goes into looking at processes


class _Sighting:
    """The processes that have each path, as of a moment ago."""

    def __init__(self, look: Callable[[], Iterable[tuple[int, str]]]) -> None:
        self._look, self._good_until = look, 0.0
        self._pids: dict[str, list[int]] = {}

    def at(self, path: str) -> list[int]:
        if (started := time.monotonic()) >= self._good_until:
            self._pids = {}
            for pid, found in self._look():
                self._pids.setdefault(found, []).append(pid)
            self._good_until = started + _LOOKING_SHARE * (time.monotonic() - started)
        return self._pids.get(os.path.realpath(path), [])


_standing = _Sighting(processes.directories)
_writing = _Sighting(processes.written_files)


def writer_of(path: str) -> int | None:
    return next(iter(_writing.at(path)), None)


def is_running(session: str, agent_files: AgentFiles) -> bool:
    if session not in agent_files.sessions:
        return False
    purging, sources = agent_files.sessions[session]
    if session in purging.agent.processes().running_sessions() or panes.is_running(Folder(config.root(), session)):
        return True
    if purging.names_running_sessions:
        return False
    # Without hooks there is only this: one of its processes stands in that directory, and is older than the last line.
    written = max((status.modified for source in sources if (status := source.status())), default=0)
    return any(
        process.is_agent(process.arguments(pid), purging.agent.name) and _started(pid) <= written + _CLOCK_SLACK
        for directory in agent_files.directories(session)
        for pid in _standing.at(directory)
    )


def _started(pid: int) -> float:
    return process.start_time(facts[1]) if (facts := process.lineage(pid)) else float("inf")
