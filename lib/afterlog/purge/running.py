"""Which sessions are running, and which files are open. An agent loses what it writes to a file that was replaced."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterator
from contextlib import suppress

from .. import config
from ..archive.folder import Folder
from ..base import dirs
from ..history import panes
from ..terminal import process
from .places import Holdings

_CLOCK_SLACK = 2  # seconds
_LOOKING_SHARE = 3  # with many files to edit, a third of the time at most goes into listing the open ones


def is_running(session: str, holdings: Holdings) -> bool:
    if session not in holdings.sessions:
        return False
    purging, sources = holdings.sessions[session]
    if session in purging.agent.processes().running_sessions() or panes.is_running(Folder(config.root(), session)):
        return True
    if purging.names_running_sessions:
        return False
    # Without hooks there is only this: one of its processes stands in that directory, and is older than the last line.
    written = max((status.modified for source in sources if (status := source.status())), default=0)
    places = set(map(os.path.realpath, holdings.directories(session)))
    return any(
        _link(f"/proc/{pid}/cwd") in places and _started(pid) <= written + _CLOCK_SLACK
        for pid in _other_processes()
        if process.is_agent(process.arguments(pid), purging.agent.name)
    )


class Writers:
    """The files that other processes have open for writing. Only Linux tells."""

    def __init__(self) -> None:
        self._pids: dict[str, int] = {}
        self._good_until = 0.0

    def of(self, path: str) -> int | None:
        if (started := time.monotonic()) >= self._good_until:
            self._pids = dict(self._look())
            self._good_until = started + _LOOKING_SHARE * (time.monotonic() - started)
        return self._pids.get(os.path.realpath(path))

    def _look(self) -> Iterator[tuple[str, int]]:
        for pid in _other_processes():
            for entry in dirs.entries(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    if entry.stat(follow_symlinks=False).st_mode & stat.S_IWUSR:
                        yield os.readlink(entry.path), pid


def _other_processes() -> list[int]:
    pids = (int(entry.name) for entry in dirs.entries("/proc") if entry.name.isdigit())
    return [pid for pid in pids if pid != os.getpid()]


def _link(path: str) -> str:
    try:
        return os.readlink(path)
    except OSError:
        return ""


def _started(pid: int) -> float:
    return process.start_time(facts[1]) if (facts := process.lineage(pid)) else float("inf")
