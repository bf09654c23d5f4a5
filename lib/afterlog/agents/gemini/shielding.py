"""Gemini CLI cannot have a result changed, but it puts a hook's reason in place of one that is denied."""

from __future__ import annotations

from ...base.jsonio import Json, members
from ..shielding import Shielding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..actions import Action

# The model gets the reason as the tool's error, and would otherwise do again what has been done.
_NO_ERROR = "[Not an error: the tool ran, and this is its output with secrets masked.]"
_EACH_END = 20_000  # it shortens the long output of a command or an MCP tool, but not an error
_LABELS = ("<untrusted_context>\nOutput: ", "Output: ")  # of a command's output


class GeminiShielding(Shielding):
    def command(self) -> str:
        return str(self._input.get("command", "")) if self._tool == "run_shell_command" else ""

    def action(self) -> Action:
        from .actions import action

        return action(self._recorded(self._tool, self._input))

    def denial(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def output(self) -> Json:
        """Gives the text for the model. Its label is set apart, as some secrets are known by standing alone."""
        content = self._error() or members(self._response).get("llmContent")
        parts = content if isinstance(content, list) else [content]
        text = "\n".join(part if isinstance(part, str) else _text_of(members(part)) for part in parts)
        label = next((label for label in _LABELS if text.startswith(label)), "")
        return {"label": label, "output": text.removeprefix(label)}

    def replacement(self, masked: object, explanation: str) -> Json:
        text = "".join(members(masked).values())
        if len(text) > 2 * _EACH_END and (self.command() or str(self._tool).startswith("mcp_")):
            text = f"{text[:_EACH_END]}\n[{len(text) - 2 * _EACH_END:,} characters left out]\n{text[-_EACH_END:]}"
        return self.denial("\n".join(filter(None, ("" if self._error() else _NO_ERROR, explanation, text))))

    def _error(self) -> object:
        """Gives all that the model gets of a tool that has failed."""
        return members(members(self._response).get("error")).get("message")


def _text_of(part: Json) -> str:
    return str(part.get("text", "[Left out: a part that is not text.]"))
