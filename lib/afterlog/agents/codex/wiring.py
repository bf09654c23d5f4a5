"""Codex's hooks, which it runs only once the user has trusted them."""

from __future__ import annotations

import os
from functools import cached_property

from ...base.jsonio import Json, members
from ..scopes import deciding
from ..wiring import Position, Wiring
from .scopes import CodexScopes


class CodexWiring(Wiring):
    hooks_file = "hooks.json"
    hook_events = (
        *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PermissionRequest"),
        *("SubagentStart", "SubagentStop", "PreCompact", "Stop", "SessionEnd"),
    )
    shielded_tools = {"PreToolUse": "Bash|apply_patch", "PostToolUse": ""}

    @cached_property
    def _scopes(self) -> CodexScopes:
        return CodexScopes(self.agent)

    def first_step(self, ours: list[Position]) -> str:
        is_trusted = all(state.get("trusted_hash") for state in self._states(ours))
        return "" if is_trusted else "Codex skips hooks until you trust them: start codex, and accept ours when asked"

    def projects(self) -> list[str]:
        return self._scopes.projects()

    def why_off(self, settings: Json, ours: list[Position], project: str = "") -> str:
        if not ours:
            return ""
        is_on, setting = deciding(self._scopes.of(project), "features.hooks", "features.codex_hooks")
        if is_on is False:
            return f"{setting} is false"
        is_closed, setting = deciding([self._scopes.required], "allow_managed_hooks_only")
        if is_closed is True:
            return f"{setting} is true"
        if off := [event for (event, *_), state in zip(ours, self._states(ours), strict=True) if _is_disabled(state)]:
            return f"hooks.state in {self._scopes.user.name} disables ours for {', '.join(off)}"
        return ""

    def _states(self, ours: list[Position]) -> list[Json]:
        """Gives what Codex has noted of each hook. Its key is the file, the event in snake case, and the place."""
        hooks_file, own = os.path.realpath(f"{self.agent.home()}/{self.hooks_file}"), {}
        for key, state in members(self._scopes.user.get("hooks.state")).items():
            path, *place = key.rsplit(":", 3)
            if "\0" not in path and os.path.realpath(path) == hooks_file:
                own[":".join(place).replace("_", "")] = members(state)
        return [own.get(f"{event.lower()}:{group}:{place}", {}) for event, group, place in ours]


def _is_disabled(state: Json) -> bool:
    return state.get("enabled") is False
