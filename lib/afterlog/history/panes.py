"""Replays binding lines, to say what each pane last held and what became of it."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from .. import agents, config
from ..base import clock, dirs, ids
from ..base.jsonio import Json
from ..terminal import episode, process

RUNNING, ENDED, CUT_OFF, UNKNOWN = "running", "ended", "cut-off", "unknown"


@dataclass
class Run:
    """One process's time with one session."""

    lines: list[Json]
    went_on: bool = False  # it was heard from after the moment asked about

    def latest(self, field: str) -> Json:
        """Gives a field's last value. A session's last line may come too late to see its pane or its name."""
        return next((line[field] for line in reversed(self.lines) if isinstance(line.get(field), dict)), {})

    def text(self, field: str) -> str:
        return next((line[field] for line in self.lines if isinstance(line.get(field), str)), "")

    @property
    def argv(self) -> list[str]:
        argv = self.lines[0].get("argv")
        return [str(word) for word in argv] if isinstance(argv, list) else []

    @property
    def has_ended(self) -> bool:
        return self.lines[-1].get("event") == "session.end"

    @property
    def is_local(self) -> bool:
        return self.text("host") == config.host()

    def address(self) -> tuple[str, ...] | None:
        pane = self.latest("tmux")
        parts = (self.text("host"), *(pane.get(field) for field in ("socket", "session", "window", "pane")))
        return tuple(map(str, parts)) if pane else None

    def state(self) -> str:
        line = self.lines[-1]
        if self.has_ended or self.went_on:
            return ENDED if self.has_ended else RUNNING
        if self.is_local and line.get("boot_id") not in (None, process.boot_id()):
            return CUT_OFF
        if not (self.is_local and isinstance(line.get("pid"), int)):
            return UNKNOWN
        if not (alive := process.lineage(line["pid"])):
            return CUT_OFF
        if line.get("pid_started") is None:  # another hook's line: only the command can tell a reused pid
            return RUNNING if process.arguments(line["pid"])[:1] == list(map(dirs.expand, self.argv[:1])) else CUT_OFF
        return RUNNING if str(line["pid_started"]) == alive[1] else CUT_OFF


def runs(lines: Iterable[Json], until: float | None = None) -> list[Run]:
    """Groups lines into runs, in the order that they began. Workers append in any order, so times decide."""
    timed = [(clock.seconds(line.get("at")), line) for line in lines if ids.is_valid(line.get("session_id"))]
    found: list[Run] = []
    current: dict[tuple[str, ...], Run] = {}
    for at, line in sorted((entry for entry in timed if entry[0]), key=lambda entry: entry[0] or 0):
        key = (str(line.get("host")), str(line.get("user")), line["session_id"])
        run = current.get(key)
        is_new = not run or run.has_ended or not _is_same_process(run.lines[0], line)
        if until is not None and (at or 0) > until:
            if run and not is_new:
                run.went_on = True
        elif run and not is_new:
            run.lines.append(line)
        else:
            found.append(Run([line]))
            current[key] = found[-1]
    return found


def _is_same_process(first: Json, later: Json) -> bool:
    if first.get("pid") is None or later.get("pid") is None:
        return later.get("event") != "session.start" or later.get("source") == "compact"
    return all(first.get(field) == later.get(field) for field in ("boot_id", "pid", "pid_started"))


def last_held(every: list[Run]) -> list[Run]:
    """Gives each pane's last run, and the runs that no pane shows and that are not over."""
    newest = {(run.text("host"), run.text("session_id")): run for run in every}
    holders: dict[tuple[str, ...], Run] = {}
    for run in every:
        if (address := run.address()) and not _is_nested(run, holders.get(address)):
            holders[address] = run
    shown = set(map(id, holders.values()))
    # Windows get renumbered, so an address can pass to another pane while its session runs on.
    wanted = {True: (RUNNING,), False: (RUNNING, CUT_OFF, UNKNOWN)}
    others = [s for s in newest.values() if id(s) not in shown and s.state() in wanted[bool(s.address())]]
    return [*(holders[address] for address in sorted(holders, key=_natural)), *others]


def _natural(address: tuple[str, ...]) -> list[str]:
    return [part.zfill(8) if part.isdigit() else part for part in address]


def _is_nested(run: Run, holder: Run | None) -> bool:
    """Knows a headless agent that another runs as a tool. It inherits that one's pane, and does not take it over."""
    if not holder or holder.text("boot_id") != run.text("boot_id"):
        return False
    is_held = not holder.has_ended or str(holder.lines[-1]["at"]) > run.lines[0]["at"]
    return is_held and any(word in agents.get(run.text("agent")).processes().headless for word in run.argv)


def resume_command(run: Run) -> str | None:
    agent = run.text("agent") or agents.DEFAULT
    if agent not in agents.NAMES:
        return None
    is_ours = run.is_local and run.text("user") in ("", dirs.user())

    def quoted(path: str) -> str:
        path = dirs.expand(path) if is_ours else path
        return "~/" + shlex.quote(path[2:]) if (path + "/").startswith("~/") else shlex.quote(path)

    cwd = run.text("cwd")
    words = [
        shlex.quote(run.text("launch_alias") or agent),
        *agents.get(agent).processes().resume,
        run.text("session_id"),
    ]
    for number, value in enumerate(episode.added_directories(run.argv)):
        path = value if value.startswith("~") else os.path.normpath(os.path.join(cwd or "/", value))
        # A prompt that followed --add-dir looks like one more directory.
        if not number or len(value.split()) == 1 or os.path.isdir(dirs.expand(path)):
            words += ["--add-dir", quoted(path)]
    command = " ".join(words)
    return f"cd {quoted(cwd)} && {command}" if cwd.startswith(("/", "~")) else command
