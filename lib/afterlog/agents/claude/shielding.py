"""Claude Code takes a tool's output back in the shape that it gave, and silently ignores any other."""

from __future__ import annotations

from ...base.jsonio import Json, objects
from ..shielding import Shielding, Write


class ClaudeShielding(Shielding):
    def writes(self) -> list[Write]:
        given = self._input
        if self._tool == "Write":
            return [Write(given.get("file_path"), given.get("content"))]
        if self._tool in ("Edit", "MultiEdit"):
            edits = objects(given.get("edits")) or [given]
            return [Write(given.get("file_path"), edit.get("new_string"), edit.get("old_string")) for edit in edits]
        if self._tool == "NotebookEdit":
            old = "" if given.get("edit_mode") == "insert" else None
            return [Write(given.get("notebook_path"), given.get("new_source"), old)]
        return super().writes()

    def is_media(self, fields: Json, name: str) -> bool:
        return super().is_media(fields, name) or (name == "stdout" and fields.get("isImage") is True)

    def replacement(self, masked: object, explanation: str) -> Json:
        context = {"additionalContext": explanation} if explanation else {}
        return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": masked, **context}}
