"""Codex's running sessions."""

from __future__ import annotations

from ...base import jsonio
from ...base.dirs import entries
from ...base.errors import Refused
from ...base.files import File
from ...base.jsonio import Json
from ...base.locks import is_held
from ..processes import Processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


_INDEX_TAIL = 1 << 18


class CodexProcesses(Processes):
    resume, headless = ("resume",), ("exec", "e")
    shared_server = "--managed-daemon"

    def running_sessions(self) -> set[str]:
        """Finds the threads whose writer holds their lock. Its server may keep one for a while after its terminal."""
        locks = entries(f"{self.agent.home()}/thread-writer-locks")
        return {entry.name.removesuffix(".lock") for entry in locks if entry.name[0] != "." and is_held(entry.path)}

    def began(self, session: str) -> float | None:
        """Reads the time in the id, which is a version 7 UUID."""
        try:
            return int(session[:13].replace("-", ""), 16) / 1000 if session[0] + session[13:15] == "0-7" else None
        except ValueError:
            return None

    def session_name(self, pid: int | None, session: str) -> Json | None:
        try:
            with File(f"{self.agent.home()}/session_index.jsonl") as file:
                lines = file.read(max(0, file.size - _INDEX_TAIL), _INDEX_TAIL).split(b"\n")
        except Refused:
            return None
        found = (jsonio.record(line) or {} for line in lines if session.encode() in line)
        names = [entry for entry in found if entry.get("id") == session and entry.get("thread_name")]
        if not names:
            return None
        former = [entry["thread_name"] for entry in names[:-1]]
        return {
            "name": names[-1]["thread_name"],
            "source": None,
            "since": names[-1].get("updated_at"),
            "former": former,
        }
