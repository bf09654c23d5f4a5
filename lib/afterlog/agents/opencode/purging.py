"""Where OpenCode keeps copies of what passed through a session."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...base import dirs, jsonio
from ..purging import Kind, Purging, Rule, only
from ..sources import Source
from .sources import OpenCodeSources


class OpenCodePurging(Purging):
    layout = (
        (Kind.UNREAD, "credentials", ("auth.json", "mcp-auth.json", "account.json")),
        (Kind.UNREAD, "programs and checkouts", ("bin", "repos", "worktree")),
        (Kind.BACKUP, "copy for undo", ("snapshot/*",)),
        (Kind.RECORD, "database", ("*.db", "*.db-*")),
        (Kind.RECORD, "session file", ("storage/*", "plans/*")),
        (Kind.RECORD, "tool result", ("tool-output/*",)),
        (Kind.RECORD, "log", ("log/*",)),
    )
    credential_tables = ("account", "account_state", "control_account", "credential", "session_share")

    def folders(self, sessions: dict[str, list[Source]]) -> Iterator[tuple[str, tuple[Rule, ...]]]:
        yield from super().folders(sessions)
        yield f"{os.path.dirname(dirs.state())}/opencode", only("prompt history", Kind.RECORD, "prompt-*.jsonl")
        for folder, name in map(os.path.split, OpenCodeSources(self.agent).databases()):
            if dirs.below(folder, self.agent.home()) is None:
                yield folder, only("database", Kind.RECORD, name)

    def resumable_cell(self, cell: bytes, masked: bytes) -> bytes:
        """Takes the signature off changed reasoning, which the API would refuse."""
        part = jsonio.record(masked) if b'"reasoning"' in masked else None
        return jsonio.dumps(part) if part and part.get("type") == "reasoning" and part.pop("metadata", None) else masked
