"""What Codex's tools do."""

from __future__ import annotations

import re
import shlex

from ...base import jsonio
from ...base.jsonio import members
from ..actions import BEGIN_PATCH, Action, patch_edits, text
from ..records import Message

_SHELLS = ("exec_command", "shell", "shell_command", "local_shell_call", "container.exec")
_STRING = r'"(?>[^"\\\n]|\\.)*+"'
# In code mode the call is JavaScript, which hands its scripts and patches to the tools as literals.
_IN_CODE = re.compile(rf'\bcmd"?:\s*({_STRING})|(?="\*\*\* Begin Patch)({_STRING})')


def action(call: Message) -> Action:
    given = members(call.input)
    if call.tool == "apply_patch":
        return Action(list(patch_edits(text(given.get("input", call.input)))))
    if call.tool == "exec":
        literals = _IN_CODE.findall(code := text(call.input))
        scripts, patches = ("\n".join(_decoded(pair[side]) for pair in literals if pair[side]) for side in (0, 1))
        return Action(list(patch_edits(patches or code)), scripts)
    if call.tool not in _SHELLS:
        return Action()
    script, directory = (
        _script(given.get("cmd", given.get("command"))),
        given.get("workdir", given.get("working_directory")),
    )
    return Action(
        list(patch_edits(script)) if "apply_patch" in script.partition(BEGIN_PATCH)[0] else [], script, text(directory)
    )


def _decoded(literal: str) -> str:
    try:
        return text(jsonio.loads(literal.encode(errors="replace")))
    except ValueError:
        return literal[1:-1]


def _script(command: object) -> str:
    """Gives the script itself, where older clients give the words that start a shell on it."""
    if not isinstance(command, list):
        return text(command)
    words = list(map(str, command))
    if words[:1] == ["apply_patch"]:
        return "\n".join(["apply_patch <<'EOF'", *words[1:], "EOF"])
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
