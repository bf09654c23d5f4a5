"""What an agent shows the shield of a tool call, and how it takes an answer."""

from __future__ import annotations

from ..base import ids, jsonio
from ..base.jsonio import Json, members

_NAME = r"""("[^"\n]+"|'[^'\n]+'|[^\s"'<>|&;()]+)"""
_REDIRECTION = rf"(>>|>\|?|\btee(?: +-[\w-]+)* )[ \t]*{_NAME}"
_EDITOR, _IN_PLACE = r"\b(?:sed|perl) ", r" -(?:\w*i|-in-place)"


class Write:
    """Text that a tool is about to put in a file."""

    def __init__(self, path: object, new: object, old: object = None) -> None:
        """old is the text that it replaces: None for the whole file or an unknown part, and empty for an addition."""
        self.path, self.new = str(path or ""), new if isinstance(new, str) else ""
        self.old = old if isinstance(old, str) else None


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
        """Gives the shell command, if that is what the tool runs."""
        return str(self._input.get("command", "")) if self._tool == "Bash" else ""

    def writes(self) -> list[Write]:
        return _shell_writes(self.command())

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


def _shell_writes(command: str) -> list[Write]:
    """Finds the files that a command plainly writes to. What goes into each is taken to be the command's own text."""
    import re

    writes = [
        Write(name.strip("\"'"), command, "" if sign == ">>" or " -a" in sign or "--append" in sign else None)
        for sign, name in re.findall(_REDIRECTION, command)
    ]
    # The file is among the words, and the others name none.
    edits = (row for row in command.split("\n") if re.search(_EDITOR, row) and re.search(_IN_PLACE, row))
    return writes + [Write(word.strip("\"'"), row) for row in edits for word in re.findall(_NAME, row)]
