"""Gemini CLI: its chats, and what their records say."""

from __future__ import annotations

import os

from .. import config
from ..base import clock, dirs, ids, jsonio
from ..base.errors import Refused
from ..base.files import File, Missing, Readable, read_text
from ..base.jsonio import Json, members, objects
from . import records
from .base import Agent, entries, files_below
from .records import Message, count, text_of, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

_HEAD = 4096
_MAX_DOCUMENT = 256 << 20  # the older form is parsed whole
_MAX_OPENING = 1 << 18  # no chat with nothing said in it is larger
_INJECTED = ("<session_context>", "<hook_context>", "<state_snapshot>")
_CONTEXT_ID = "d04923d38bb0f6017037e74183378ef4"  # the same in every chat, for what it says of the workspace
_TOKENS = ("input", "cached", "tool", "output", "thoughts")
_EXCLUDED_LEVELS, _MAX_FOLDERS = 3, 500
_SUMMARY_RANK = 2
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


def _entries(record: Json) -> list[Json]:
    """A message stands alone, or in a batch: the header's, or one that is set."""
    alone = [record] if "id" in record and "type" in record else []
    return alone + objects(members(record.get("$set", record)).get("messages"))


def _messages(record: Json) -> Iterator[Message]:
    for entry in _entries(record):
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


class Reader(records.Reader):
    def note(self, record: Json) -> bool:
        fields = members(record.get("$set", record))
        self.learn(timestamp(fields, "startTime"), title=fields.get("summary"), rank=_SUMMARY_RANK)
        for entry in _entries(record):
            self.learn(max(timestamp(entry) or "", self.facts.get("updated_at", "")))
        if "title" not in self.facts:
            self.learn(title=next((m.text for m in _messages(record) if m.kind == records.USER), None))
        return record.get("type") == "gemini"


class Gemini(Agent):
    name, title = "gemini", "Gemini CLI"
    resume, headless = ("--resume",), ("-p", "--prompt")
    reader = Reader
    messages = staticmethod(_messages)
    revises = True
    allows_comments = True
    # PreCompress is left out: it fires before every call of the model, and compression only appends.
    hook_events = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "Notification", "AfterAgent", "SessionEnd")
    event_names = {
        "BeforeAgent": "UserPromptSubmit",
        "BeforeTool": "PreToolUse",
        "AfterTool": "PostToolUse",
        "AfterAgent": "Stop",
        "PreCompress": "PreCompact",
    }

    def home_for(self, setting: str) -> str:
        return dirs.absolute((setting or "~").rstrip("/") + "/.gemini")

    def session_of(self, path: str) -> str | None:
        """The name has only the beginning of the id. A chat whose header is lost goes by its name."""
        if not (os.path.basename(path).startswith("session-") and path.endswith((".json", ".jsonl"))):
            return None
        try:
            with File(path) as file:
                head = file.read(0, _HEAD).replace(b"\0", b"")
                if b'"sessionId"' not in head and path.endswith(".json"):
                    head = read_text(path, _MAX_DOCUMENT)
        except Missing:
            return None
        except Refused:
            head = b"?"  # reading it will say what is wrong
        session = (
            head.partition(b'"sessionId"')[2][:_HEAD].partition(b'"')[2].partition(b'"')[0].decode(errors="replace")
        )
        stem = os.path.basename(path).rpartition(".")[0] if head else ""
        return next(filter(ids.is_valid, (session, stem)), None)

    def _chats(self, part_of_name: str = "", beside: str = "") -> dict[str, list[str]]:
        folders = [f"{project.path}/chats" for project in entries(f"{self.home()}/tmp")]
        found: dict[str, list[str]] = {}
        for folder in dict.fromkeys([*folders, os.path.dirname(beside)]):
            for entry in entries(folder):
                if part_of_name in entry.name and (session := self.session_of(entry.path)):
                    found.setdefault(session, []).append(entry.path)
        return found

    def all_transcripts(self) -> dict[str, list[str]]:
        return {session: self.current(paths) for session, paths in self._chats().items()}

    def transcripts_of(self, session: str, hint: str = "") -> list[str]:
        return self._chats(session[:8], hint).get(session, [])

    def current(self, paths: list[str]) -> list[str]:
        """A resume opens a second file with the same id and nothing said in it, and later deletes that."""
        return (list(filter(_has_conversation, paths)) if len(set(paths)) > 1 else []) or paths

    def open(self, path: str, limit: int, remedy: str = "", among: Sequence[str] = ()) -> Readable:
        """The older form, one document, is read as the lines that Gemini itself turns it into."""
        if not path.endswith(".json"):
            return super().open(path, limit, remedy)
        with File(path) as file:
            document = jsonio.record(read_text(path, min(2 * limit, _MAX_DOCUMENT))) if file.size else {}
        if document is None or not isinstance(document.get("messages", []), list):
            raise Refused("is not a whole JSON document with a list of messages")
        messages = document.pop("messages", [])
        document.pop("lastUpdated", None)  # or each turn would look like a rewrite
        lines = Readable(b"".join(jsonio.dumps(record) + b"\n" for record in [document, *messages] if record != {}))
        lines.signature, lines.modified = file.signature, file.modified
        return lines

    def side_files(self, transcript: str) -> Iterator[tuple[str, str, str]]:
        if session := self.session_of(transcript):
            bounds = os.path.realpath(f"{os.path.dirname(transcript)}/..")
            for prefix, folder in _side_folders(transcript, session).items():
                yield from ((prefix + name, path, fault) for name, path, fault in files_below(folder, bounds))

    def side_path(self, transcript: str, session: str, copy: str) -> str | None:
        prefix, slash, rest = copy.partition("/")
        folder = _side_folders(transcript, session).get(prefix + slash)
        return folder and f"{folder}/{rest}"

    def directories_in(self, transcript: Readable, path: str = "") -> list[str]:
        """A chat does not say. Its project's folder does, or in the older layout is named for the path's hash."""
        project = os.path.dirname(os.path.dirname(path))
        known = members(self.settings("projects.json").get("projects"))
        root = _root_of(project) or next((root for root, slug in known.items() if project.endswith(f"/{slug}")), "")
        root = root or _with_hash(os.path.basename(project), _likely_roots(transcript, [*known]))
        return [root] if root.startswith("/") and "\0" not in root else []

    def retention_days(self) -> float | None:
        policy = members(members(self.settings().get("general")).get("sessionRetention"))
        age = str(policy.get("maxAge", "30d"))
        is_on = policy.get("enabled") is not False and age[:-1].isdecimal() and len(age) < 6 and age[-1] in _DAYS
        return int(age[:-1]) * _DAYS[age[-1]] if is_on else None

    def faults(self, settings: Json, ours: list[tuple[str, int, int]]) -> list[str]:
        is_off = bool(ours) and members(settings.get("hooksConfig")).get("enabled") is False
        return ["hooksConfig.enabled is false in Gemini CLI's settings.json, so nothing is captured"] * is_off

    def tally(self, lines: Iterable[bytes], tally: Json) -> None:
        """Gemini's input includes the cached tokens, and its output leaves out the reasoning."""
        latest: Json = {}
        for line in (line for line in lines if b'"tokens"' in line):
            found = _entries(jsonio.record(line.strip(b"\0")) or {})
            latest |= {str(entry.get("id")): entry for entry in found if members(entry.get("tokens"))}
        for key in latest.keys() - tally["calls"].keys():  # the current copy is read first
            entry = latest[key]
            given, cached, tool, output, thoughts = (count(entry["tokens"].get(name)) for name in _TOKENS)
            counts: list[object] = [given - cached + tool, output + thoughts, 0, cached]
            records.count_call(tally, key, timestamp(entry), entry.get("model"), counts)

    def restore_path(self, home: str, session: str, cwd: str, started_at: str) -> str:
        registry = members(self.settings(f"{home}/projects.json").get("projects"))
        slug = registry.get(cwd)
        if not ids.is_valid(slug):
            words = "".join(c if c.isascii() and c.isalnum() else " " for c in os.path.basename(cwd).lower()).split()
            base = "-".join(words) or "project"
            slugs = (f"{base}-{number}" if number else base for number in range(1 << 20))
            slug = next(s for s in slugs if s not in registry.values() and _root_of(f"{home}/tmp/{s}") in ("", cwd))
        minute = (started_at if clock.seconds(started_at) else clock.stamp())[:16].replace(":", "-")
        return f"{home}/tmp/{slug}/chats/session-{minute}-{session[:8]}.jsonl"

    def companions(self, transcript: str, cwd: str) -> dict[str, bytes]:
        return {os.path.normpath(f"{transcript}/../../.project_root"): os.fsencode(cwd)}

    def resumable(self, lines: Iterable[bytes], cwd: str) -> Iterator[bytes]:
        """Gemini's clean-up goes by the time in the file."""
        line = b"\n"
        for line in lines:
            yield line
        yield b"\n" * (not line.endswith(b"\n")) + jsonio.dumps({"$set": {"lastUpdated": clock.stamp()}}) + b"\n"


