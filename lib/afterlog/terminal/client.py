"""Finds the terminal of a session whose hooks a shared server runs, as Codex's does. It takes /proc.

The server has the environment of whichever terminal started it, which says nothing of this session's.
"""

from __future__ import annotations

import os
from contextlib import contextmanager, suppress

from .. import config
from . import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..agents.agent import Agent
    from ..schema import Binding, Process

_OF_A_TERMINAL = ("TMUX", "TMUX_PANE", *(name for each in config.SETTINGS if each.per_terminal for name in each.names))
_START_UP_SECONDS = 15


def find(agent: Agent, session: str, cwd: str, last: Binding) -> Process:
    """Finds the client's process. It gives no pid rather than a guess among several."""
    clients = {client["pid"]: client for client in _clients(agent)}
    known = [c for c in clients.values() if (c["pid"], c["pid_started"]) == (last.get("pid"), last.get("pid_started"))]
    named = [client for client in clients.values() if session in client["argv"]]
    here = [client for pid, client in clients.items() if os.path.realpath(f"/proc/{pid}/cwd") == os.path.realpath(cwd)]
    began = agent.processes().began(session)
    opened = [client for client in here if began and -1 < began - _started(client) < _START_UP_SECONDS]
    chosen = next((found[0] for found in (known, named, here, opened) if len(found) == 1), None)
    return chosen or {"pid": None, "argv": [], "pid_started": None}


def _clients(agent: Agent) -> Iterator[Process]:
    headless = set(agent.processes().headless)
    for name in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        argv = process.arguments(pid := int(name))
        if argv and os.path.basename(argv[0]) == agent.name and not headless.intersection(argv[1:]):
            with suppress(OSError):  # another user's, or gone
                if os.readlink(f"/proc/{pid}/fd/0").startswith(("/dev/pts/", "/dev/tty")):
                    yield {"pid": pid, "argv": argv, "pid_started": (process.lineage(pid) or (0, "0"))[1]}


def _started(client: Process) -> float:
    return process.start_time(client["pid_started"] or "0")


@contextmanager
def surroundings(pid: int | None) -> Iterator[None]:
    """Takes on, for a while, that process's values of the settings that describe a terminal."""
    ours = {name: os.environ.pop(name) for name in _OF_A_TERMINAL if name in os.environ}
    with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
        pairs = (os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0"))
        os.environ.update({name: value for name, _, value in pairs if name in _OF_A_TERMINAL})
    try:
        yield
    finally:
        for name in _OF_A_TERMINAL:
            os.environ.pop(name, None)
        os.environ.update(ours)
