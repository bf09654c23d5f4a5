"""Scripted replies. A prompt containing RIG:<name> selects SCENARIOS[name].

A scenario is a list of assistant messages, each a list of content blocks. Once it runs out, the mock answers "Done.".
The commands print ~/token, where a test puts its made-up secret.
"""

import base64
from pathlib import Path

PROJECT = Path.home() / "project"
PLAN_FILE = "<the plan file>"  # the client makes its name up, and the mock finds it in the request
TOKEN = "<the token>"  # the mock puts the content of ~/token in its place
SIGNATURE = base64.b64encode(bytes(range(7, 187))).decode()


def text(value):
    return {"type": "text", "text": value}


def thinking(value):
    return {"type": "thinking", "thinking": value, "signature": SIGNATURE}


def tool(name, /, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def bash(command):
    return tool("Bash", command=command, description="Scripted command")


def read(name):
    return tool("Read", file_path=str(PROJECT / name))


def pause(name):
    """A tool that makes ~/<name>, and runs until the test removes it."""
    return bash(f"touch ~/{name}; while [ -e ~/{name} ]; do sleep 0.1; done")


def _work(command, edit):
    """The same turn with any client's tools."""
    return [[thinking(f"I am in {PROJECT}."), text("Looking."), command], [edit]]


SCENARIOS = {
    "full": [
        [thinking(f"I am in {PROJECT}."), text("Running it."), bash("cat ~/token")],
        [{"type": "redacted_thinking", "data": SIGNATURE[::-1]}, read("notes.txt"), read("pixel.png")],
        [bash("seq 1 12000; cat ~/token; pwd")],
        [bash("ls no-such-file")],
        [tool("Edit", file_path=str(PROJECT / "notes.txt"), old_string="hello", new_string="goodbye")],
        [
            tool(
                "Agent",
                description="Scripted task",
                prompt="RIG:short",
                subagent_type="general-purpose",
                run_in_background=False,
            )
        ],
        [thinking("All finished."), text("Finished.")],
    ],
    "short": [[thinking("One command will do."), text("Looking."), bash("cat ~/token")]],
    "list": [[bash("afterlog list --json >~/listed")]],
    "recall": [[tool("Skill", skill="afterlog-recall")], [bash("afterlog search -n 5 --here walrus")]],
    "leak": [
        [thinking(f"The key is {TOKEN}."), bash("seq 1 12000; cat ~/token")],
        [read("notes.txt")],
        [tool("Edit", file_path=str(PROJECT / "notes.txt"), old_string="hello", new_string="goodbye")],
        [tool("Agent", description="Scripted task", prompt="RIG:short", subagent_type="general-purpose")],
        [thinking("All finished."), text("Finished.")],
    ],
    "permission": [[bash("touch made-by-tool")]],
    "plan": [
        [tool("EnterPlanMode")],
        [tool("Write", file_path=PLAN_FILE, content="# Plan\n\nSay goodbye.\n")],
        [tool("ExitPlanMode")],
    ],
    "shield": [
        [read("conf"), bash("cat ~/printed"), bash("cat ~/failed; false")],
        [tool("Edit", file_path=str(PROJECT / "conf"), old_string="debug = 1", new_string="debug = 0")],
        [tool("Write", file_path=str(PROJECT / "conf"), content="key = [REDACTED:github-token]\n")],
        [tool("Agent", description="Scripted task", prompt="RIG:short", run_in_background=False)],
    ],
    "pi": _work(
        tool("bash", command="cat ~/token"),
        tool("edit", path="notes.txt", edits=[{"oldText": "hello", "newText": "goodbye"}]),
    ),
    "opencode": _work(
        tool("bash", command="cat ~/token", description="Scripted command"),
        tool("edit", filePath=str(PROJECT / "notes.txt"), oldString="hello", newString="goodbye"),
    ),
    "hermes": _work(
        tool("terminal", command="cat ~/token"),
        tool("patch", mode="replace", path="notes.txt", old_string="hello", new_string="goodbye"),
    ),
    "opencode_task": [
        [tool("task", description="Scripted task", prompt="Count the walruses", subagent_type="general")]
    ],
    "blanket": [[bash("touch new && git add -A")]],
    "paused": [[pause("first-tool")], [bash("cat ~/token")], [pause("last-tool")]],
}
