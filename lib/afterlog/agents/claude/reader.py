"""Finds the replies and the facts in a Claude Code transcript. It is on the way of every byte, so it parses little."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json, members
from .. import edition, records
from ..records import Records, Remark, in_utc, text_of, timestamp
from .records import ADDITIONS, PLAN, REJECTED, is_plainly, is_plainly_a_users, messages, parts_of, reason_for_rejecting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


# Record type: the field that holds a title, and how much that kind of title is preferred.
_TITLES = {
    "custom-title": ("customTitle", records.GIVEN_RANK),
    "agent-name": ("agentName", records.AGENT_NAME_RANK),
    "ai-title": ("aiTitle", records.GENERATED_RANK),
}
# Those that say nothing, and have none of the fields by which the client's records are known.
_BOOKKEEPING = ("file-history-snapshot", "file-history-delta", "summary", "queue-operation", *_TITLES)
_WARM_UP = "Warmup"  # the prompt of a subagent that the client starts only to fill a cache
_SHORT_LINE = 4096
_LONGEST_VALUE = _EDGE = 1024
_BRANCH = b'"gitBranch":'


class ClaudeReader(records.Reader):
    def __init__(self, shape: Records) -> None:
        super().__init__(edition.of_facts("claude"))
        self._shape = shape
        self._command = ""  # the last one, which is a prompt only if the model answers it
        self._is_warming_up = False
        self._summaries: dict[str, str] = {}  # by the record that each ends at, which may be another session's
        self._own_leaves: set[str] = set()

    def read(self, block: bytes) -> bytes:
        facts, replies, lines = self.facts, [], _Lines(block)
        for start, end in lines.spans:
            has_firsts = "cwd" in facts and "title" in facts and "has_conversation" in facts
            is_users = is_plainly_a_users(block, start, end)
            if has_firsts and not is_users and is_plainly(b'"type":"progress"', block, start, end):
                continue
            if _may_hold_a_remark(block, start, end, is_users):
                self.remarks.update(_remarks(jsonio.record(block[start:end]) or {}))
            if not (has_firsts and is_users):
                line = block[start:end].removesuffix(b"\n").strip(b"\0")
                is_title = len(line) < _SHORT_LINE and _may_be_a_title(line)
                if is_title or b'"assistant"' in line or (not has_firsts and line.strip()):
                    record = jsonio.record(line) or {}
                    if record.get("type") == "assistant":
                        replies.append(line)
                    if is_title or not has_firsts:
                        self.note(record)
        self._learn_times(lines)
        self._learn_branches(lines)
        if self._summaries:
            self._learn_summary(lines)
        return b"\n".join([*replies, b""]) if replies else b""

    def note(self, record: Json) -> bool:
        kind = str(record.get("type"))
        field, rank = _TITLES.get(kind, ("", 0))
        self.learn(cwd=record.get("cwd"), title=record.get(field), rank=rank)
        if kind == "summary" and isinstance(leaf := record.get("leafUuid"), str):
            self._summaries.pop(leaf, None)
            self._summaries[leaf] = text_of(record.get("summary"))
        elif kind in ("user", "assistant") and "message" in record:
            self._note_turn(record)
        elif record.get("operation") == "enqueue" or kind == "attachment":
            self.learn_from(message for message in messages(record) if not message.text.startswith("/"))
        elif record.get("subtype") == "afterlog_withheld" or not (kind in _BOOKKEEPING or self._shape.is_own(record)):
            self.facts["has_conversation"] = True  # for all we know
        return kind == "assistant"

    def _note_turn(self, record: Json) -> None:
        found, text = list(messages(record)), text_of(parts_of(record)).lstrip()
        if record.get("isSidechain") is True:
            self._is_warming_up |= text == _WARM_UP
            self.learn_from(() if self._is_warming_up else found)
        elif record["type"] == "assistant":
            self.learn_from(found)
            if any(message.kind != records.NOTICE for message in found):
                self.learn(title=self._command)
        elif text.startswith("<command-name>"):
            self._command = found[0].text if found and found[0].kind == records.USER else ""
        elif text.startswith("<local-command-std"):
            self._command = ""
        else:
            self.learn_from(found)
            if text.startswith(PLAN):
                self.learn(title=text.removeprefix(PLAN).strip().partition("\n")[0].lstrip("# "))
            if any(part.get("type") in ("image", "document") for part in parts_of(record)):
                self.facts["has_conversation"] = True

    def _learn_times(self, lines: _Lines) -> None:
        """Parses only the lines that may hold the earliest time or the latest. One in a tool's data is neither."""
        stamps = sorted((stamp, line) for raw, line in lines.values(b'"timestamp":') if (stamp := in_utc(raw)))
        for stamp, line in stamps:
            if stamp >= self.facts.get("started_at", "~"):
                break
            self.learn(timestamp(lines.record(line)))
        for stamp, line in reversed(stamps):
            if stamp <= self.facts.get("updated_at", ""):
                break
            self.learn(timestamp(lines.record(line)))

    def _learn_branches(self, lines: _Lines) -> None:
        """Most lines name the same branch as the last, at their start or their end as the client's version has it."""
        block, last = lines.block, b""
        for start, end in lines.spans:
            if last and (block.find(last, start, min(end, start + _EDGE)) > 0 or block.rfind(last, start, end) > 0):
                continue
            if (at := block.find(_BRANCH, start, end)) > 0:
                record = lines.record((start, end))
                if "gitBranch" in record and record.get("isSidechain") is not True:  # which may have its own work tree
                    self.learn_branch(record["gitBranch"])
                    opening = block.find(b'"', at + len(_BRANCH), end)
                    last = block[at : block.find(b'"', opening + 1, end) + 1]

    def _learn_summary(self, lines: _Lines) -> None:
        self._own_leaves.update(uuid for uuid, _ in lines.values(b'"uuid":') if uuid in self._summaries)
        own = [summary for leaf, summary in self._summaries.items() if leaf in self._own_leaves]
        self.learn(title=own[-1] if own else None, rank=records.GENERATED_RANK)
        self.facts.pop("is_unsure", None)
        if len(own) < len(self._summaries):
            self.facts["is_unsure"] = True


