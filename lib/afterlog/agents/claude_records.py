"""What the records of a Claude Code transcript say."""

from __future__ import annotations

from ..base import jsonio
from ..base.jsonio import Json, members, objects
from . import records
from .records import Message, text_of, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from .base import Charge

# Record type: the field that holds a title, and how much that kind of title is preferred.
_TITLES = {"custom-title": ("customTitle", 4), "agent-name": ("agentName", 3), "ai-title": ("aiTitle", 2)}
_SHORT_LINE = 4096
_REJECTED = ("The user doesn't want to proceed with this tool use", "Permission for this tool use was denied")
_NOT_THE_USERS = ("<system-reminder>", "<task-notification>", "<local-command-", "[Request interrupted", "Tool loaded.")
_COUNTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_LINKS = ("parentUuid", "logicalParentUuid", "leafUuid")


class Reader(records.Reader):
    def responses(self, block: bytes) -> bytes:
        """Parses only the lines that it must: this is on the way of every byte."""
        facts, replies, spans = self.facts, [], []
        start = 3 * block.startswith(b"\xef\xbb\xbf")
        while start < len(block):
            end = block.find(b"\n", start) + 1 or len(block)
            spans.append((start, end))
            has_firsts = "started_at" in facts and "cwd" in facts and "title" in facts
            is_users = _is_plainly_a_users(block, start, end)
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


def _is_plainly_a_users(block: bytes, start: int, end: int) -> bool:
    """Most bytes are tool results, and their type comes before any nested object: no need to read on."""
    found = block.find(b'"type":"user"', start, min(end, start + 512))
    return found > 0 and block.find(b"{", start + 1, found) < 0


def _prompt(record: Json) -> str | None:
    """What the user typed: `user` records are also tool results, commands and notices."""
    typed = (message.text for message in messages(record) if message.kind == records.USER)
    return next((text for text in typed if not text.lstrip().startswith(("<", "/clear"))), None)


def _parts(record: Json) -> list[Json]:
    content = members(record.get("message")).get("content")
    return [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)


def _may_hold_a_remark(block: bytes, start: int, end: int, is_compact: bool) -> bool:
    if not is_compact:
        return block.find(b'"tool_result"', start, end) > 0
    head = min(end, start + _SHORT_LINE)
    return block.find(b"the user said:", start, head) > 0 or block.find(b'},{"t', start, end) > 0


def _remarks(record: Json) -> Iterator[tuple[str, tuple[str, str, str | None]]]:
    """What the user typed at a permission prompt: within a rejected call's result, or beside an accepted one's."""
    parts = _parts(record) if record.get("type") == "user" else []
    was_asked = str(members(record.get("permissionDecision")).get("source", "user")).startswith("user")
    for part, following in zip(parts, [*parts[1:], {}], strict=False):
        if part.get("type") != "tool_result" or not isinstance(call := part.get("tool_use_id"), str):
            continue
        result, beside = text_of(part.get("content")), text_of([following]).strip()
        if part.get("is_error") and result.startswith(_REJECTED):
            if words := result.partition("the user said:")[2].strip():
                yield call, ("CorrectiveFeedback", words, timestamp(record))
        elif was_asked and beside and not beside.startswith(_NOT_THE_USERS):
            yield call, ("AcceptedRedirection", beside, timestamp(record))


def find_calls(replies: Iterable[bytes], wanted: set[str]) -> dict[str, Json]:
    needles = [call.encode(errors="replace") for call in wanted]
    found = (jsonio.record(line) or {} for line in replies if len(needles) > 16 or any(n in line for n in needles))
    return {part["id"]: part for record in found for part in _parts(record) if str(part.get("id")) in wanted}


def messages(record: Json) -> Iterator[Message]:
    kind, at, uuid = record.get("type"), timestamp(record), record.get("uuid")
    if kind == "system" and isinstance(record.get("content"), str):
        yield _said(record["content"], {**record, "isMeta": record.get("subtype") != "local_command"}, uuid)
    elif kind == "attachment" and members(record.get("attachment")).get("type") == "queued_command":
        yield _said(text_of(record["attachment"].get("prompt")), record, uuid)  # typed while the agent was busy
    for number, part in enumerate(_parts(record) if kind in ("user", "assistant") else ()):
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


