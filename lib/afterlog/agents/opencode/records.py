"""What the rows of an OpenCode session say. A message is an envelope, and what is said is in its parts."""

from __future__ import annotations

from ...base.jsonio import Json, members
from .. import edition, records
from ..records import Message, text_of, timestamp
from ..rows import RowRecords, row_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..actions import Action
    from ..tally import Counting

_UNTITLED = ("New session - ", "Child session - ")


class OpenCodeRecords(RowRecords):
    tables = ("session", "message", "part", "session_message")

    def messages(self, record: Json) -> Iterator[Message]:
        at, key, data = timestamp(record), row_of(record).get("id"), data_of(record)
        if record.get("table") == "part":
            yield from _said_in(data, record.get("role"), at, key)
        elif record.get("table") == "session_message":
            yield Message(records.NOTICE, "\n".join(records.strings_in(data)), at, key)
        elif error := text_of(members(members(data.get("error")).get("data")).get("message")):
            yield Message(records.NOTICE, error, at, key)

    def undone(self, latest: list[Json]) -> set[object]:
        """Finds the messages that were taken back.

        OpenCode deletes them at the next prompt, which then follows an earlier message than the one before it.
        """
        messages = {str(row_of(record).get("id")): record for record in latest if record.get("table") == "message"}
        key = max(messages, key=lambda key: (timestamp(messages[key]) or "", key), default=None)
        session = row_of(messages[key]).get("session_id") if key else None
        while key in messages:
            key = text_of(messages.pop(key).get("follows"))
        if key != session:  # a line is missing or masked, so there is no telling
            return set()
        rows = ((record, row_of(record)) for record in latest)
        return {self.record_id(record) for record, row in rows if str(row.get("message_id", row.get("id"))) in messages}

    def owner(self, name: str, first: Iterable[Json]) -> tuple[str, str] | None:
        header = next(iter(first), {})
        parent = row_of(header).get("parent_id") if header.get("table") == "session" else None
        return records.as_subagent(name, [parent])

    def action(self, call: Message) -> Action:
        from ..actions import Action, edit_of, patch_edits, text

        given = members(call.input)
        if call.tool == "bash":
            return Action(script=text(given.get("command")), directory=text(given.get("workdir")))
        if call.tool == "write":
            return Action(edit_of(given.get("filePath"), "", given.get("content")))
        if call.tool == "edit":
            return Action(edit_of(given.get("filePath"), given.get("oldString"), given.get("newString")))
        return Action(list(patch_edits(text(given.get("patchText")))) if call.tool == "apply_patch" else [])

    def reader(self) -> records.Reader:
        return _Reader(self)

    def counting(self) -> Counting:
        from .tokens import OpenCodeCounting

        return OpenCodeCounting()


def data_of(record: Json) -> Json:
    return members(row_of(record).get("data"))


def _said_in(part: Json, role: object, at: str | None, key: object) -> Iterator[Message]:
    kind = part.get("type")
    if kind == "text":
        speaker = records.USER if role == "user" else records.ASSISTANT
        yield Message(records.NOTICE if part.get("synthetic") else speaker, text_of(part.get("text")), at, key)
    elif kind == "reasoning":
        yield Message(records.THINKING, text_of(part.get("text")), at, key)
    elif kind == "subtask":
        yield Message(records.USER, text_of(part.get("prompt")), at, key)
    elif kind == "tool":
        state, call = members(part.get("state")), part.get("callID")
        yield records.call(part.get("tool"), state.get("input"), at, call)
        if state.get("status") in ("completed", "error"):
            metadata = members(state.get("metadata"))
            has_failed = state["status"] == "error" or bool(metadata.get("exit"))
            result = records.result(text_of(state.get("output") or state.get("error")), at, call, has_failed)
            result.launched = text_of(metadata.get("sessionId"))
            yield result


class _Reader(records.Reader):
    def __init__(self, shape: RowRecords) -> None:
        super().__init__(edition.of_facts("opencode"))
        self._shape = shape

    def note(self, record: Json) -> bool:
        self.learn(timestamp(record), record.get("cwd"))
        title = text_of(row_of(record).get("title"))
        if record.get("table") == "session" and not title.startswith(_UNTITLED):
            self.learn(title=title, rank=records.GENERATED_RANK)
        said = list(self._shape.messages(record))
        self.learn_from(said)
        if record.get("table") == "session_message":
            self.facts["has_conversation"] = True  # for all we know
        return any(message.kind == records.ASSISTANT and message.text for message in said)
