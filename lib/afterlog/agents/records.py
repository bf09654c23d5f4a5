"""What any agent's records come down to: facts for the manifest, and messages for people."""

from __future__ import annotations

from ..base import clock, jsonio
from ..base.jsonio import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..schema import Facts
    from .tally import Counting


USER, ASSISTANT, THINKING, CALL, RESULT, NOTICE = "user", "assistant", "thinking", "call", "result", "notice"
CORRECTION, REDIRECTION = "CorrectiveFeedback", "AcceptedRedirection"
PROMPT_RANK = 1  # of a title: the first prompt is the least preferred kind


class Message:
    def __init__(self, kind: str, text: str, at: str | None, key: object, tool: str = "") -> None:
        """key: the same wherever this message is repeated. For a call and its result, the call's id."""
        self.kind, self.text, self.at, self.key, self.tool = kind, text, at, str(key), tool


class Remark:
    """What the user typed on rejecting a tool call, or on accepting it."""

    def __init__(self, kind: str, words: str, at: str | None) -> None:
        self.kind, self.words, self.at = kind, words, at


class ToolCall:
    def __init__(self, name: object = None, given: object = None) -> None:
        self.name, self.input = name, given


class Records:
    """The role that knows the shape of an agent's records."""

    revises = False  # whether it writes a message again as it changes, so that the last version counts

    def is_own(self, record: Json) -> bool:
        """Says whether only this agent writes such a record."""
        raise NotImplementedError

    def record_id(self, record: Json) -> object:
        """Gives what tells a record from the others, and stays the same when it is rewritten or masked.

        A few records may share one. None is for a record that has nothing of the kind.
        """
        raise NotImplementedError

    def messages(self, record: Json) -> Iterator[Message]:
        raise NotImplementedError

    def reader(self) -> Reader:
        raise NotImplementedError

    def counting(self) -> Counting:
        raise NotImplementedError

    def find_calls(self, replies: Iterable[bytes], wanted: set[str]) -> dict[str, ToolCall]:
        """Finds the tool calls that the reader's remarks are about."""
        return {}

    def launching_call(self, meta: Json) -> str | None:
        """Gives the id of the call that launched a subagent, from the file that describes it."""
        return None

    def facts_in(self, blocks: Iterable[bytes]) -> Facts:
        reader = self.reader()
        for block in blocks:
            reader.read(block)
        return reader.facts


class Reader:
    """Goes through a transcript's lines once, for its replies and for the facts that the manifest gives."""

    def __init__(self) -> None:
        self.facts: Facts = {}
        self.remarks: dict[str, Remark] = {}  # by the tool call's id

    def read(self, block: bytes) -> bytes:
        """Learns from a block of whole lines, and gives those that are replies."""
        lines = (line.removeprefix(b"\xef\xbb\xbf") for line in block.split(b"\n"))
        return b"".join(line + b"\n" for line in lines if line and self.note(jsonio.record(line) or {}))

    def note(self, record: Json) -> bool:
        """Learns from one record, and says whether it is a reply."""
        raise NotImplementedError

    def learn(self, at: str | None = None, cwd: object = None, title: object = None, rank: int = PROMPT_RANK) -> None:
        if at:
            self.facts.setdefault("started_at", at)
            self.facts["updated_at"] = at
        if isinstance(cwd, str):
            self.facts.setdefault("cwd", cwd)
        if isinstance(title, str) and title.strip() and _is_better(rank, self.facts):
            self.facts["title"], self.facts["title_rank"] = _shortened(title), rank


def merge_facts(earlier: Facts, later: Facts) -> Facts:
    merged = earlier | later
    if "started_at" in earlier:
        merged["started_at"] = earlier["started_at"]
    if "cwd" in earlier:
        merged["cwd"] = earlier["cwd"]
    if "title" in earlier and not _is_better(later.get("title_rank", 0), earlier):
        merged["title"], merged["title_rank"] = earlier["title"], earlier.get("title_rank", 0)
    return merged


def _is_better(rank: int, facts: Facts) -> bool:
    """Prefers the last title of the best kind, or else the first prompt."""
    old = facts.get("title_rank", 0)
    return rank > old or rank == old > PROMPT_RANK


def _shortened(title: str) -> str:
    """Cuts between words, so that no marker is cut."""
    words = " ".join(title[:1000].split())
    return words if len(words) <= 120 else (words[:120].rpartition(" ")[0] or words[:120]) + "…"


def count(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0


def may_have_time(line: bytes) -> bool:
    return b'"timestamp"' in line


def timestamp(record: Json, field: str = "timestamp") -> str | None:
    """Gives a record's time in UTC, so that times compare as text."""
    stamp = record.get(field)
    if not (isinstance(stamp, str) and stamp[:4].isdigit() and stamp[10:11] == "T"):
        return None
    seconds = None if stamp.endswith("Z") else clock.seconds(stamp)
    return stamp if seconds is None else clock.stamp(seconds)


def text_of(content: object) -> str:
    """Gives a string itself, or the text in a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in jsonio.objects(content) if isinstance(part.get("text"), str))


def strings_in(value: object) -> Iterator[str]:
    """Gives the strings among the values, in order, and none of the keys."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
