"""One session, in however many hosts' folders it lies."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .. import agents
from ..agents.agent import Agent
from ..agents.records import NOTICE, SUBAGENT, Message
from ..archive.folder import Folder
from ..archive.schema import Summary
from ..archive.summaries import Summaries
from ..base import jsonio
from ..base.errors import Refused
from ..base.jsonio import Json, members
from ..base.lines import each_line


@dataclass(eq=False)
class Session:
    copies: list[tuple[Folder, Summary]]  # with their summaries, the most recent first
    parts: list[Session] = field(default_factory=list)  # those that have folders of their own
    is_subagent: bool = False  # of a part; the others were set aside

    @classmethod
    def load(cls, name: str, roots: list[str], summaries: Summaries | None = None) -> Session:
        """Reads a session's copies. A damaged one is passed over if another host's is sound."""
        copies, summaries = [], summaries or Summaries()
        for root in roots:
            try:
                copies.append((folder := Folder(root, name), summaries.of(folder)))
            except Refused:
                if not copies and root == roots[-1]:
                    raise
        if len(copies) > 1:
            copies.sort(key=lambda copy: (copy[1]["updated_at"] or "", copy[1]["bytes"] or 0), reverse=True)
        return cls(copies)

    def take_in(self, part: Session, kind: str) -> None:
        """Adds a part, which speaks for a session that says nothing itself."""
        self.parts.append(part)
        part.is_subagent, own, its = kind == SUBAGENT, self.summary, part.summary
        if its.get("is_silent") or its["bytes"] is None:
            return
        if own.pop("is_silent", False) or own["bytes"] is None:
            own.update({"started_at": its["started_at"], "updated_at": its["updated_at"], "bytes": own["bytes"] or 0})
        own.update({"title": own["title"] or its["title"], "cwd": own["cwd"] or its["cwd"]})
        own["started_at"] = min(filter(None, (own["started_at"], its["started_at"])), default=None)
        own["updated_at"] = max(filter(None, (own["updated_at"], its["updated_at"])), default=None)
        own["redactions"] = (own["redactions"] or 0) + (its["redactions"] or 0)

    def only(self, copies: list[tuple[Folder, Summary]]) -> Session:
        """Gives the same session as some of its hosts have it."""
        return Session(copies, self.parts, self.is_subagent)

    @property
    def is_listed(self) -> bool:
        return self.summary["bytes"] is not None and not self.summary.get("is_silent")

    @property
    def has_travelled(self) -> bool:
        """Says whether a pull has brought a copy of it."""
        return any(folder.owner for folder, _ in self.copies)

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

    def relative(self, path: str) -> str:
        """Shortens a path within the session's directory."""
        cwd = self.summary["cwd"]
        return path.removeprefix(cwd.rstrip("/") + "/") if cwd else path

    def messages(self, blocks: Iterable[bytes]) -> Iterator[Message]:
        """Gives what some of a file's lines say."""
        return self.agent.records().conversation(entries(blocks))


def entries(blocks: Iterable[bytes]) -> Iterator[Json | Message]:
    """Gives the records in some lines, and a notice for each that is damaged."""
    for line in each_line(blocks):
        if (record := jsonio.padded_record(line)) is not None:
            yield record
            continue
        whole, rest = _salvaged(line)
        yield from whole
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
