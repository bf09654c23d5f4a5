"""What afterlog asks of an agent, and the answers that suit most."""

from __future__ import annotations

import os

from .. import config, jsonio
from ..archive import layout
from ..errors import Refused
from ..guarded import File, read_text
from ..jsonio import Json
from . import records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..guarded import Readable

    Charge = tuple[str, list[Any]]  # a session, and a call as in a tally

# In Claude Code's names, which every agent's events are given.
ARCHIVE_EVENTS = ("Stop", "StopFailure", "SubagentStop", "PreCompact", "SessionEnd")


class Agent:
    name: str
    title: str
    resume: tuple[str, ...]  # what stands between the program and a session's id
    headless: tuple[str, ...]  # arguments with which it takes no terminal
    reader: type[records.Reader]
    hooks_file = "settings.json"  # in its home
    allows_comments = False  # in that file
    hook_events: tuple[str, ...]
    guarded_tools: dict[str, str] = {}  # an event, and the tool that git-guard is asked about

    # Its files

    def home(self) -> str:
        raise NotImplementedError

    def all_transcripts(self) -> dict[str, list[str]]:
        raise NotImplementedError

    def transcripts_of(self, session: str, hint: str = "") -> list[str]:
        """Every file with this id. The payload's path may name a place that the session left, or never used."""
        raise NotImplementedError

    def open(self, path: str, limit: int) -> Readable:
        """A transcript as JSON Lines. limit: the most that may be unpacked."""
        return File(path)

    def side_files(self, transcript: str) -> Iterator[tuple[str, str, str]]:
        """The session's other files: each one's relative name, its path, and the reason if it may not be read."""
        return iter(())

    def copy_name(self, relative: str) -> str:
        return layout.side_name(relative)

    def directories_in(self, transcript: Readable, path: str = "") -> list[str]:
        """Where the session began, and where it last was."""
        found = []
        for offset, size, step in ((0, 1 << 20, 1), (max(0, transcript.size - (1 << 18)), 1 << 18, -1)):
            lines = [line for line in transcript.read(offset, size).split(b"\n") if b'"cwd"' in line][::step][:8]
            directories = (self.cwd_of(jsonio.record(line) or {}) for line in lines)
            found += [next((cwd for cwd in directories if isinstance(cwd, str) and "\0" not in cwd), "")]
        return [directory for directory in dict.fromkeys(map(config.expand, found)) if directory.startswith("/")]

    def cwd_of(self, record: Json) -> object:
        return record.get("cwd")

    def settings(self, name: str = "settings.json") -> Json:
        try:
            return jsonio.record(read_text(os.path.join(self.home(), name), 16 << 20, follow=True)) or {}
        except Refused:
            return {}

    def retention_days(self) -> float | None:
        """None if it keeps its sessions."""
        return None

    def plugins(self, settings: Json) -> dict[str, list[Json]]:
        """Those that are on, each with its files of hooks."""
        return {}

    def faults(self, settings: Json) -> list[str]:
        """What in its hooks file stands in the way of capture."""
        return []

    # Its processes

    def running_sessions(self) -> set[str]:
        return set()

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

    def source_name(self, copy: str) -> str | None:
        """The reverse of copy_name. None if the agent has no use for the file."""
        return None

    def resumable(self, lines: Iterable[bytes], cwd: str) -> Iterable[bytes]:
        """A copy's lines as the agent can take them back."""
        return lines


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
