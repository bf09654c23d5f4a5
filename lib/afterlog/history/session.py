"""One session, in however many hosts' folders it lies."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import agents
from ..agents.agent import Agent
from ..agents.records import NOTICE, Message
from ..archive import sessions
from ..archive.folder import Folder
from ..archive.schema import Summary
from ..base import jsonio
from ..base.errors import Refused
from ..base.jsonio import Json, members


@dataclass(eq=False)
class Session:
    copies: list[tuple[Folder, Summary]]  # with their summaries, the most recent first

    @classmethod
    def load(cls, name: str, roots: list[str]) -> Session:
        """Reads a session's copies. A damaged one is passed over if another host's is sound."""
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
    def summary(self) -> Summary:
        return self.copies[0][1]

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def agent(self) -> Agent:
        return agents.get(self.summary["agent"])

    def messages(self, lines: Iterable[bytes]) -> Iterator[Message]:
        read = self.agent.records().messages
        for line in lines:
            if (record := jsonio.record(line.strip(b"\0"))) is not None:
                yield from read(record)
                continue
            whole, rest = _salvaged(line)
            yield from (message for record in whole for message in read(record))
            if rest:
                yield Message(NOTICE, f"A damaged line: {rest}", None, None)


def _salvaged(line: bytes) -> tuple[list[Json], str]:
    """Gives the records that a line begins with, as when a newline was lost, and the text that follows them."""
    text, decoder = line.replace(b"\0", b"").decode(errors="replace").lstrip("\ufeff").strip(), json.JSONDecoder()
    found, position = [], 0
    try:
        while text.startswith("{", position):
            record, position = decoder.raw_decode(text, position)
            found.append(members(record))
    except (ValueError, RecursionError):
        pass
    return found, text[position:]
