"""What any agent's records come down to: facts for the manifest, messages for people, and tokens."""

from __future__ import annotations

from ..base import clock, jsonio
from ..base.jsonio import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

USER, ASSISTANT, THINKING, CALL, RESULT, NOTICE = "user", "assistant", "thinking", "call", "result", "notice"
PROMPT_RANK = 1  # of a title: the first prompt is the least preferred kind


class Message:
    def __init__(self, kind: str, text: str, at: str | None, key: object, tool: str = "") -> None:
        """key: the same wherever this message is repeated. For a call and its result, the call's id."""
        self.kind, self.text, self.at, self.key, self.tool = kind, text, at, str(key), tool


class Reader:
    """Goes through a transcript's lines once, for its replies and for the facts that the manifest gives."""

    def __init__(self) -> None:
        self.facts: Json = {}
        self.remarks: dict[str, tuple[str, str, str | None]] = {}  # a tool call's id: kind, the user's words, time

    def responses(self, block: bytes) -> bytes:
        lines = (line.removeprefix(b"\xef\xbb\xbf") for line in block.split(b"\n"))
        return b"".join(line + b"\n" for line in lines if line and self.note(jsonio.record(line) or {}))

    def note(self, record: Json) -> bool:
        """Whether it is a reply."""
        raise NotImplementedError

    def learn(self, at: str | None = None, cwd: object = None, title: object = None, rank: int = PROMPT_RANK) -> None:
        if at:
            self.facts.setdefault("started_at", at)
            self.facts["updated_at"] = at
        if isinstance(cwd, str):
            self.facts.setdefault("cwd", cwd)
        if isinstance(title, str) and title.strip():
            self.facts.update(_better_title(self.facts, {"title": _shortened(title), "title_rank": rank}))


def merge_facts(earlier: Json, later: Json) -> Json:
    firsts: Json = {name: earlier[name] for name in ("started_at", "cwd") if name in earlier}
    return {**earlier, **later, **firsts, **_better_title(earlier, later)}


def _better_title(earlier: Json, later: Json) -> Json:
    """The last title of the best kind, or else the first prompt."""
    old, new = earlier.get("title_rank", 0), later.get("title_rank", 0)
    best = later if new > old or new == old > PROMPT_RANK else earlier
    return {name: best[name] for name in ("title", "title_rank") if name in best}


def _shortened(title: str) -> str:
    """Cut between words, so that no marker is cut."""
    words = " ".join(title[:1000].split())
    return words if len(words) <= 120 else (words[:120].rpartition(" ")[0] or words[:120]) + "…"


def new_tally() -> Json:
    """One session's use of the model, in plain values, so that it can be cached."""
    return {
        "calls": {},  # id: time, model, the four counts in usage.FIELDS, and dollars or None
        "running": [],  # totals that the client kept as it went, in a form of the agent's own
        "parent": None,  # the session that this one was forked from, or True if that is not said
    }


def count_call(
    tally: Json, key: object, at: str | None, model: object, counts: list[object], cost: object = None
) -> None:
    call: list[object] = [
        at,
        str(model or "unknown"),
        *map(count, counts),
        dollars(cost),
    ]
    tally["calls"][str(key)] = final(tally["calls"].get(str(key)), call)


def dollars(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None  # so not NaN or infinity


def final(one: list[object] | None, other: list[object]) -> list[object]:
    """Of two sightings of a call. Counts only grow while a reply streams."""
    if not one:
        return other
    return [one[0] or other[0], one[1], *(max(pair, key=count_of) for pair in zip(one[2:], other[2:], strict=True))]


def count_of(value: object) -> float:
    return value if isinstance(value, int | float) else -1


def count(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0


def timestamp(record: Json, field: str = "timestamp") -> str | None:
    """In UTC, so that times compare as text."""
    stamp = record.get(field)
    if not (isinstance(stamp, str) and stamp[:4].isdigit() and stamp[10:11] == "T"):
        return None
    seconds = None if stamp.endswith("Z") else clock.seconds(stamp)
    return stamp if seconds is None else clock.stamp(seconds)


def text_of(content: object) -> str:
    """A string, or the text in a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in jsonio.objects(content) if isinstance(part.get("text"), str))


def strings_in(value: object) -> Iterator[str]:
    """The values, in order, and none of the keys."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
