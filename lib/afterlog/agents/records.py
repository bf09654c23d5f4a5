"""What any agent's records come down to: facts for the manifest, and messages for people."""

from __future__ import annotations

from ..base import clock, ids, jsonio
from ..base.jsonio import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from ..schema import Facts
    from .actions import Action
    from .tally import Counting


KINDS = ("user", "assistant", "thinking", "call", "result", "notice")
USER, ASSISTANT, THINKING, CALL, RESULT, NOTICE = KINDS
CORRECTION, REDIRECTION = "CorrectiveFeedback", "AcceptedRedirection"
# The kinds of title, the least preferred first: the first prompt, the client's title, and two that the user gives.
PROMPT_RANK, GENERATED_RANK, AGENT_NAME_RANK, GIVEN_RANK = 1, 2, 3, 4
SUBAGENT, SET_ASIDE = "subagent", "set-aside"
WENT_BACK = "Went back to an earlier point of the session."
_MAX_BRANCHES = 100


class Message:
    """One thing that was said or done, in the same terms for every agent."""

    input: object = None  # of a call, as the agent recorded it
    cwd = ""  # of a call, if its record says
    has_failed = False  # of a result: the call was refused, or ended in an error

    def __init__(self, kind: str, text: str, at: str | None, key: object, tool: str = "") -> None:
        """key: the same wherever this message is repeated. For a call and its result, the call's id."""
        self.kind, self.text, self.at, self.tool = kind, text, at, tool
        self.key = "" if key is None else str(key)
        self.subagent = ""  # the subagent that it is from; a hyphen for one that has no id
        self.launched = ""  # of a result: the subagent that the call started


def call(tool: object, given: object, at: str | None, key: object, cwd: object = None) -> Message:
    message = Message(CALL, "\n".join(strings_in(given)), at, key, str(tool))
    message.input, message.cwd = given, cwd if isinstance(cwd, str) else ""
    return message


def result(text: str, at: str | None, key: object, has_failed: bool) -> Message:
    message = Message(RESULT, text, at, key)
    message.has_failed = has_failed
    return message


def as_subagent(name: str, parents: Iterable[object]) -> tuple[str, str] | None:
    """Gives the owner of a subagent: the first of the parents that its header names which can be another session."""
    return next(((str(parent), SUBAGENT) for parent in parents if ids.is_valid(parent) and parent != name), None)


class Remark:
    """What the user typed on rejecting a tool call, or on accepting it."""

    def __init__(self, kind: str, words: str, at: str | None) -> None:
        self.kind, self.words, self.at = kind, words, at
        self.call: ToolCall | None = None  # if the reader had it at hand


class ToolCall:
    def __init__(self, name: object = None, given: object = None) -> None:
        self.name, self.input = name, given


class Records:
    """The role that knows the shape of an agent's records."""

    revises = False  # whether it writes a message again as it changes, so that the last version counts
    names_elsewhere = False  # whether the name that the user gives a session is kept outside its transcript

    def is_own(self, record: Json) -> bool:
        """Says whether only this agent writes such a record."""
        raise NotImplementedError

    def record_id(self, record: Json) -> object:
        """Gives what tells a record from the others, and stays the same when it is rewritten or masked.

        A few records may share one. None is for a record that has nothing of the kind.
        """
        raise NotImplementedError

    def messages(self, record: Json) -> Iterator[Message]:
        """Gives what one record says, whatever the others do."""
        raise NotImplementedError

    def conversation(self, entries: Iterable[Json | Message]) -> Iterator[Message]:
        """Gives what a file says, where one record may repeat, change or take back another.

        entries: its records, and a message in the place of each line that is none.
        """
        for entry in entries:
            yield from [entry] if isinstance(entry, Message) else self.messages(entry)

    def owner(self, name: str, first: Iterable[Json]) -> tuple[str, str] | None:
        """Gives the session that a transcript is a part of, and whether as a SUBAGENT or SET_ASIDE.

        name: the id that it is stored under. first: its first records, which are read as they are taken.
        """
        return None

    def action(self, call: Message) -> Action:
        """Says which files a tool call edits, and what it runs."""
        from .actions import Action

        return Action()

    def reader(self) -> Reader:
        raise NotImplementedError

    def counting(self) -> Counting:
        raise NotImplementedError

    def find_calls(self, replies: Iterable[bytes], wanted: set[str]) -> dict[str, ToolCall]:
        """Finds the tool calls that the reader's remarks are about."""
        return {}

    def subagent_id(self, stem: str) -> str:
        """Gives the id by which the records know a subagent, from the name of its file or folder."""
        return stem

    def launching_call(self, meta: Json) -> str | None:
        """Gives the id of the call that launched a subagent, from the file that describes it."""
        return None

    def facts_in(self, blocks: Callable[[], Iterable[bytes]]) -> Facts:
        """Reads a whole transcript: twice, if a record speaks of one that may have come before."""
        reader = self.reader()
        for _ in range(2):
            for block in blocks():
                reader.read(block)
            if not reader.facts.pop("is_unsure", False):
                break
        return reader.facts


