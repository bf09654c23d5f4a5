"""What Claude Code's tools do."""

from __future__ import annotations

from ...base.jsonio import members, objects
from ..actions import Action, edit_of, text
from ..records import Message


def action(call: Message) -> Action:
    tool, given = call.tool.removeprefix("mcp__acp__"), members(call.input)  # an editor may stand in for the tools
    if tool == "Bash":
        return Action(script=text(given.get("command")), directory=call.cwd)
    if tool == "Write":
        return Action(edit_of(given.get("file_path"), "", given.get("content")))
    if tool == "NotebookEdit":
        is_insertion = given.get("edit_mode") == "insert"
        return Action(edit_of(given.get("notebook_path"), "", given.get("new_source"), keeps_rest=is_insertion))
    changes = {"Edit": [given], "MultiEdit": objects(given.get("edits"))}.get(tool, [])
    pairs = [(change.get("old_string"), change.get("new_string")) for change in changes]
    return Action([edit for old, new in pairs for edit in edit_of(given.get("file_path"), old, new, keeps_rest=True)])
