"""What the records of a Claude Code transcript say."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json, members, objects
from .. import records
from ..records import Message, Records, Remark, ToolCall, text_of, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..tally import Counting


# Record type: the field that holds a title, and how much that kind of title is preferred.
_TITLES = {"custom-title": ("customTitle", 4), "agent-name": ("agentName", 3), "ai-title": ("aiTitle", 2)}
_SHORT_LINE = 4096
_REJECTED = ("The user doesn't want to proceed with this tool use", "Permission for this tool use was denied")
_NOT_THE_USERS = ("<system-reminder>", "<task-notification>", "<local-command-", "[Request interrupted", "Tool loaded.")


class ClaudeRecords(Records):
    def is_own(self, record: Json) -> bool:
        return "parentUuid" in record or "leafUuid" in record or ("sessionId" in record and "type" in record)

    def record_id(self, record: Json) -> object:
        return record.get("uuid") or record.get("timestamp") or record.get("messageId") or record.get("leafUuid")

    def messages(self, record: Json) -> Iterator[Message]:
        return _messages(record)

    def reader(self) -> records.Reader:
        return _Reader()

    def counting(self) -> Counting:
        from .tokens import ClaudeCounting

        return ClaudeCounting()

    def find_calls(self, replies: Iterable[bytes], wanted: set[str]) -> dict[str, ToolCall]:
        needles = [call.encode(errors="replace") for call in wanted]
        likely = (line for line in replies if len(needles) > 16 or any(needle in line for needle in needles))
        parts = (
            part for line in likely for part in parts_of(jsonio.record(line) or {}) if str(part.get("id")) in wanted
        )
        return {part["id"]: ToolCall(part.get("name"), part.get("input")) for part in parts}

    def launching_call(self, meta: Json) -> str | None:
        return call if isinstance(call := meta.get("toolUseId"), str) else None


class _Reader(records.Reader):
    def read(self, block: bytes) -> bytes:
        """Parses only the lines that it must: this is on the way of every byte."""
        facts, replies, spans = self.facts, [], []
        start = 3 if block.startswith(b"\xef\xbb\xbf") else 0
        while start < len(block):
            end = block.find(b"\n", start) + 1 or len(block)
            spans.append((start, end))
            has_firsts = "started_at" in facts and "cwd" in facts and "title" in facts
            is_users = is_plainly_a_users(block, start, end)
            if _may_hold_a_remark(block, start, end, is_users):
                self.remarks.update(_remarks(jsonio.record(block[start:end]) or {}))
            if not (has_firsts and is_users):
                line = block[start:end].removesuffix(b"\n").strip(b"\0")
                is_title = len(line) < _SHORT_LINE and (b'-title"' in line or b'"agent-name"' in line)
                if is_title or b'"assistant"' in line or not has_firsts:
                    record = jsonio.record(line) or {}
                    if record.get("type") == "assistant":
                        replies.append(line)
                    if is_title or not has_firsts:
                        field, rank = _TITLES.get(str(record.get("type")), ("", records.PROMPT_RANK))
                        self.learn(timestamp(record), record.get("cwd"), record.get(field) or _prompt(record), rank)
            start = end
        lines = (block[start:end] for start, end in reversed(spans))
        stamps = (timestamp(jsonio.record(line) or {}) for line in lines if b'"timestamp"' in line)
        self.learn(next(filter(None, stamps), None))
        return b"\n".join([*replies, b""]) if replies else b""


def is_plainly_a_users(block: bytes, start: int, end: int) -> bool:
    """Tells a user's record by its start. Most bytes are tool results, whose type comes before any nested object."""
    found = block.find(b'"type":"user"', start, min(end, start + 512))
    return found > 0 and block.find(b"{", start + 1, found) < 0


def _prompt(record: Json) -> str | None:
    """Gives what the user typed: `user` records are also tool results, commands and notices."""
    typed = (message.text for message in _messages(record) if message.kind == records.USER)
    return next((text for text in typed if not text.lstrip().startswith(("<", "/clear"))), None)


def parts_of(record: Json) -> list[Json]:
    content = members(record.get("message")).get("content")
    return [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)


def _may_hold_a_remark(block: bytes, start: int, end: int, is_compact: bool) -> bool:
    if not is_compact:
        return block.find(b'"tool_result"', start, end) > 0
    head = min(end, start + _SHORT_LINE)
    return block.find(b"the user said:", start, head) > 0 or block.find(b'},{"t', start, end) > 0


def _remarks(record: Json) -> Iterator[tuple[str, Remark]]:
    """Finds what was typed at a permission prompt: within a rejected call's result, or beside an accepted one's."""
    parts = parts_of(record) if record.get("type") == "user" else []
    was_asked = str(members(record.get("permissionDecision")).get("source", "user")).startswith("user")
    for part, following in zip(parts, [*parts[1:], {}], strict=False):
        if part.get("type") != "tool_result" or not isinstance(call := part.get("tool_use_id"), str):
            continue
        result, beside = text_of(part.get("content")), text_of([following]).strip()
        if part.get("is_error") and result.startswith(_REJECTED):
            if words := result.partition("the user said:")[2].strip():
                yield call, Remark(records.CORRECTION, words, timestamp(record))
        elif was_asked and beside and not beside.startswith(_NOT_THE_USERS):
            yield call, Remark(records.REDIRECTION, beside, timestamp(record))


def _messages(record: Json) -> Iterator[Message]:
    kind, at, uuid = record.get("type"), timestamp(record), record.get("uuid")
    if kind == "system" and isinstance(record.get("content"), str):
        yield _said(record["content"], {**record, "isMeta": record.get("subtype") != "local_command"}, uuid)
    elif kind == "attachment" and members(record.get("attachment")).get("type") == "queued_command":
        yield _said(text_of(record["attachment"].get("prompt")), record, uuid)  # typed while the agent was busy
    for number, part in enumerate(parts_of(record) if kind in ("user", "assistant") else ()):
        key, part_type = uuid and f"{uuid}/{number}", part.get("type")
        if part_type in ("tool_use", "server_tool_use"):
            text = "\n".join(records.strings_in(part.get("input")))
            yield Message(records.CALL, text, at, part.get("id"), str(part.get("name")))
        elif part_type == "tool_result":
            yield Message(records.RESULT, text_of(part.get("content")), at, part.get("tool_use_id"))
        elif part_type == "thinking":
            yield Message(records.THINKING, text_of(part.get("thinking")), at, key)
        elif text := text_of([part]):
            yield _said(text, record, key) if kind == "user" else Message(records.ASSISTANT, text, at, key)


def _said(text: str, record: Json, key: object) -> Message:
    if text.startswith(("<command-name>", "<command-message>")):
        name, arguments = (text.partition(f"<command-{tag}>")[2].partition("</command-")[0] for tag in ("name", "args"))
        text = f"{name} {arguments}".strip()
    is_notice = record.get("isMeta") or record.get("isCompactSummary") or text.lstrip().startswith(_NOT_THE_USERS)
    return Message(records.NOTICE if is_notice else records.USER, text, timestamp(record), key)
