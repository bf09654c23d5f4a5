"""Where Codex keeps copies of what passed through a session."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...base import markers
from ...base.errors import Refused
from ..purging import Kind, Place, Purging, Rule, only
from ..sources import Source
from . import index

_ROLLOUT = "transcript"
_DATABASES = tuple(
    f"{name}_*.sqlite" for name in ("state", "thread_history", "turn_metadata", "logs", "queue", "goals", "memories")
)
# Each is tried in place of the markers, until the line is no longer than it was.
_SHORTER_MARKERS = (b"[REDACTED]", b"***", b"*")
_MARKER = re.compile(markers.PATTERN.encode())


class CodexPurging(Purging):
    names_running_sessions = True
    how_to_end = "end it (Codex's server may keep it until: codex app-server daemon stop)"
    credential_tables = ("remote_control_enrollments",)
    layout = (
        (Kind.UNREAD, "credentials", ("auth.json*", ".credentials.json*", ".env", "secrets")),
        (Kind.UNREAD, "programs", ("packages", "plugins", "worktrees", "vendor_imports", "tmp", ".tmp")),
        (Kind.OTHER, "settings", ("*config.toml", "hooks.json", "rules/*")),
        (Kind.RECORD, _ROLLOUT, ("sessions/*", "archived_sessions/*")),
        (Kind.RECORD, "prompt history", ("history.jsonl", "history.json")),
        (Kind.RECORD, "index", ("session_index.jsonl", *_DATABASES)),
        (Kind.RECORD, "shell snapshot", ("shell_snapshots/*",)),
        (Kind.RECORD, "memory", ("memories/*",)),
        (Kind.RECORD, "log", ("log/*", "app-server-daemon/*.log")),
    )

    def folders(self, sessions: dict[str, list[Source]]) -> Iterator[tuple[str, tuple[Rule, ...]]]:
        yield index.folder(self.agent), only("index", Kind.RECORD, *_DATABASES)
        yield from super().folders(sessions)

    def resumable(self, place: Place, line: bytes, masked: bytes) -> bytes:
        """Keeps the length of a rollout's line, since forks and the databases point into it by byte offset."""
        if place.what != _ROLLOUT:
            return masked
        for fitted in (masked, *(_MARKER.sub(marker, masked) for marker in _SHORTER_MARKERS)):
            if len(fitted) <= len(line):
                return fitted.ljust(len(line))
        raise Refused("a masked line would be longer than it was, and Codex counts on its length")
