"""What the entries of a pi session say. They form a tree, by id and parentId."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json, members, objects
from .. import edition, records
from ..records import Message, Records, text_of, timestamp
from ..words import Additions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from ..actions import Action
    from ..tally import Counting

_ADDITIONS = Additions(tags=("file", "skill"), openings=())


class PiRecords(Records):
    def is_own(self, record: Json) -> bool:
        return record.get("type") == "session" and "cwd" in record and "id" in record

    def record_id(self, record: Json) -> object:
        return record.get("id") or record.get("timestamp")  # the first version of the format has no ids

    def messages(self, record: Json) -> Iterator[Message]:
        at, key, message = timestamp(record), record.get("id"), members(record.get("message"))
        role, content = message.get("role"), message.get("content")
        if role == "user":
            for piece, is_typed in _ADDITIONS.split(text_of(content)):
                yield Message(records.USER if is_typed else records.NOTICE, piece, at, key)
        elif role == "assistant":
            yield from _reply(message, at, key)
        elif role == "toolResult":
            yield records.result(text_of(content), at, message.get("toolCallId"), bool(message.get("isError")))
        elif role == "bashExecution":  # the user's own, typed after a !
            yield Message(records.USER, f"! {text_of(message.get('command'))}", at, key)
            yield Message(records.NOTICE, text_of(message.get("output")), at, key)
        elif text := text_of(content or record.get("content") or record.get("summary")):
            yield Message(records.NOTICE, text, at, key)

    def conversation(self, entries: Iterable[Json | Message]) -> Iterator[Message]:
        """Gives every branch as it was written, and says where one goes on from an earlier point."""
        seen, last = set(), None
        for entry in entries:
            if isinstance(entry, Message):
                yield entry
                continue
            if "parentId" in entry:
                parent, key = str(entry["parentId"]), str(entry.get("id"))
                if last and parent != last and (parent in seen or entry["parentId"] is None):
                    yield Message(records.NOTICE, records.WENT_BACK, timestamp(entry), key)
                seen.add(last := key)
            yield from self.messages(entry)

    def action(self, call: Message) -> Action:
        from ..actions import Action, edit_of, text

        given = members(call.input)
        if call.tool == "bash":
            return Action(script=text(given.get("command")))
        if call.tool == "write":
            return Action(edit_of(given.get("path"), "", given.get("content")))
        pairs = (objects(given.get("edits")) or [given]) if call.tool == "edit" else []
        return Action(
            [e for pair in pairs for e in edit_of(given.get("path"), pair.get("oldText"), pair.get("newText"))]
        )

    def reader(self) -> records.Reader:
        return _Reader(self)

    def counting(self) -> Counting:
        from .tokens import PiCounting

        return PiCounting()


def _reply(message: Json, at: str | None, key: object) -> Iterator[Message]:
    for number, part in enumerate(objects(message.get("content"))):
        if part.get("type") == "toolCall":
            yield records.call(part.get("name"), part.get("arguments"), at, part.get("id"))
        elif part.get("type") == "thinking":
            yield Message(records.THINKING, text_of(part.get("thinking")), at, f"{key}/{number}")
        else:
            yield Message(records.ASSISTANT, text_of(part.get("text")), at, f"{key}/{number}")
    if error := text_of(message.get("errorMessage")):
        yield Message(records.NOTICE, error, at, key)


def unsigned(line: bytes, is_changed: Callable[[int, Json], bool]) -> bytes:
    """Takes the signature off each changed thinking block. The API would refuse it; pi sends it as text instead."""
    record = jsonio.record(line) if b'"thinkingSignature"' in line else None
    parts = objects(members((record or {}).get("message")).get("content"))
    changed = [part for number, part in enumerate(parts) if "thinkingSignature" in part and is_changed(number, part)]
    for part in changed:
        del part["thinkingSignature"]
    return jsonio.dumps(record) + line[len(line.rstrip(b"\r\n")) :] if changed else line


class _Reader(records.Reader):
    def __init__(self, shape: Records) -> None:
        super().__init__(edition.of_facts("pi"))
        self._shape = shape

    def note(self, record: Json) -> bool:
        kind = record.get("type")
        self.learn(timestamp(record), record.get("cwd") if kind == "session" else None)
        if kind == "session_info":
            self.learn(title=record.get("name"), rank=records.GIVEN_RANK)
        self.learn_from(self._shape.messages(record))
        return members(record.get("message")).get("role") == "assistant"
