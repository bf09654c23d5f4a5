"""One session, in however many hosts' folders it lies, and which of its files hold what."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import agents
from ..agents.base import Agent
from ..agents.records import NOTICE, Message
from ..archive import layout, sessions
from ..archive.folder import Folder
from ..base import jsonio
from ..base.errors import Refused
from ..base.jsonio import Json, members


@dataclass(eq=False)
class Session:
    copies: list[tuple[Folder, Json]]  # with their summaries, the most recent first

    @classmethod
    def load(cls, name: str, roots: list[str]) -> Session:
        """A damaged copy is passed over if another host has a sound one."""
        copies = []
        for root in roots:
            try:
                copies.append((folder := Folder(root, name), sessions.summary(folder, only_sound=True)))
            except Refused:
                if not copies and root == roots[-1]:
                    raise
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
            if (record := jsonio.record(line.strip(b"\0"))) is not None:
                yield from read(record)
                continue
            whole, rest = _salvaged(line)
            yield from (message for record in whole for message in read(record))
            if rest:
                yield Message(NOTICE, f"A damaged line: {rest}", None, None)


def _salvaged(line: bytes) -> tuple[list[Json], str]:
    """The records that a line begins with, as when a newline was lost, and the text that follows them."""
    text, decoder = line.replace(b"\0", b"").decode(errors="replace").lstrip("\ufeff").strip(), json.JSONDecoder()
    found, position = [], 0
    try:
        while text.startswith("{", position):
            record, position = decoder.raw_decode(text, position)
            found.append(members(record))
    except (ValueError, RecursionError):
        pass
    return found, text[position:]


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
