"""Where Claude Code keeps copies of what passed through a session."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...base import dirs, jsonio
from ..purging import ANY_ID, Kind, Place, Purging, Rule, only
from ..sources import Source
from .records import parts_of

_SNAPSHOT = "shell snapshot"
_WITHOUT_THINKING = {"type": "text", "text": "[Thinking that held a secret was removed.]"}
_TEMPORARY: tuple[Rule, ...] = ((Kind.RECORD, "tool result", ("tasks/*.output",)),)


class ClaudePurging(Purging):
    names_running_sessions = True
    layout = (
        (Kind.UNREAD, "credentials", (".credentials.json*", "ide", "sessions/*.key")),
        (Kind.UNREAD, "programs", ("plugins", "local", "downloads")),
        (Kind.OTHER, "settings", ("settings*.json", ".claude.json*", "backups/*")),
        (Kind.BACKUP, "copy for rewind", ("file-history/*",)),
        (Kind.RECORD, "subagent", ("projects/*/subagents/*",)),
        (Kind.RECORD, "tool result", ("projects/*/tool-results/*",)),
        (Kind.RECORD, "memory", ("projects/*/memory/*",)),
        (Kind.RECORD, "transcript", ("projects/*.jsonl", "projects/*.jsonl.*", "jobs/*/parent-transcript.jsonl")),
        (Kind.RECORD, "index", ("projects/*/sessions-index.json",)),
        (Kind.RECORD, "session file", (f"projects/*/{ANY_ID}/*", "plans/*", "todos/*", "tasks/*", "teams/*/inboxes/*")),
        (Kind.RECORD, "prompt history", ("history.jsonl",)),
        (Kind.RECORD, "paste cache", ("paste-cache/*",)),
        (Kind.RECORD, _SNAPSHOT, ("shell-snapshots/*", "session-env/*")),
        (Kind.RECORD, "log", ("debug/*", "logs/*", "telemetry/*", "usage-data/*", "feedback/drafts/*")),
    )

    def places(self, sessions: dict[str, list[Source]]) -> Iterator[Place]:
        yield from super().places(sessions)
        if os.path.isfile(beside := f"{self.agent.home()}.json"):
            yield Place(beside, Kind.OTHER, "settings", self)

    def folders(self, sessions: dict[str, list[Source]]) -> Iterator[tuple[str, tuple[Rule, ...]]]:
        yield from super().folders(sessions)
        for caches in (os.path.dirname(dirs.cache()), f"{dirs.home()}/Library/Caches"):
            yield caches, only("log", Kind.RECORD, "claude-cli-nodejs", "claude-cli-nodejs/*")
        # Clients with other homes share the temporary folder, so only these sessions' own are entered.
        parents = dict.fromkeys(filter(None, (*map(os.environ.get, ("CLAUDE_CODE_TMPDIR", "TMPDIR")), "/tmp")))
        for session, sources in sessions.items():
            for slug in {os.path.basename(os.path.dirname(source.id.removesuffix("/"))) for source in sources}:
                for parent in parents:
                    yield f"{parent}/claude-{os.getuid()}/{slug}/{session}", _TEMPORARY

    def resumable(self, place: Place, line: bytes, masked: bytes) -> bytes:
        """Puts a note in place of changed thinking. The API would refuse it, and its signature holds it encrypted."""
        before, after = (jsonio.record(text) if b'"thinking"' in line else None for text in (line, masked))
        if not (before and after) or after.get("type") != "assistant":
            return masked
        parts = [
            _WITHOUT_THINKING if new != old and new.get("type") == "thinking" else new
            for old, new in zip(parts_of(before), parts_of(after), strict=True)
        ]
        if _WITHOUT_THINKING not in parts:
            return masked
        after["message"]["content"] = parts
        return jsonio.dumps(after)

    def is_live(self, place: Place) -> bool:
        """Knows a shell's snapshot while any session runs: each loads its own, and nothing says which is whose."""
        return place.what == _SNAPSHOT and not place.session and bool(self.agent.processes().running_sessions())
