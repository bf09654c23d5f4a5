"""A session's messages in the order that a person reads them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..agents import records
from ..agents.records import Message
from ..archive import layout
from ..base import jsonio
from .session import Session

Placed = tuple[Message, str, int]  # with the file that it is from, and how many subagents deep it is
_ELSEWHERE = "../"  # begins the name of a file in the folder of one of the session's parts
_DEEPEST = 50  # subagents below that come after the rest


class SessionFile(NamedTuple):
    """One of a session's files, in its own folder or in a part's."""

    holder: Session
    name: str
    shown: str

    @property
    def is_subagents(self) -> bool:
        """Knows a subagent's transcript, and an earlier version of one."""
        return self.holder.is_subagent or not layout.is_main_transcript(self.name)


def conversation(
    session: Session, main: str = layout.TRANSCRIPT, wanted: Callable[[bytes], bool] | None = None
) -> Iterator[Placed]:
    """Gives every message. A subagent follows the call that launched it, and what a rewrite dropped comes last.

    wanted: says of a block of lines whether it has to be read.
    """
    telling = _Telling(session, wanted)
    yield from telling.read(SessionFile(session, main, main), 0)
    if main == layout.TRANSCRIPT:
        yield from telling.rest()


def files(session: Session) -> Iterator[SessionFile]:
    yield from (SessionFile(session, name, name) for name in session.folder.names())
    for part in session.parts:
        yield from (SessionFile(part, name, f"{_ELSEWHERE}{part.name}/{name}") for name in part.folder.names())


def heading_of(placed: Placed, main: str = layout.TRANSCRIPT) -> str:
    """Says where a message is from. Those of the main conversation need no heading."""
    message, name, depth = placed
    part, _, inner = name.removeprefix(_ELSEWHERE).partition("/") if name.startswith(_ELSEWHERE) else ("", "", name)
    if name == main and not depth:
        return ""
    if name != main and layout.is_version(inner):
        return f"Dropped by a rewrite, kept in {name}"
    if not depth:
        return f"Set aside by the agent, kept in {part}"
    return f"Subagent {message.subagent}".removesuffix(" -")


def identity(message: Message) -> int:
    """Hashes a message, alike for one that the agent wrote again or that another version holds too."""
    return hash((_gist(message), message.key, None if message.key else message.at))


def _gist(message: Message) -> int:
    """Hashes what is said, whatever its id and time. A subagent's prompt may have become a notice."""
    return hash((records.NOTICE if message.kind == records.USER else message.kind, message.text))


class _Telling:
    def __init__(self, session: Session, wanted: Callable[[bytes], bool] | None) -> None:
        self._wanted = wanted
        self._seen: set[int] = set()
        self._gists: set[int] = set()
        self._calls: set[str] = set()
        every = list(files(session))
        self._earlier = [file for file in every if _is_earlier(file, session)]
        self._untold = {file.shown: file for file in every if _is_a_subagents_copy(file)}
        # Each subagent's file, by the subagent's id and by that of the call that launched it.
        self._by_id = {_subagent_id(file.holder, _own_name(file)): file for file in self._untold.values()}
        self._by_call = {call: file for file in self._untold.values() if (call := _launching_call(file))}

    def rest(self) -> Iterator[Placed]:
        for file in list(self._untold.values()):
            yield from self._subagent(file, 1)
        for file in sorted(self._earlier, key=lambda file: (file.is_subagents, len(file.shown), file.shown)):
            yield from self.read(file, 0)

    def read(self, file: SessionFile, depth: int) -> Iterator[Placed]:
        messages = file.holder.messages(filter(self._wanted, file.holder.folder.blocks(file.name)))
        is_subagents = file.is_subagents
        own_id, holders_id = (_subagent_id(file.holder, name) for name in (_own_name(file), file.holder.name))
        for message in self._without_replay(messages) if file.holder.is_subagent else messages:
            is_relayed = not is_subagents and message.subagent not in ("", holders_id)
            own_file = self._by_id.get(message.subagent if is_relayed else message.launched)
            yield from self._subagent(own_file, depth + 1)
            if message.kind not in (records.CALL, records.RESULT) and (not message.text or message.text.isspace()):
                continue
            mark = identity(message)
            if mark in self._seen or (is_relayed and own_file and _gist(message) in self._gists):
                continue
            self._seen.add(mark)
            self._gists.add(_gist(message))
            if is_subagents:
                message.subagent = own_id
            # An agent wrote a subagent's prompt. Programs know that by its file, if that is one of the session's own.
            if message.kind == records.USER and (is_relayed or file.holder.is_subagent):
                message.kind = records.NOTICE
            yield message, file.shown, depth + is_relayed
            if message.kind == records.CALL:
                self._calls.add(message.key)
                yield from self._subagent(self._by_call.get(message.key), depth + 1)

    def _subagent(self, file: SessionFile | None, depth: int) -> Iterator[Placed]:
        if file and depth <= _DEEPEST and self._untold.pop(file.shown, None):
            yield from self.read(file, depth)

    def _without_replay(self, messages: Iterable[Message]) -> Iterator[Message]:
        """Leaves out the history with which a subagent may begin, under new times. That ends at its own task."""
        is_replay = True
        for message in messages:
            is_a_tools = message.kind in (records.CALL, records.RESULT)
            is_known = message.key in self._calls if is_a_tools else _gist(message) in self._gists
            is_replay = is_replay and (is_known or message.kind == records.NOTICE)
            if not (is_replay and is_known):
                yield message


def _is_a_subagents_copy(file: SessionFile) -> bool:
    return layout.is_subagent(file.name) or (file.holder.is_subagent and file.name == layout.TRANSCRIPT)


def _is_earlier(file: SessionFile, session: Session) -> bool:
    """Knows a version of a transcript, and one that was set aside."""
    if file.name == layout.TRANSCRIPT:
        return file.holder is not session and not file.holder.is_subagent
    return layout.is_version(file.name) and layout.holds_records(file.name)


def _own_name(file: SessionFile) -> str:
    return file.holder.name if file.name == layout.TRANSCRIPT else file.name


def _subagent_id(holder: Session, name: str) -> str:
    return holder.agent.records().subagent_id(layout.subagent_stem(name).rpartition("/")[2])


def _launching_call(file: SessionFile) -> str | None:
    meta = b"".join(file.holder.folder.lines(layout.subagent_stem(file.name) + layout.META))
    return file.holder.agent.records().launching_call(jsonio.record(meta or b"{}") or {})