class Reader:
    """Goes through a transcript's lines once, for its replies and for the facts that the manifest gives."""

    def __init__(self, edition: str) -> None:
        self.facts: Facts = {"reader": edition}
        self.remarks: dict[str, Remark] = {}  # by the tool call's id

    def read(self, block: bytes) -> bytes:
        """Learns from a block of whole lines, and gives those that are replies."""
        lines = (jsonio.unpadded(line.removeprefix(b"\xef\xbb\xbf")) for line in block.split(b"\n"))
        return b"".join(line + b"\n" for line in lines if line.strip() and self._note_line(line))

    def _note_line(self, line: bytes) -> bool:
        if (record := jsonio.record(line)) is None:
            self.facts["has_conversation"] = True  # for all we know
        return self.note(record or {})

    def note(self, record: Json) -> bool:
        """Learns from one record, and says whether it is a reply."""
        raise NotImplementedError

    def learn(self, at: str | None = None, cwd: object = None, title: object = None, rank: int = PROMPT_RANK) -> None:
        facts = self.facts
        if at:
            facts["started_at"] = min(at, facts.get("started_at", at))
            facts["updated_at"] = max(at, facts.get("updated_at", at))
        if isinstance(cwd, str):
            facts.setdefault("cwd", cwd)
        if isinstance(title, str) and title.strip() and _is_better(rank, facts):
            facts["title"], facts["title_rank"] = shortened(title), rank

    def learn_branch(self, branch: object) -> None:
        if isinstance(branch, str) and branch not in ("", "HEAD"):
            self.facts["branches"] = _with_branches(self.facts.get("branches", []), [branch])

    def learn_from(self, messages: Iterable[Message]) -> None:
        """Notes that something was said, and takes the first prompt for a title."""
        for message in messages:
            if message.kind != NOTICE:
                self.facts["has_conversation"] = True
            if message.kind == USER:
                self.learn(title=message.text)


def merge_facts(earlier: Facts, later: Facts) -> Facts:
    merged = earlier | later
    if "started_at" in earlier and "started_at" in later:
        merged["started_at"] = min(earlier["started_at"], later["started_at"])
    if "updated_at" in earlier and "updated_at" in later:
        merged["updated_at"] = max(earlier["updated_at"], later["updated_at"])
    if "cwd" in earlier:
        merged["cwd"] = earlier["cwd"]
    if "title" in earlier and not _is_better(later.get("title_rank", 0), earlier):
        merged["title"], merged["title_rank"] = earlier["title"], earlier.get("title_rank", 0)
    if "branches" in earlier:
        merged["branches"] = _with_branches(earlier["branches"], later.get("branches", []))
    if earlier.get("reader") != later.get("reader"):
        merged["is_unsure"] = True
    return merged


def _with_branches(known: list[str], later: list[str]) -> list[str]:
    """Lists each branch once, the one that was last worked on last."""
    return [*(branch for branch in known if branch not in later), *later][-_MAX_BRANCHES:]


def _is_better(rank: int, facts: Facts) -> bool:
    """Prefers the last title of the best kind, or else the first prompt."""
    old = facts.get("title_rank", 0)
    return rank > old or rank == old > PROMPT_RANK


def shortened(title: str) -> str:
    """Cuts between words, so that no marker is cut."""
    words = " ".join(title[:1000].split())
    return words if len(words) <= 120 else (words[:120].rpartition(" ")[0] or words[:120]) + "…"


def count(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0


def may_have_time(line: bytes) -> bool:
    return b'"timestamp"' in line


def timestamp(record: Json, field: str = "timestamp") -> str | None:
    """Gives a record's time in UTC, so that times compare as text."""
    return in_utc(record.get(field))


def in_utc(stamp: object) -> str | None:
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