class _Lines:
    """A block, and where its lines begin and end."""

    def __init__(self, block: bytes) -> None:
        self.block = block
        self.spans: list[tuple[int, int]] = []
        self._records: dict[tuple[int, int], Json] = {}
        start = 3 if block.startswith(b"\xef\xbb\xbf") else 0
        while start < len(block):
            end = block.find(b"\n", start) + 1 or len(block)
            self.spans.append((start, end))
            start = end

    def record(self, span: tuple[int, int]) -> Json:
        if span not in self._records:
            self._records[span] = jsonio.record(self.block[span[0] : span[1]].strip(b"\0\r\n")) or {}
        return self._records[span]

    def values(self, key: bytes) -> Iterator[tuple[str, tuple[int, int]]]:
        """Gives the string after each occurrence of a key, at whatever depth, and its line."""
        block = self.block
        at = block.find(key)
        for span in self.spans:
            while 0 <= at < span[1]:
                at += len(key)
                start = block.find(b'"', at, at + 2) + 1
                if start and (end := block.find(b'"', start, start + _LONGEST_VALUE)) > 0:
                    yield block[start:end].decode(errors="replace"), span
                at = block.find(key, at)


def _may_be_a_title(line: bytes) -> bool:
    return b'-title"' in line or b'"agent-name"' in line or b'"leafUuid"' in line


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
        result, reason = reason_for_rejecting(part)
        beside = "".join(piece for piece, is_typed in ADDITIONS.split(text_of([following])) if is_typed).strip()
        if reason:
            yield call, Remark(records.CORRECTION, reason, timestamp(record))
        elif was_asked and beside and not (part.get("is_error") and result.startswith(REJECTED)):
            yield call, Remark(records.REDIRECTION, beside, timestamp(record))
