"""What Codex's tools do."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from ...base import jsonio, shell
from ...base.jsonio import members
from ..actions import BEGIN_PATCH, Action, Edit, patch_edits, text
from ..records import Message
from ..scripts import joined, with_directories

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
    return Action(list(_applied_by(script)) if BEGIN_PATCH in script else [], script, text(directory))


def _applied_by(script: str) -> Iterator[Edit]:
    """Reads the patch that each apply_patch is given: by itself, or by the command just before it."""
    given_before = ""
    for command, directory in with_directories(shell.invocations(script), ""):
        given = "\n".join([*command.words, command.document])
        if command.words[:1] == ["apply_patch"]:
            for edit in patch_edits(given if BEGIN_PATCH in given else given_before):
                yield _within(directory, edit) if directory else edit
        given_before = given


def _within(directory: str, edit: Edit) -> Edit:
    moved_from = edit.moved_from and joined(directory, edit.moved_from)
    return edit._replace(path=joined(directory, edit.path), moved_from=moved_from)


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
