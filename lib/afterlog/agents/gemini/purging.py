"""Where Gemini CLI keeps copies of what passed through a session."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..purging import ANY_ID, Kind, Purging, Rule, only
from ..sources import Source


class GeminiPurging(Purging):
    layout = (
        (Kind.UNREAD, "credentials", (".env", "*oauth*.json", "*credentials*.json", "google_accounts.json")),
        (Kind.UNREAD, "programs", ("extensions", "tmp/bin", "antigravity*")),
        (Kind.OTHER, "settings", ("settings.json", "policies/*")),
        (Kind.BACKUP, "copy for rewind", ("history/*/.git", "tmp/*/checkpoints/*")),
        (Kind.RECORD, "transcript", ("tmp/*/chats/*",)),
        (Kind.RECORD, "saved chat", ("tmp/*/checkpoint-*.json", "tmp/*/checkpoint.json")),
        (Kind.RECORD, "tool result", ("tmp/*/tool-outputs/*", "tmp/*.output")),
        (Kind.RECORD, "prompt history", ("tmp/*/logs.json*", "tmp/*/shell_history")),
        (Kind.RECORD, "memory", ("tmp/*/memory/*",)),
        (Kind.RECORD, "session file", (f"tmp/*/{ANY_ID}/*",)),
        (Kind.RECORD, "log", ("tmp/*/logs/*", "tmp/background-processes/*")),
    )

    def folders(self, sessions: dict[str, list[Source]]) -> Iterator[tuple[str, tuple[Rule, ...]]]:
        yield from super().folders(sessions)
        if os.path.isdir(self.agent.home()):  # the report of an API's error holds the whole conversation
            yield os.environ.get("TMPDIR") or "/tmp", only("log", Kind.RECORD, "gemini-client-error-*.json")
