"""Claude Code takes a tool's output back in the shape that it gave, and silently ignores any other."""

from __future__ import annotations

from ...base.jsonio import Json
from ..shielding import Shielding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..actions import Action


class ClaudeShielding(Shielding):
    def action(self) -> Action:
        from .actions import action

        return action(self._recorded(self._tool, self._input))

    def is_media(self, fields: Json, name: str) -> bool:
        return super().is_media(fields, name) or (name == "stdout" and fields.get("isImage") is True)

    def replacement(self, masked: object, explanation: str) -> Json:
        context = {"additionalContext": explanation} if explanation else {}
        return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": masked, **context}}
