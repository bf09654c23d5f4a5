"""What the records of a Gemini CLI chat say."""

from __future__ import annotations

from ...base.jsonio import Json, members, objects
from .. import records
from ..records import Message, Records, text_of, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..tally import Counting


_INJECTED = ("<session_context>", "<hook_context>", "<state_snapshot>")
_CONTEXT_ID = "d04923d38bb0f6017037e74183378ef4"  # the same in every chat, for what it says of the workspace
_SUMMARY_RANK = 2


class GeminiRecords(Records):
    revises = True

    def is_own(self, record: Json) -> bool:
        return "projectHash" in record or "$set" in record or record.get("type") == "gemini"

    def record_id(self, record: Json) -> object:
        """Knows a batch by its messages, and a header or a change by the fields that it sets."""
        return [entry.get("id") for entry in entries_of(record)] or sorted(members(record.get("$set", record)))

    def messages(self, record: Json) -> Iterator[Message]:
        return _messages(record)

    def reader(self) -> records.Reader:
        return _Reader()

    def counting(self) -> Counting:
        from .tokens import GeminiCounting

        return GeminiCounting()


def entries_of(record: Json) -> list[Json]:
    """Gives a record's messages. One stands alone, or in a batch: the header's, or one that is set."""
    alone = [record] if "id" in record and "type" in record else []
    return alone + objects(members(record.get("$set", record)).get("messages"))


def _messages(record: Json) -> Iterator[Message]:
    for entry in entries_of(record):
        at, key, content = timestamp(entry), entry.get("id"), entry.get("content")
        parts = [{"text": content}] if isinstance(content, str) else objects(content) or [members(content)]
        for number, thought in enumerate(objects(entry.get("thoughts"))):
            text = "\n".join(filter(None, (text_of(thought.get(field)) for field in ("subject", "description"))))
            yield Message(records.THINKING, text, at, f"{key}/{number}")
        if text := text_of([part for part in parts if not part.get("thought")]):
            speaker = {"user": records.USER, "gemini": records.ASSISTANT}.get(str(entry.get("type")), records.NOTICE)
            is_injected = key == _CONTEXT_ID or text.lstrip().startswith(_INJECTED)
            yield Message(records.NOTICE if is_injected else speaker, text, at, key)
        for call in objects(entry.get("toolCalls")) or [members(part.get("functionCall")) for part in parts]:
            if call:
                given = "\n".join(records.strings_in(call.get("args")))
                yield Message(records.CALL, given, at, call.get("id"), str(call.get("name")))
                yield from _results(objects(call.get("result")), at)
        yield from _results(parts, at)


def _results(parts: list[Json], at: str | None) -> Iterator[Message]:
    for result in filter(None, (members(part.get("functionResponse")) for part in parts)):
        yield Message(records.RESULT, "\n".join(records.strings_in(result.get("response"))), at, result.get("id"))


class _Reader(records.Reader):
    def note(self, record: Json) -> bool:
        fields = members(record.get("$set", record))
        self.learn(timestamp(fields, "startTime"), title=fields.get("summary"), rank=_SUMMARY_RANK)
        for entry in entries_of(record):
            self.learn(max(timestamp(entry) or "", self.facts.get("updated_at", "")))
        if "title" not in self.facts:
            self.learn(title=next((m.text for m in _messages(record) if m.kind == records.USER), None))
        return record.get("type") == "gemini"
