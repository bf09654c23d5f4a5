"""A session's messages in the order that a person reads them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..agents import records
from ..agents.records import Message
from ..archive import layout
from ..base import jsonio
from .session import Session, holds_records, versions

Placed = tuple[Message, str, int]  # with the file that it is from, and how many subagents deep it is


def conversation(session: Session, main: str = layout.TRANSCRIPT) -> Iterator[Placed]:
    """Each subagent follows the call that launched it. What a rewrite dropped comes last."""
    folder, seen = session.folder, set[int]()
    others = [name for name in folder.names() if holds_records(name) and name != main]
    subagents = [name for name in others if name.startswith(("agents/", "subagents/")) and name.endswith(".jsonl")]
    launched = {_launching_call(session, name) or name: name for name in subagents}

    def read(name: str, depth: int) -> Iterator[Placed]:
        messages = session.messages(folder.lines(name))
        for message in _last_versions(messages) if session.agent.revises else messages:
            if (mark := identity(message)) not in seen:
                seen.add(mark)
                yield message, name, depth
                if message.kind == records.CALL and message.key in launched:
                    yield from read(launched.pop(message.key), depth + 1)

    yield from read(main, 0)
    if main == layout.TRANSCRIPT:
        while launched:
            yield from read(launched.pop(next(iter(launched))), 1)
        for name in (version for copy in (main, *subagents) for version in versions(folder, copy)):
            yield from read(name, 0)


def _last_versions(messages: Iterable[Message]) -> Iterable[Message]:
    """Each in the place of its first."""
    return {(m.kind, number if m.key == "None" else m.key): m for number, m in enumerate(messages)}.values()


def identity(message: Message) -> int:
    """Equal for a message that the agent wrote again, or that another version holds too."""
    return hash((message.kind, message.key, message.text, message.at if message.key == "None" else None))


def _launching_call(session: Session, transcript: str) -> str | None:
    meta = transcript.removesuffix(".jsonl").removesuffix(".transcript") + ".meta.json"
    call = (jsonio.record(b"".join(session.folder.lines(meta)) or b"{}") or {}).get("toolUseId")
    return call if isinstance(call, str) else None
