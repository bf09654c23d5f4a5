"""Codex cannot have a result changed, but it gives the model a hook's reason in place of one that is blocked."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json
from ..shielding import Shielding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..actions import Action

_NO_STATUS = " A command's exit status is missing from such output."  # Codex does not tell its hooks


class CodexShielding(Shielding):
    def action(self) -> Action:
        """Says what the call does. Its hooks are told of any shell as Bash, and of a patch as a command."""
        from .actions import action

        if self._tool == "apply_patch":
            return action(self._recorded(self._tool, self._input.get("command")))
        return action(self._recorded("shell" if self._tool == "Bash" else self._tool, self._input))

    def replacement(self, masked: object, explanation: str) -> Json:
        answer: Json = {
            "decision": "block",
            "reason": masked if isinstance(masked, str) else jsonio.dumps(masked).decode(),
        }
        if explanation:
            answer["hookSpecificOutput"] = {
                "hookEventName": "PostToolUse",
                "additionalContext": explanation + _NO_STATUS,
            }
        return answer
