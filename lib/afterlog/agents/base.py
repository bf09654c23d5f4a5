"""What afterlog asks of an agent, and the answers that suit most."""

from __future__ import annotations

import os

from .. import config
from ..archive import layout
from ..base import dirs, jsonio
from ..base.errors import Refused
from ..base.files import File, read_text
from ..base.jsonio import Json
from . import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from ..base.files import Readable

    Charge = tuple[str, list[Any]]  # a session, and a call as in a tally

# In Claude Code's names, which every agent's events are given.
ARCHIVE_EVENTS = ("Stop", "StopFailure", "SubagentStop", "PreCompact", "SessionEnd")


class Agent:
    name: str
    title: str
    resume: tuple[str, ...]  # what stands between the program and a session's id
    headless: tuple[str, ...]  # arguments with which it takes no terminal
    shared_server: str | None = None  # an argument of the process that runs the hooks of many terminals
    reader: type[records.Reader]
    hooks_file = "settings.json"  # in its home
    allows_comments = False  # in that file
    hook_events: tuple[str, ...]
    event_names: dict[str, str] = {}  # for those that Claude Code calls otherwise
    revises = False  # whether it writes a message again as it changes, so that the last version counts
    guarded_tools: dict[str, str] = {}  # an event, and the tool that git-guard is asked about

    # Its files

    def __init__(self, home: str = "") -> None:
        self._home = home

    def at(self, home: str | None) -> Agent:
        """The same agent in another folder, or with None in the one that the settings name."""
        return type(self)(home or "")

    def home(self) -> str:
        return self._home or self.home_for(config.AGENT_HOMES[self.name].text())

    def home_for(self, setting: str) -> str:
        return dirs.absolute(setting or f"~/.{self.name}")

    def all_transcripts(self) -> dict[str, list[str]]:
        raise NotImplementedError

    def transcripts_of(self, session: str, hint: str = "") -> list[str]:
        """Every file with this id. The payload's path may name a place that the session left, or never used."""
        raise NotImplementedError

    def session_of(self, path: str) -> str | None:
        """The id, if this file is plainly a transcript of this agent's and of no other's."""
        return None

    def current(self, paths: list[str]) -> list[str]:
        """Of one session's files, all but those that the agent keeps only in passing."""
        return paths

    def heads(self, paths: list[str]) -> list[str]:
        """Of one session's files, those that do not merely continue another."""
        return paths

    def open(self, path: str, limit: int, remedy: str = "", among: Sequence[str] = ()) -> Readable:
        """A transcript as JSON Lines, with whatever among the session's files continues it. limit: of unpacking."""
        if not path.endswith(".zst"):
            return File(path)
        from ..base.zstd import Unpacked

        return Unpacked(path, limit, remedy)

    def side_files(self, transcript: str) -> Iterator[tuple[str, str, str]]:
        """The session's other files: each one's relative name, its path, and the reason if it may not be read."""
        return iter(())

    def copy_name(self, relative: str) -> str:
        return layout.side_name(relative)

    def directories_in(self, transcript: Readable, path: str = "") -> list[str]:
        """Where the session began, and where it last was."""
        found = []
        for offset, size, step in ((0, 1 << 20, 1), (max(0, transcript.size - (1 << 18)), 1 << 18, -1)):
            lines = [line for line in transcript.read(offset, size).split(b"\n") if b"cwd" in line][::step][:8]
            directories = (self.cwd_of(jsonio.record(line) or {}) for line in lines)
            found += [next((cwd for cwd in directories if isinstance(cwd, str) and "\0" not in cwd), "")]
        return [directory for directory in dict.fromkeys(map(dirs.expand, found)) if directory.startswith("/")]

    def cwd_of(self, record: Json) -> object:
        return record.get("cwd")

    def settings(self, name: str = "settings.json") -> Json:
        try:
            content = read_text(os.path.join(self.home(), name), 16 << 20, follow=True)
        except Refused:
            return {}
        if self.allows_comments:
            from ..base.jsonedit import without_comments

            content = without_comments(content.decode(errors="replace")).encode()
        return jsonio.record(content) or {}

    def retention_days(self) -> float | None:
        """None if it keeps its sessions."""
        return None

    def hook_environment(self, settings: Json) -> Json:
        """The variables that its settings give to hooks."""
        return {}

    def plugins(self, settings: Json) -> dict[str, list[Json]]:
        """Those that are on, each with its files of hooks: none, if it was not found."""
        return {}

    def faults(self, settings: Json, ours: list[tuple[str, int, int]]) -> list[str]:
        """What stands in the way of capture. ours: the event, group and place of each of our hooks in the settings."""
        return []

    # Its processes

    def running_sessions(self) -> set[str]:
        return set()

    def began(self, session: str) -> float | None:
        """When the session was made, if its id says."""
        return None

    def session_name(self, pid: int | None, session: str) -> Json | None:
        return None

    # Its records

    def messages(self, record: Json) -> Iterator[records.Message]:
        raise NotImplementedError

    def find_calls(self, replies: Iterable[bytes], wanted: set[str]) -> dict[str, Json]:
        """The name and input of the tool calls that the reader's remarks are about."""
        return {}

    def tally(self, lines: Iterable[bytes], tally: Json) -> None:
        """Adds one file's use of the model."""
        raise NotImplementedError

    def settle(self, tallies: dict[str, Json]) -> Iterator[Charge]:
        """Each call once, charged to the first session that has it. Forks come after their parents."""
        calls: dict[str, Charge] = {}
        for session, tally in tallies.items():
            for key, call in tally["calls"].items():
                first = calls.get(key)
                calls[key] = (first[0], records.final(first[1], call)) if first else (session, call)
        return iter(calls.values())

    # Restoring

    def restore_path(self, home: str, session: str, cwd: str, started_at: str) -> str:
        raise NotImplementedError

    def side_path(self, transcript: str, session: str, copy: str) -> str | None:
        """Where a copy goes back to. None if the agent has no use for it."""
        return None

    def companions(self, transcript: str, cwd: str) -> dict[str, bytes]:
        """Files without which it would not find that transcript."""
        return {}

    def builds_on(self, first: Json) -> str | None:
        """The session whose file holds the earlier history, going by a transcript's first record."""
        return None

    def resumable(self, lines: Iterable[bytes], cwd: str) -> Iterable[bytes]:
        """A copy's lines as the agent can take them back."""
        return lines


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def files_below(top: str, bounds: str) -> Iterator[tuple[str, str, str]]:
    """Each relative name, its path, and the reason if it may not be read. No link may lead out of bounds."""
    if not os.path.isdir(top):
        return
    bounds = os.path.realpath(bounds) + "/"
    pending = [("", top, ())]  # type: list[tuple[str, str, tuple[str, ...]]]
    while pending:
        relative, path, visited = pending.pop()
        if os.path.islink(path):
            path = os.path.realpath(path)
            if not path.startswith(bounds) or path in visited or (top + "/").startswith(path + "/"):
                yield relative or ".", path, "a symlink that leads out of the agent's transcripts, or in a circle"
                continue
        if not os.path.isdir(path):
            yield relative, path, ""
            continue
        try:
            names = sorted(os.listdir(path), reverse=True)
        except OSError:
            yield relative or ".", path, ""  # opening it gives the reason
            continue
        prefix, visited = relative and relative + "/", (*visited, os.path.realpath(path))
        pending += [(prefix + name, f"{path}/{name}", visited) for name in names]