def _side_folders(transcript: str, session: str) -> dict[str, str]:
    project = os.path.dirname(chats := os.path.dirname(transcript))
    return {
        "subagents/": f"{chats}/{session}",
        "tool-results/": f"{project}/tool-outputs/session-{session}",
        "session-files/": f"{project}/{session}",
    }


def _root_of(project: str) -> str:
    try:
        return os.fsdecode(read_text(f"{project}/.project_root", _HEAD)).strip()
    except Refused:
        return ""


def _likely_roots(transcript: Readable, known: list[str]) -> Iterator[str]:
    """Known projects, the folders above any path that the chat names, and the excluded folders' first levels."""
    import re

    yield from known
    for path in set(re.findall(rb'(?<=[" ])/[^"\\]{1,1024}', transcript.read(0, 1 << 20))):
        parts = os.fsdecode(path).split("/")[:16]
        yield from ("/".join(parts[:depth]) for depth in range(2, len(parts) + 1))
    level = config.EXCLUDE.get()
    for _ in range(_EXCLUDED_LEVELS):
        yield from level
        level = [entry.path for folder in level[:_MAX_FOLDERS] for entry in entries(folder) if entry.is_dir()]


def _with_hash(digest: str, paths: Iterator[str]) -> str:
    from hashlib import sha256

    fitting = (path for path in paths if sha256(path.encode(errors="replace")).hexdigest() == digest)
    return next(fitting, "") if len(digest) == 64 else ""


def _has_conversation(path: str) -> bool:
    try:
        with File(path) as file:
            lines = file.read(0, _MAX_OPENING).split(b"\n")
    except Refused:
        return True  # reading it will say what is wrong
    said = (message.kind for line in lines for message in _messages(jsonio.record(line) or {}))
    return path.endswith(".json") or file.size > _MAX_OPENING or any(kind != records.NOTICE for kind in said)


AGENT = Gemini()
