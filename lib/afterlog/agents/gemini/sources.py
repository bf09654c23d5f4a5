"""Where Gemini CLI keeps its chats."""

from __future__ import annotations

import os

from ...base import dirs, ids, jsonio
from ...base.errors import Refused
from ...base.files import File, Missing, Readable, read_text
from .. import records
from ..files import UNKNOWN, FileSource, FileSources, files_below, listing
from ..sources import SideFile, Source
from . import projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..sources import Role, Strays


_HEAD = 4096
_MAX_DOCUMENT = 256 << 20  # the older form is parsed whole
_MAX_OPENING = 1 << 18  # no chat with nothing said in it is larger


class _Document(FileSource):
    """The older form of a chat, one JSON document. It is read as the lines that Gemini itself turns it into."""

    def open(self, limit: int, remedy: str = "") -> Readable:
        with File(self.id) as file:
            document = jsonio.record(read_text(self.id, min(2 * limit, _MAX_DOCUMENT))) if file.size else {}
        if document is None or not isinstance(document.get("messages", []), list):
            raise Refused("is not a whole JSON document with a list of messages")
        messages = document.pop("messages", [])
        document.pop("lastUpdated", None)  # or each turn would look like a rewrite
        lines = Readable(b"".join(jsonio.dumps(record) + b"\n" for record in [document, *messages] if record != {}))
        lines.signature, lines.modified = file.signature, file.modified
        return lines


class GeminiSources(FileSources):
    def session_of(self, source_id: str) -> str | None:
        """Reads the id from the header, as the name has only its start. A chat without one goes by its name."""
        if not _is_named_as_a_chat(os.path.basename(source_id)):
            return None
        try:
            with File(source_id) as file:
                head = file.read(0, _HEAD).replace(b"\0", b"")
                if b'"sessionId"' not in head and source_id.endswith(".json"):
                    head = read_text(source_id, _MAX_DOCUMENT)
        except Missing:
            return None
        except Refused:
            head = b"?"  # reading it will say what is wrong
        session = (
            head.partition(b'"sessionId"')[2][:_HEAD].partition(b'"')[2].partition(b'"')[0].decode(errors="replace")
        )
        stem = os.path.basename(source_id).rpartition(".")[0] if head else ""
        return next(filter(ids.is_valid, (session, stem)), None)

    def _chats(self, folders: list[str], strays: Strays, part_of_name: str = "") -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        subagents: dict[str, list[str]] = {}
        for entry in (entry for folder in folders for entry in listing(folder, strays) if part_of_name in entry.name):
            if session := self.session_of(entry.path):
                found.setdefault(session, []).append(entry.path)
            elif os.path.isdir(entry.path) and ids.is_valid(entry.name):
                subagents.setdefault(entry.name, []).append(entry.path + "/")
            elif not _is_named_as_a_chat(entry.name):  # else it is empty as yet
                strays[entry.path] = UNKNOWN
        return subagents | found  # with a chat, its subagents' folder is among its side files

    def other_homes(self) -> list[str]:
        """Names its folders in the cache: under the macOS sandbox it may write only there."""
        return [f"{os.path.dirname(self.agent.home())}/.cache/.gemini", dirs.expand("~/.cache/.gemini")]

    def paths(self, strays: Strays) -> dict[str, list[str]]:
        return self._chats([folder for home in self.homes() for folder in _chat_folders(home, strays)], strays)

    def paths_of(self, session: str, hint: str) -> list[str]:
        folders = list(dict.fromkeys([*_chat_folders(self.agent.home(), {}), os.path.dirname(hint)]))
        return [path for path in self._chats(folders, {}, session[:8]).get(session, []) if not path.endswith("/")]

    def current(self, paths: list[str]) -> list[str]:
        """Leaves out the second file that a resume opens, with the same id and nothing said in it."""
        if len(set(paths)) < 2:
            return paths
        return [path for path in paths if self._has_conversation(path)] or paths

    def role(self, source: Source) -> Role:
        return "part" if source.id.endswith("/") or _is_a_subagents(source.id) else "transcript"

    def _has_conversation(self, path: str) -> bool:
        try:
            with File(path) as file:
                lines = file.read(0, _MAX_OPENING).split(b"\n")
        except Refused:
            return True  # reading it will say what is wrong
        messages = self.agent.records().messages
        said = (message.kind for line in lines for message in messages(jsonio.padded_record(line) or {}))
        return path.endswith(".json") or file.size > _MAX_OPENING or any(kind != records.NOTICE for kind in said)

    def at(self, source_id: str) -> Source:
        return _Document(source_id) if source_id.endswith(".json") else super().at(source_id)

    def side_files(self, transcript: Source) -> Iterator[SideFile]:
        path = transcript.id.removesuffix("/")
        if session := self.session_of(path) if path == transcript.id else os.path.basename(path):
            if _is_a_subagents(transcript.id):
                yield SideFile(f"subagents/{os.path.basename(path).rpartition('.')[0]}.jsonl", transcript, "")
            bounds = os.path.realpath(f"{os.path.dirname(path)}/..")
            for prefix, folder in side_folders(path, session).items():
                yield from files_below(folder, bounds, prefix)

    def directories_in(self, content: Readable, source_id: str = "", start: int = 0) -> list[str]:
        project = os.path.dirname(os.path.dirname(source_id.removesuffix("/")))
        temporary, home = os.path.dirname(project), self.agent.home()
        homes = dict.fromkeys((os.path.dirname(temporary) if temporary.endswith("/tmp") else home, home))
        root = next(filter(None, (projects.find_root(home, project, content) for home in homes)), "")
        return [root] if root.startswith("/") and "\0" not in root else []

    def directories_by_place(self, source: Source) -> list[str]:
        return self.directories_in(Readable(), source.id)


def _chat_folders(home: str, strays: Strays) -> list[str]:
    """Gives a project's folder itself if it cannot be entered, so that listing it gives the reason."""
    found = (entry for entry in listing(f"{home}/tmp", strays) if not os.path.isfile(entry.path))
    return [entry.path + ("/chats" if os.access(entry.path, os.X_OK) else "") for entry in found]


def _is_named_as_a_chat(name: str) -> bool:
    return name.startswith("session-") and name.endswith((".json", ".jsonl"))


def _is_a_subagents(path: str) -> bool:
    """Knows a subagent's chat.

    Some versions put a subagent's chat beside its session's, under the same id. A document says so at either end.
    """
    try:
        with File(path) as file:
            head, tail = file.read(0, _HEAD), file.read(max(0, file.size - _HEAD), _HEAD)
    except Refused:
        return False
    if path.endswith(".json"):
        header = head.partition(b'"messages"')[0] + tail.rpartition(b"]")[2]
    else:
        header = head.partition(b"\n")[0].partition(b'"messages"')[0]
    return b'"kind":"subagent"' in header.replace(b" ", b"")


def side_folders(transcript: str, session: str) -> dict[str, str]:
    project = os.path.dirname(chats := os.path.dirname(transcript))
    return {
        "subagents/": f"{chats}/{session}",
        "tool-results/": f"{project}/tool-outputs/session-{session}",
        "session-files/": f"{project}/{session}",
    }
