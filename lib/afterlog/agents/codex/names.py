"""The names that the user has given to Codex's sessions. They are all in one file, and not in the rollouts."""

from __future__ import annotations

import os

from ...base import jsonio
from ...base.errors import Refused
from ...base.files import File, Readable, read_whole, signature
from ...base.jsonio import Json
from ..records import timestamp
from ..sources import Source, Status

INDEX = "session_index.jsonl"
_MAX_BYTES = 256 << 20
_read: dict[str, tuple[str, dict[bytes, list[bytes]]]] = {}  # by path: its signature, and each session's lines


class _Names(Source):
    """One session's lines of the index. Its signature does not change with another's."""

    def __init__(self, path: str, lines: list[bytes], modified: float) -> None:
        super().__init__(path)
        self._content = b"".join(line + b"\n" for line in lines)
        last = timestamp(jsonio.record(lines[-1]) or {}, "updated_at")
        self._status = Status(f"names:{len(self._content)}:{last}", len(self._content), modified)

    def status(self) -> Status:
        return self._status

    def open(self, limit: int, remedy: str = "") -> Readable:
        content = Readable(self._content)
        content.signature, content.modified = self._status.signature, self._status.modified
        return content


def of(session: str, home: str) -> Source | None:
    path = f"{home}/{INDEX}"
    try:
        status = os.stat(path)
        if path not in _read or _read[path][0] != signature(status):
            _read[path] = signature(status), _by_session(read_whole(os.path.realpath(path), _MAX_BYTES).split(b"\n"))
    except (OSError, Refused):
        return None
    lines = [line for line in _read[path][1].get(session.encode(), ()) if jsonio.record(line)]
    return _Names(path, lines, status.st_mtime) if lines else None


def current(session: str, home: str, tail_bytes: int) -> Json | None:
    """Gives a session's name and its former ones as a binding line holds them, from the end of the index alone."""
    try:
        with File(f"{home}/{INDEX}") as file:
            tail = file.read(max(0, file.size - tail_bytes), tail_bytes)
    except Refused:
        return None
    key = session.encode()
    lines = _by_session([line for line in tail.split(b"\n") if key in line]).get(key, ())
    entries = [entry for line in lines if (entry := jsonio.record(line)) and entry.get("thread_name")]
    if not entries:
        return None
    *former, name = (entry["thread_name"] for entry in entries)
    return {"name": name, "source": None, "since": entries[-1].get("updated_at"), "former": former}


def _by_session(lines: list[bytes]) -> dict[bytes, list[bytes]]:
    found: dict[bytes, list[bytes]] = {}
    for line in lines:
        session = line.partition(b'"id"')[2].partition(b'"')[2].partition(b'"')[0]
        found.setdefault(session, []).append(line)
    return found
