"""Where Gemini CLI keeps its chats."""

from __future__ import annotations

import os

from ...base import ids, jsonio
from ...base.dirs import entries
from ...base.errors import Refused
from ...base.files import File, Missing, Readable, read_text
from .. import records
from ..files import FileSource, FileSources, files_below
from ..sources import Source
from . import projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..sources import SideFile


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
        if not (os.path.basename(source_id).startswith("session-") and source_id.endswith((".json", ".jsonl"))):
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

    def _chats(self, part_of_name: str = "", beside: str = "") -> dict[str, list[str]]:
        folders = [f"{project.path}/chats" for project in entries(f"{self.agent.home()}/tmp")]
        found: dict[str, list[str]] = {}
        for folder in dict.fromkeys([*folders, os.path.dirname(beside)]):
            for entry in entries(folder):
                if part_of_name in entry.name and (session := self.session_of(entry.path)):
                    found.setdefault(session, []).append(entry.path)
        return found

    def paths(self) -> dict[str, list[str]]:
        return self._chats()

    def paths_of(self, session: str, hint: str) -> list[str]:
        return self._chats(session[:8], hint).get(session, [])

    def current(self, paths: list[str]) -> list[str]:
        """Leaves out the second file that a resume opens, with the same id and nothing said in it."""
        if len(set(paths)) < 2:
            return paths
        return [path for path in paths if self._has_conversation(path)] or paths

    def _has_conversation(self, path: str) -> bool:
        try:
            with File(path) as file:
                lines = file.read(0, _MAX_OPENING).split(b"\n")
        except Refused:
            return True  # reading it will say what is wrong
        messages = self.agent.records().messages
        said = (message.kind for line in lines for message in messages(jsonio.record(line) or {}))
        return path.endswith(".json") or file.size > _MAX_OPENING or any(kind != records.NOTICE for kind in said)

    def at(self, source_id: str) -> Source:
        return _Document(source_id) if source_id.endswith(".json") else super().at(source_id)

    def side_files(self, transcript: Source) -> Iterator[SideFile]:
        if session := self.session_of(transcript.id):
            bounds = os.path.realpath(f"{os.path.dirname(transcript.id)}/..")
            for prefix, folder in side_folders(transcript.id, session).items():
                yield from files_below(folder, bounds, prefix)

    def directories_in(self, content: Readable, source_id: str = "", start: int = 0) -> list[str]:
        root = projects.find_root(self.agent.home(), os.path.dirname(os.path.dirname(source_id)), content)
        return [root] if root.startswith("/") and "\0" not in root else []


def side_folders(transcript: str, session: str) -> dict[str, str]:
    project = os.path.dirname(chats := os.path.dirname(transcript))
    return {
        "subagents/": f"{chats}/{session}",
        "tool-results/": f"{project}/tool-outputs/session-{session}",
        "session-files/": f"{project}/{session}",
    }
