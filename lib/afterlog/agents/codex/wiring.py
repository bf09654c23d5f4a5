"""Codex's hooks, which it runs only once the user has trusted them."""

from __future__ import annotations

import tomllib

from ...base.errors import Refused
from ...base.files import read_text
from ...base.jsonio import Json, members
from ..settings import MAX_BYTES
from ..wiring import Position, Wiring

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


class CodexWiring(Wiring):
    hooks_file = "hooks.json"
    hook_events = (
        *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PermissionRequest"),
        *("SubagentStart", "SubagentStop", "PreCompact", "Stop", "SessionEnd"),
    )

    def faults(self, settings: Json, ours: list[Position]) -> list[str]:
        try:
            own = tomllib.loads(read_text(f"{self.agent.home()}/config.toml", MAX_BYTES, follow=True).decode())
        except (Refused, ValueError):
            own = {}
        states = members(members(own.get("hooks")).get("state"))
        on = (key for key, state in states.items() if members(state).get("trusted_hash") and state.get("enabled", True))
        trusted = {key.rpartition("/hooks.json:")[2].replace("_", "") for key in on}
        is_trusted = all(f"{event.lower()}:{group}:{place}" in trusted for event, group, place in ours)
        return [] if is_trusted else ["Codex skips hooks until you trust them: start codex, and accept ours when asked"]
