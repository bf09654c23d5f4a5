"""What an agent shows the shield of a tool call, and how it takes an answer."""

from __future__ import annotations

from ..base import ids, jsonio
from ..base.jsonio import Json, members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .actions import Action
    from .records import Message


class Shielding:
    """The role that hooks/shield asks, about one payload. These are Claude Code's ways, which the others vary."""

    tags = ("type", "mode", "status")  # the fields of an output whose word tells its shapes apart

    def __init__(self, payload: Json) -> None:
        self._tool, self._response = payload.get("tool_name"), payload.get("tool_response")
        self._input = members(payload.get("tool_input"))
        self._subagent = payload.get("agent_id")

    def subagent(self) -> str:
        """Gives the id of the subagent that makes the call, if one does."""
        return str(self._subagent) if ids.is_valid(self._subagent) else ""

    def input_holds(self, text: bytes) -> bool:
        return text in jsonio.dumps(self._input)

    def command(self) -> str:
        """Gives the shell command, if that is what the tool runs. To ask action would slow every call."""
        return str(self._input.get("command", "")) if self._tool == "Bash" else ""

    def action(self) -> Action:
        """Says which files the call is about to edit, and what it runs, as the agent's records would."""
        raise NotImplementedError

    def denial(self, reason: str) -> Json:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    def output(self) -> object:
        """Gives all of the tool's output that can be replaced."""
        return self._response

    def is_media(self, fields: Json, name: str) -> bool:
        """Says whether this one of an object's fields, anywhere in the output, is a picture, a sound or a PDF."""
        return name == "base64" or (name == "data" and fields.get("type") in ("image", "audio", "base64"))

    def replacement(self, masked: object, explanation: str) -> Json:
        """Gives the answer that puts masked in the place of the output. The model also gets explanation, if any."""
        raise NotImplementedError

    @staticmethod
    def _recorded(tool: object, given: object) -> Message:
        from . import records

        return records.call(tool, given, None, "")
