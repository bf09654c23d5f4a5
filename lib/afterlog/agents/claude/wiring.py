"""Claude Code's hooks, in its settings and in its plugins."""

from __future__ import annotations

from ...base import dirs
from ...base.jsonio import Json, members
from ..wiring import Position, Wiring
from . import plugins

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


class ClaudeWiring(Wiring):
    hook_events = (
        *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest"),
        *("Notification", "SubagentStart", "SubagentStop", "PreCompact", "Stop", "StopFailure", "SessionEnd"),
    )
    guarded_tools = {"PreToolUse": "Bash"}

    def hook_environment(self, settings: Json) -> Json:
        return members(settings.get("env"))

    def plugins(self, settings: Json) -> dict[str, list[Json]]:
        return plugins.enabled(self.agent.home(), settings)

    def switch_plugin(self, settings: Json, name: str, is_on: bool) -> None:
        listed = members(settings.get("enabledPlugins"))
        if name in listed and bool(listed[name]) != is_on:
            listed[name] = is_on

    def faults(self, settings: Json, ours: list[Position]) -> list[str]:
        found = [
            f"the plugin is on in {dirs.contract(project)} too, so every event there is written twice; keep one"
            for project in (plugins.projects_with_ours(self.agent.home(), settings) if ours else ())
        ]
        if settings.get("disableAllHooks") is True:
            found.append("disableAllHooks is set in Claude Code's settings.json, so nothing is captured")
        if self.agent.sources().retention_days() == 0:
            found.append("cleanupPeriodDays is 0, which turns transcripts off or is rejected; set it to 1 or more")
        return found