def tally(lines: Iterable[bytes], tally: Json) -> None:
    model = at = last_call = None
    timed = b"{}"  # a total has no time of its own
    for line in lines:
        timed = line if line.rfind(b'"timestamp"') > 0 else timed
        if _is_plainly_a_users(line, 0, len(line)):
            continue
        if not (b'"usage"' in line or b'"cost-state"' in line or b'"model_call"' in line):
            continue
        record = jsonio.record(line.strip(b"\0")) or {}
        kind, reply, call = record.get("type"), members(record.get("message")), members(record.get("attachment"))
        at = timestamp(record) or at
        if "forkedFrom" in record:
            tally["parent"] = True
        if kind == "assistant" and reply.get("model") != "<synthetic>" and (usage := members(reply.get("usage"))):
            last_call = str(reply.get("id") or record.get("requestId") or record.get("uuid") or line[-200:])
            counts = [usage.get(field) for field in _COUNTS]
            records.count_call(tally, last_call, at, reply.get("model"), counts, record.get("costUSD"))
        elif call.get("type") == "model_call":  # a compaction: the question names the model, the answer has the usage
            model, answer = members(call.get("sent")).get("model", model), members(call.get("came"))
            if usage := members(answer.get("usage")):
                counts = [usage.get(field) for field in _COUNTS]
                records.count_call(tally, answer.get("requestId") or record.get("uuid"), at, model, counts)
        elif kind == "cost-state":
            costs = {name: members(use).get("costUSD") for name, use in members(record.get("modelUsage")).items()}
            costs = costs or {"unknown": record.get("totalCostUSD")}
            costs = {name: cost for name, cost in costs.items() if records.dollars(cost) is not None}
            when = timestamp(jsonio.record(timed) or {}) or at
            tally["running"].append([str(record.get("startTime")), when, last_call, costs])


def costs(tallies: dict[str, Json]) -> Iterator[Charge]:
    """The client's totals run on through resumes, and into a fork, which keeps their start time too."""
    earlier: dict[str, list[list[Any]]] = {}
    counted: set[str] = set()
    for session, tally in tallies.items():
        calls, reached = tally["calls"], dict[str, Json]()
        began = min((call[0] for key, call in calls.items() if key not in counted and call[0]), default="9")
        for start, at, _, totals in sorted(tally["running"], key=lambda state: sum(state[3].values())):
            if start not in reached:
                inherited = (
                    parents
                    for _, then, last_call, parents in earlier.get(start, [])
                    if last_call in calls and (then or "") <= began and sum(parents.values()) <= sum(totals.values())
                )
                reached[start] = dict(max(inherited, key=lambda parents: sum(parents.values()), default={}))
            for model, total in totals.items():
                if (added := total - reached[start].get(model, 0)) > 0:
                    reached[start][model] = total
                    yield session, [at, model, 0, 0, 0, 0, added]
        counted.update(calls)
        for state in tally["running"]:
            earlier.setdefault(state[0], []).append(state)


def resumable(lines: Iterable[bytes], cwd: str) -> Iterator[bytes]:
    """The API refuses a thinking block whose text no longer fits its signature."""
    bypassed: dict[str, object] = {}  # a dropped record's uuid: its parent's
    for line in lines:
        record = jsonio.record(line) if bypassed or b'"thinking"' in line else None
        if not record:
            yield line
            continue
        links = {field: bypassed[record[field]] for field in _LINKS if str(record.get(field)) in bypassed}
        record |= links
        parts = _parts(record) if record.get("type") == "assistant" else []
        kept = [part for part in parts if not (part.get("type") == "thinking" and _was_masked(part))]
        if parts and not kept:
            bypassed[str(record.get("uuid"))] = record.get("parentUuid")
            continue
        if kept != parts:
            record["message"]["content"] = kept
        yield jsonio.dumps(record) + b"\n" if links or kept != parts else line


def _was_masked(thinking: Json) -> bool:
    """A ~ that the model wrote for a path cannot be told from ours. One before a word or a number can."""
    text = text_of(thinking.get("thinking"))
    has_home = any(not (after[:1].isalnum() or after[:2].strip().isdigit()) for after in text.split("~")[1:])
    return has_home or "[REDACTED:" in text + text_of(thinking.get("signature"))
