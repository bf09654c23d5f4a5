"""A session's messages in the order that a person reads them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..agents import records
from ..agents.records import Message
from ..archive import layout
from ..base import jsonio
from .session import Session

Placed = tuple[Message, str, int]  # with the file that it is from, and how many subagents deep it is


def conversation(session: Session, main: str = layout.TRANSCRIPT) -> Iterator[Placed]:
    """Gives every message. A subagent follows the call that launched it, and what a rewrite dropped comes last."""
    folder, seen = session.folder, set[int]()
    subagents = list(filter(layout.is_subagent, folder.names()))
    launched = {_launching_call(session, name) or name: name for name in subagents}

    def read(name: str, depth: int) -> Iterator[Placed]:
        messages = session.messages(folder.lines(name))
        for message in _last_versions(messages) if session.agent.records().revises else messages:
            if (mark := identity(message)) not in seen:
                seen.add(mark)
                yield message, name, depth
                if message.kind == records.CALL and message.key in launched:
                    yield from read(launched.pop(message.key), depth + 1)

    yield from read(main, 0)
    if main == layout.TRANSCRIPT:
        while launched:
            yield from read(launched.pop(next(iter(launched))), 1)
        for name in (version for copy in (main, *subagents) for version in folder.versions(copy)):
            yield from read(name, 0)


def _last_versions(messages: Iterable[Message]) -> Iterable[Message]:
    """Gives each message's last version, in the place of its first."""
    return {(m.kind, number if m.key == "None" else m.key): m for number, m in enumerate(messages)}.values()


def identity(message: Message) -> int:
    """Hashes a message, alike for one that the agent wrote again or that another version holds too."""
    return hash((message.kind, message.key, message.text, message.at if message.key == "None" else None))


def _launching_call(session: Session, transcript: str) -> str | None:
    meta = b"".join(session.folder.lines(layout.subagent_stem(transcript) + layout.META))
    return session.agent.records().launching_call(jsonio.record(meta or b"{}") or {})
