"""What Gemini CLI's tools do."""

from __future__ import annotations

from ...base.jsonio import members
from ..actions import Action, edit_of, text
from ..records import Message


def action(call: Message) -> Action:
    given = members(call.input)
    if call.tool == "run_shell_command":
        return Action(script=text(given.get("command")), directory=text(given.get("dir_path", given.get("directory"))))
    if call.tool == "write_file":
        return Action(edit_of(given.get("file_path"), "", given.get("content")))
    if call.tool == "replace":
        old, new = given.get("old_string"), given.get("new_string")
        return Action(edit_of(given.get("file_path"), old, new, keeps_rest=True))
    return Action()
