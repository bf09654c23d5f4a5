"""Gemini CLI's hooks."""

from __future__ import annotations

from ...base.jsonio import Json, members
from ..wiring import Position, Wiring

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


class GeminiWiring(Wiring):
    allows_comments = True
    # PreCompress is left out: it fires before every call of the model, and compression only appends.
    hook_events = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "Notification", "AfterAgent", "SessionEnd")

    def faults(self, settings: Json, ours: list[Position]) -> list[str]:
        if ours and members(settings.get("hooksConfig")).get("enabled") is False:
            return ["hooksConfig.enabled is false in Gemini CLI's settings.json, so nothing is captured"]
        return []
