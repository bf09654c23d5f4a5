"""Claude Code: its events, where it keeps a session, and what its records say."""

from __future__ import annotations

import os

from .. import config, ids, jsonio
from ..archive import layout
from ..errors import Refused
from ..guarded import read_text
from ..jsonio import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..guarded import Readable

NAME = "claude"
ARCHIVE_EVENTS = ("Stop", "StopFailure", "SubagentStop", "PreCompact", "SessionEnd")
RESUME = ("--resume",)
DEFAULT_RETENTION_DAYS = 30
_FOR_EVER_DAYS = 365_000  # people write a row of nines, which is past the last date that can be shown

# Record type: the field that holds a title, and how much that kind of title is preferred.
_TITLES = {"custom-title": ("customTitle", 4), "agent-name": ("agentName", 3), "ai-title": ("aiTitle", 2)}
_PROMPT_RANK = 1
_SHORT_LINE = 4096
_REJECTED = ("The user doesn't want to proceed with this tool use", "Permission for this tool use was denied")
_NOT_THE_USERS = ("<system-reminder>", "[Request interrupted", "Tool loaded.")


def config_dir() -> str:
    return config.path(config.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def projects_dir() -> str:
    return os.path.join(config_dir(), "projects")


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def transcripts_of(session: str, hint: str = "") -> list[str]:
    """Every file with this id. The payload's path may name a folder that the session left, or never used."""
    parents = [projects_dir()]
    if os.path.basename(hinted := os.path.dirname(os.path.dirname(hint))) == "projects":
        parents.append(hinted)
    paths = (f"{entry.path}/{session}.jsonl" for parent in dict.fromkeys(parents) for entry in _entries(parent))
    return [path for path in paths if os.path.lexists(path)]


def all_transcripts() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for project in _entries(projects_dir()):
        for entry in _entries(project.path):
            if entry.name.endswith(".jsonl") and ids.is_valid(entry.name[:-6]):
                found.setdefault(entry.name[:-6], []).append(entry.path)
    return found


def side_files(transcript: str) -> Iterator[tuple[str, str, str]]:
    """Below the session's own folder: each relative name, its path, and the reason if it may not be read."""
    top = transcript.removesuffix(".jsonl")
    if top == transcript or not os.path.isdir(top):
        return
    # A fork links to its parent's files. No link may lead out of the agent's transcripts.
    above = os.path.dirname(os.path.dirname(transcript))
    bounds = os.path.realpath(above if os.path.basename(above) == "projects" else top + "/..") + "/"
    pending = [("", top, ())]  # type: list[tuple[str, str, tuple[str, ...]]]
    while pending:
        relative, path, visited = pending.pop()
        if os.path.islink(path):
            path = os.path.realpath(path)
            if not path.startswith(bounds) or path in visited or (top + "/").startswith(path + "/"):
                yield relative or ".", path, "a symlink that leads out of the agent's transcripts, or in a circle"
                continue
        if not os.path.isdir(path):
            yield relative, path, ""
            continue
        try:
            names = sorted(os.listdir(path), reverse=True)
        except OSError:
            yield relative or ".", path, ""  # opening it gives the reason
            continue
        prefix, visited = relative and relative + "/", (*visited, os.path.realpath(path))
        pending += [(prefix + name, f"{path}/{name}", visited) for name in names]


def copy_name(relative: str) -> str:
    name = relative.removeprefix("subagents/agent-")
    if name != relative and "/" not in name and not name.startswith("."):
        if name.endswith(".jsonl"):
            return f"agents/{name[:-6]}.transcript.jsonl"
        if name.endswith(".meta.json"):
            return f"agents/{name}"
    return layout.side_name(relative)


def grows(name: str) -> bool:
    return name.endswith((".jsonl", ".jsonl.record"))


def directories_in(transcript: Readable) -> list[str]:
    """Where the session began, and where it last was."""
    found = []
    for offset, pick in ((0, 0), (max(0, transcript.size - (1 << 18)), -1)):
        lines = [
            line for line in transcript.read(offset, 1 << (20 if pick == 0 else 18)).split(b"\n") if b'"cwd"' in line
        ]
        directories = ((jsonio.record(line) or {}).get("cwd") for line in (lines[:8] if pick == 0 else lines[:-9:-1]))
        found += [next((cwd for cwd in directories if isinstance(cwd, str) and "\0" not in cwd), "")]
    return [directory for directory in dict.fromkeys(map(config.expand, found)) if directory.startswith("/")]


def settings(name: str = "settings.json") -> Json:
    try:
        return jsonio.record(read_text(os.path.join(config_dir(), name), 16 << 20, follow=True)) or {}
    except Refused:
        return {}


def retention_days() -> float:
    days = settings().get("cleanupPeriodDays")
    if isinstance(days, bool) or not isinstance(days, int | float):
        return DEFAULT_RETENTION_DAYS
    return max(0, min(_FOR_EVER_DAYS, days))


def running_sessions() -> set[str]:
    records = (settings(f"sessions/{entry.name}") for entry in _entries(os.path.join(config_dir(), "sessions")))
    return {str(record.get("sessionId")) for record in records if _is_alive(record.get("pid"))}


def session_name(pid: int | None, session: str) -> Json | None:
    record = settings(f"sessions/{pid}.json") if pid else {}
    if not record.get("name") or record.get("sessionId", session) != session:
        return None
    fields = {"name": "name", "source": "nameSource", "since": "nameSince"}
    return {**{ours: record.get(theirs) for ours, theirs in fields.items()}, "former": record.get("formerNames", [])}


def is_headless(argv: list[str]) -> bool:
    return "-p" in argv or "--print" in argv


def _is_alive(pid: object) -> bool:
    try:
        return isinstance(pid, int) and pid > 0 and os.getpgid(pid) >= 0
    except (OSError, OverflowError):
        return False


class Reader:
    """Goes through a transcript's lines once, for its replies and for the facts that the manifest gives."""

    def __init__(self) -> None:
        self.facts: Json = {}
        self.remarks: dict[str, tuple[str, str, str | None]] = {}  # a tool call's id: kind, the user's words, time

    def responses(self, block: bytes) -> bytes:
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
                        self._note(record)
            start = end
        lines = (block[start:end] for start, end in reversed(spans))
        stamps = (_timestamp(jsonio.record(line) or {}) for line in lines if b'"timestamp"' in line)
        if latest := next(filter(None, stamps), None):
            facts["updated_at"] = latest
        return b"\n".join([*replies, b""]) if replies else b""

    def _note(self, record: Json) -> None:
        if stamp := _timestamp(record):
            self.facts.setdefault("started_at", stamp)
        if isinstance(record.get("cwd"), str):
            self.facts.setdefault("cwd", record["cwd"])
        field, rank = _TITLES.get(str(record.get("type")), ("", _PROMPT_RANK))
        title = record.get(field) if field else _prompt(record)
        if isinstance(title, str) and title.strip():
            self.facts.update(_better_title(self.facts, {"title": _shortened(title), "title_rank": rank}))


def _is_plainly_a_users(block: bytes, start: int, end: int) -> bool:
    """Most bytes are tool results, and their type comes before any nested object: no need to read on."""
    found = block.find(b'"type":"user"', start, min(end, start + 512))
    return found > 0 and block.find(b"{", start + 1, found) < 0


def _may_hold_a_remark(block: bytes, start: int, end: int, is_compact: bool) -> bool:
    if not is_compact:
        return block.find(b'"tool_result"', start, end) > 0
    return (
        block.find(b"the user said:", start, min(end, start + _SHORT_LINE)) > 0 or block.find(b'},{"t', start, end) > 0
    )


def _remarks(record: Json) -> Iterator[tuple[str, tuple[str, str, str | None]]]:
    """What the user typed at a permission prompt: within a rejected call's result, or beside an accepted one's."""
    parts, decision = _parts(record) if record.get("type") == "user" else [], record.get("permissionDecision")
    was_asked = not isinstance(decision, dict) or str(decision.get("source")).startswith("user")
    for part, following in zip(parts, [*parts[1:], {}], strict=False):
        if part.get("type") != "tool_result" or not isinstance(call := part.get("tool_use_id"), str):
            continue
        result, beside = _text(part.get("content")), _text([following]).strip()
        if part.get("is_error") and result.startswith(_REJECTED):
            if words := result.partition("the user said:")[2].strip():
                yield call, ("CorrectiveFeedback", words, _timestamp(record))
        elif was_asked and beside and not beside.startswith(_NOT_THE_USERS):
            yield call, ("AcceptedRedirection", beside, _timestamp(record))


def _parts(record: Json) -> list[Json]:
    content = record["message"].get("content") if isinstance(record.get("message"), dict) else None
    return [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []


def _text(content: object) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    return "\n".join(part["text"] for part in content if isinstance(part, dict) and isinstance(part.get("text"), str))


def find_calls(replies: Iterable[bytes], wanted: set[str]) -> dict[str, Json]:
    needles = [call.encode(errors="replace") for call in wanted]
    records = (jsonio.record(line) or {} for line in replies if len(needles) > 16 or any(n in line for n in needles))
    return {part["id"]: part for record in records for part in _parts(record) if str(part.get("id")) in wanted}


def merge_facts(earlier: Json, later: Json) -> Json:
    firsts: Json = {name: earlier[name] for name in ("started_at", "cwd") if name in earlier}
    return {**earlier, **later, **firsts, **_better_title(earlier, later)}


def _better_title(earlier: Json, later: Json) -> Json:
    """The last title of the best kind, or else the first prompt."""
    old, new = earlier.get("title_rank", 0), later.get("title_rank", 0)
    best = later if new > old or new == old > _PROMPT_RANK else earlier
    return {name: best[name] for name in ("title", "title_rank") if name in best}


def _shortened(title: str) -> str:
    """Cut between words, so that no marker is cut."""
    words = " ".join(title[:1000].split())
    return words if len(words) <= 120 else (words[:120].rpartition(" ")[0] or words[:120]) + "…"


def _timestamp(record: Json) -> str | None:
    stamp = record.get("timestamp")
    return stamp if isinstance(stamp, str) and stamp[:4].isdigit() and stamp[10:11] == "T" else None


def _prompt(record: Json) -> str | None:
    """What the user typed: `user` records are also tool results, commands and notices."""
    message = record.get("message")
    if record.get("type") != "user" or record.get("isMeta") or not isinstance(message, dict):
        return None
    content = message.get("content")
    if isinstance(content, list):
        content = next((part.get("text") for part in content if isinstance(part, dict) and "text" in part), None)
    return content if isinstance(content, str) and not content.lstrip().startswith("<") else None
