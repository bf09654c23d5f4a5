"""Finds the replies and the facts in a Claude Code transcript. It is on the way of every byte, so it parses little."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json, members
from .. import edition, records
from ..records import Records, Remark, in_utc, text_of, timestamp
from .records import ADDITIONS, PLAN, REJECTED, messages, parts_of, plain_type, reason_for_rejecting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

Line = tuple[int, int]  # where it begins and ends in its block

# Record type: the field that holds a title, and how much that kind of title is preferred.
_TITLES = {
    "custom-title": ("customTitle", records.GIVEN_RANK),
    "agent-name": ("agentName", records.AGENT_NAME_RANK),
    "ai-title": ("aiTitle", records.GENERATED_RANK),
}
# Those that say nothing, and have none of the fields by which the client's records are known.
_BOOKKEEPING = ("file-history-snapshot", "file-history-delta", "summary", "queue-operation", *_TITLES)
_NAMING = ("summary", *_TITLES)
_FIRSTS = ("cwd", "title", "has_conversation")  # until these facts are known, any record may give them
_WARM_UP = "Warmup"  # the prompt of a subagent that the client starts only to fill a cache
_FEW_LEAVES = 6  # a search for each of so many takes less time than reading every id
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
        self._has_firsts = False
        self._branch: object = None
        self._branch_member = b""  # in compact JSON

    def read(self, block: bytes) -> bytes:
        replies: list[bytes] = []
        remarks: dict[str, Remark] = {}
        stamps: list[tuple[str, Line]] = []
        for line in _lines(block):
            if self._may_skim(block, line):
                stamps += [(stamp, line) for raw in _values(b'"timestamp":', block, line) if (stamp := in_utc(raw))]
                continue
            text = _text(block, line)
            record = _parsed(text)
            if (kind := str(record.get("type"))) == "assistant":
                replies.append(text)
            elif kind == "user":
                remarks.update(_remarks(record))
            if kind in _NAMING or (not self._has_firsts and text.strip()):
                self.note(record)
                self._has_firsts = all(first in self.facts for first in _FIRSTS)
            if stamp := timestamp(record):
                stamps.append((stamp, line))
            self._note_branch(record)
        if remarks:
            for call_id, call in self._shape.find_calls(replies, set(remarks)).items():
                remarks[call_id].call = call
            self.remarks |= remarks
        self._learn_times(block, stamps)
        if self._summaries:
            self._learn_summary(block)
        return b"\n".join([*replies, b""]) if replies else b""

    def _may_skim(self, block: bytes, line: Line) -> bool:
        """Knows a record that can tell nothing new but its time. Most bytes are in these."""
        start, end = line
        if not self._has_firsts or _may_say_more(block, start, end):
            return False
        # The branch is named at a record's start or its end, as the client's version has it.
        same = self._branch_member
        if same and (block.find(same, start, min(end, start + _EDGE)) > 0 or block.rfind(same, start, end) > 0):
            return True
        return block.find(_BRANCH, start, end) < 0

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

    def _note_branch(self, record: Json) -> None:
        branch = record.get("gitBranch", self._branch)
        if branch != self._branch and record.get("isSidechain") is not True:  # which may have its own work tree
            self.learn_branch(branch)
            self._branch, self._branch_member = branch, _BRANCH + jsonio.dumps(branch)

    def _learn_times(self, block: bytes, stamps: list[tuple[str, Line]]) -> None:
        """Parses only the lines that may hold the earliest time or the latest. One in a tool's data is neither."""
        stamps.sort()
        for stamp, line in stamps:
            if stamp >= self.facts.get("started_at", "~"):
                break
            self.learn(timestamp(_parsed(_text(block, line))))
        for stamp, line in reversed(stamps):
            if stamp <= self.facts.get("updated_at", ""):
                break
            self.learn(timestamp(_parsed(_text(block, line))))

    def _learn_summary(self, block: bytes) -> None:
        sought = self._summaries.keys() - self._own_leaves
        if len(sought) > _FEW_LEAVES or any(leaf.encode(errors="replace") in block for leaf in sought):
            self._own_leaves.update(sought.intersection(_values(b'"uuid":', block, (0, len(block)))))
        own = [summary for leaf, summary in self._summaries.items() if leaf in self._own_leaves]
        self.learn(title=own[-1] if own else None, rank=records.GENERATED_RANK)
        self.facts.pop("is_unsure", None)
        if len(own) < len(self._summaries):
            self.facts["is_unsure"] = True


def _lines(block: bytes) -> Iterator[Line]:
    start = 3 if block.startswith(b"\xef\xbb\xbf") else 0
    while start < len(block):
        end = block.find(b"\n", start) + 1 or len(block)
        yield start, end
        start = end


def _text(block: bytes, line: Line) -> bytes:
    return jsonio.unpadded(block[line[0] : line[1]])


def _parsed(text: bytes) -> Json:
    return jsonio.record(text) or {}


def _values(key: bytes, block: bytes, line: Line) -> Iterator[str]:
    """Gives the string after each occurrence of a key, at whatever depth."""
    at, stop = line
    while (at := block.find(key, at, stop)) >= 0:
        at += len(key)
        start = block.find(b'"', at, at + 2) + 1
        if start and (end := block.find(b'"', start, start + _LONGEST_VALUE)) > 0:
            yield block[start:end].decode(errors="replace")


def _may_say_more(block: bytes, start: int, end: int) -> bool:
    """Says whether the line could be a reply, or hold a title or a remark."""
    kind, head = plain_type(block, start, end), min(end, start + _SHORT_LINE)
    if kind == b"user":
        return block.find(b"the user said:", start, head) > 0 or block.find(b'},{"t', start, end) > 0
    if kind == b"progress":
        return False
    return head == end or block.find(b'"assistant"', start, end) > 0 or block.find(b'"tool_result"', start, end) > 0


def _remarks(record: Json) -> Iterator[tuple[str, Remark]]:
    """Finds what was typed at a permission prompt: within a rejected call's result, or beside an accepted one's."""
    parts = parts_of(record)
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
