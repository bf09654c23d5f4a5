"""Gemini CLI cannot have a result changed, but it puts a hook's reason in place of one that is denied."""

from __future__ import annotations

from ...base.jsonio import Json, members
from ..shielding import Shielding, Write

# The model gets the reason as the tool's error, and would otherwise do again what has been done.
_NO_ERROR = "[Not an error: the tool ran, and this is its output with secrets masked.]"
_LABELS = ("<untrusted_context>\nOutput: ", "Output: ")  # of a command's output


class GeminiShielding(Shielding):
    def command(self) -> str:
        return str(self._input.get("command", "")) if self._tool == "run_shell_command" else ""

    def writes(self) -> list[Write]:
        given = self._input
        if self._tool == "write_file":
            return [Write(given.get("file_path"), given.get("content"))]
        if self._tool == "replace":
            return [Write(given.get("file_path"), given.get("new_string"), given.get("old_string"))]
        return super().writes()

    def denial(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def output(self) -> Json:
        """Gives the text for the model. Its label is set apart, as some secrets are known by standing alone."""
        content = members(self._response).get("llmContent")
        parts = content if isinstance(content, list) else [content]
        text = "\n".join(part if isinstance(part, str) else _text_of(members(part)) for part in parts)
        label = next((label for label in _LABELS if text.startswith(label)), "")
        return {"label": label, "output": text.removeprefix(label)}

    def replacement(self, masked: object, explanation: str) -> Json:
        return self.denial("\n".join(filter(None, (_NO_ERROR, explanation, "".join(members(masked).values())))))


def _text_of(part: Json) -> str:
    return str(part.get("text", "[Left out: a part that is not text.]"))
