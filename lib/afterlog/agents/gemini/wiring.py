"""Gemini CLI's hooks."""

from __future__ import annotations

from functools import cached_property

from ...base.jsonio import Json
from ..scopes import deciding
from ..wiring import Position, Wiring
from .scopes import GeminiScopes


class GeminiWiring(Wiring):
    allows_comments = True
    # PreCompress is left out: it fires before every call of the model, and compression only appends.
    hook_events = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "Notification", "AfterAgent", "SessionEnd")
    shielded_tools = {"BeforeTool": "run_shell_command|write_file|replace", "AfterTool": ""}

    @cached_property
    def _scopes(self) -> GeminiScopes:
        return GeminiScopes(self.agent)

    def projects(self) -> list[str]:
        return self._scopes.projects()

    def why_off(self, settings: Json, ours: list[Position], project: str = "") -> str:
        if not ours:
            return ""
        scopes = self._scopes.of(project)
        is_on, setting = deciding(scopes, "hooksConfig.enabled")
        if is_on is False:
            return f"{setting} is false"
        hooks = (settings["hooks"][event][group]["hooks"][place] for event, group, place in ours)
        names = [hook.get("name") or hook["command"] for hook in hooks]
        for scope in scopes:  # their lists add up
            disabled = scope.get("hooksConfig.disabled")
            if isinstance(disabled, list) and any(name in disabled for name in names):
                return f"hooksConfig.disabled in {scope.name} lists ours"
        return self._scopes.distrust(project) if project else ""
