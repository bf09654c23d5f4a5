"""What the records of a Codex rollout say."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json, members
from .. import records
from ..records import Message, Records, text_of, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..tally import Counting


_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call")
_INJECTED = ("# AGENTS.md", "<environment_context", "<user_instructions", "<turn_aborted", "<subagent_", "<skill")
_THREAD_NAME_RANK = 4


class CodexRecords(Records):
    def is_own(self, record: Json) -> bool:
        """Knows an envelope, and the header of an early rollout."""
        is_envelope = record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record
        return is_envelope or "record_type" in record or record.keys() >= {"id", "timestamp", "instructions"}

    def record_id(self, record: Json) -> object:
        """Uses the item's own id if it has one, since a fork writes many records at one time."""
        item = _item(record)
        return item.get("id") or item.get("call_id") or record.get("timestamp")

    def reader(self) -> records.Reader:
        return _Reader(self)

    def counting(self) -> Counting:
        from .tokens import CodexCounting

        return CodexCounting()

    def cwd_of(self, record: Json) -> object:
        if record.get("type") in ("session_meta", "turn_context"):
            return members(record.get("payload")).get("cwd")
        text = text_of(_item(record).get("content"))  # early rollouts have it nowhere else
        return text.partition("<cwd>")[2].partition("</cwd>")[0] or None if text.startswith("<environment_") else None

    def messages(self, record: Json) -> Iterator[Message]:
        item, at = _item(record), timestamp(record)
        kind, call = str(item.get("type")), item.get("call_id") or item.get("id")
        if kind == "message" and (text := text_of(item.get("content"))):
            speaker = {"user": records.USER, "assistant": records.ASSISTANT}.get(str(item.get("role")), records.NOTICE)
            is_injected = speaker == records.USER and (_is_the_clients(item) or text.lstrip().startswith(_INJECTED))
            yield Message(records.NOTICE if is_injected else speaker, text, at, item.get("id"))
        elif kind == "reasoning" and (text := text_of(item.get("summary")) or text_of(item.get("content"))):
            yield Message(records.THINKING, text, at, item.get("id"))
        elif kind in _CALLS:
            given = _decoded(item.get("arguments") or item.get("input") or item.get("action"))
            yield Message(records.CALL, "\n".join(records.strings_in(given)), at, call, str(item.get("name", kind)))
        elif kind.endswith("_call_output"):
            output = _decoded(item.get("output"))
            text = text_of(members(output).get("output", output)) or text_of(item.get("output"))
            yield Message(records.RESULT, text, at, call)
        elif kind == "compacted" and (text := text_of(members(record.get("payload")).get("message"))):
            yield Message(records.NOTICE, text, at, None)


class _Reader(records.Reader):
    def __init__(self, shape: CodexRecords) -> None:
        super().__init__()
        self._shape = shape

    def note(self, record: Json) -> bool:
        payload, item = members(record.get("payload")), _item(record)
        self.learn(timestamp(record), self._shape.cwd_of(record))
        if payload.get("type") == "thread_name_updated":
            self.learn(title=payload.get("thread_name"), rank=_THREAD_NAME_RANK)
        elif "title" not in self.facts:
            self.learn(title=next((m.text for m in self._shape.messages(record) if m.kind == records.USER), None))
        return item.get("role") == "assistant" or item.get("type") in ("reasoning", *_CALLS)


def _item(record: Json) -> Json:
    """Takes an item out of its envelope. Early rollouts have none."""
    return members(record.get("payload")) if record.get("type") == "response_item" else record


def _is_the_clients(message: Json) -> bool:
    """Says whether the client wrote a user's message. Newer ones note where each part came from."""
    kinds = members(message.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
    return isinstance(kinds, list) and bool(kinds) and not any(str(k).startswith(("user.", "unknown")) for k in kinds)


def _decoded(value: object) -> object:
    """Decodes JSON inside a string, as arguments and older clients' results are."""
    is_object = isinstance(value, str) and value.startswith("{")
    return (jsonio.record(str(value).encode(errors="replace")) if is_object else None) or value
