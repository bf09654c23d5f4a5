"""One session, in however many hosts' folders it lies, and which of its files hold what."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import agents, jsonio
from ..agents.base import Agent
from ..agents.records import Message
from ..archive import layout, sessions
from ..archive.folder import Folder
from ..jsonio import Json


@dataclass
class Session:
    copies: list[tuple[Folder, Json]]  # with their summaries, the most recent first

    @classmethod
    def load(cls, name: str, roots: list[str]) -> Session:
        copies = [(folder, sessions.summary(folder)) for folder in (Folder(root, name) for root in roots)]
        if len(copies) > 1:
            copies.sort(key=lambda copy: (copy[1]["updated_at"] or "", copy[1]["bytes"] or 0), reverse=True)
        return cls(copies)

    @property
    def folder(self) -> Folder:
        return self.copies[0][0]

    @property
    def summary(self) -> Json:
        return self.copies[0][1]

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def agent(self) -> Agent:
        return agents.get(self.summary["agent"])

    def messages(self, lines: Iterable[bytes]) -> Iterator[Message]:
        read = self.agent.messages
        for line in lines:
            yield from read(jsonio.record(line.strip(b"\0")) or {})


def holds_records(name: str) -> bool:
    """A transcript, the main one or a subagent's, or an earlier version of one."""
    return name.endswith((".jsonl", ".record")) and name != layout.RESPONSES and not layout.is_ledger(name)


def holds_output(name: str) -> bool:
    """The only whole copy of a long result, or the session's notes."""
    return name.removeprefix(layout.VERSIONS).startswith(("tool-results", "session-memory"))


def versions(folder: Folder, name: str = layout.TRANSCRIPT) -> list[str]:
    """Oldest first."""
    found: list[str] = []
    while folder.size(version := layout.version_name(name, len(found) + 1)) is not None:
        found.append(version)
    return found
