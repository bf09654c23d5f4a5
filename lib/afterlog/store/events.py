"""Every ledger, snapshot and derived file that an event leads to. All are made from the redacted payload."""

from __future__ import annotations

from ..archive import layout
from ..base import clock, ids, jsonio
from ..base.files import Readable
from ..base.jsonio import Json, members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..archive.books import Books

    Files = Iterator[tuple[str, str]]

_MAX_BASENAME = 200


class Event:
    def __init__(self, payload: Json, at: str, session: str, read: Callable[[str], bytes]) -> None:
        """read gives another of the session's files, or nothing."""
        self.payload, self.at, self.session, self.read = payload, at, session, read
        self.tool = payload.get("tool_name")
        self.input, self.response = members(payload.get("tool_input")), members(payload.get("tool_response"))


def _document(front_matter: Json, body: str) -> str:
    def scalar(value: object) -> str:
        text = value if isinstance(value, str) and ": " not in value else ""
        is_plain = text[:1].isalnum() and text[-1].isalnum() and all(c.isalnum() or c in " ._-:" for c in text)
        return text if is_plain else jsonio.dumps(value).decode()

    rows = "".join(f"{name}: {scalar(value)}\n" for name, value in front_matter.items())
    return f"---\n{rows}---\n\n{body.removesuffix(chr(10))}\n"


def _plan_name(event: Event, suffix: str) -> str:
    return f"plans/session_{event.session}_{clock.local(event.at, '%y%m%d%H%M')}{suffix}.md"


def _proposed_plan(event: Event) -> Files:
    if event.tool == "ExitPlanMode" and isinstance(plan := event.input.get("plan"), str):
        yield _plan_name(event, ""), plan


def _accepted_plan(event: Event) -> Files:
    if event.tool == "ExitPlanMode" and isinstance(plan := event.response.get("plan") or event.input.get("plan"), str):
        facts = {"session_id": event.session, "timestamp": event.at}
        facts |= {"permission_mode": event.payload.get("permission_mode", "")}
        yield (
            _plan_name(event, "_accepted"),
            _document({**facts, "is_agent": bool(event.response.get("isAgent"))}, plan),
        )


def _proposed_change(event: Event) -> Files:
    base = str(event.input.get("file_path", "")).rpartition("/")[2].encode(errors="replace")[-_MAX_BASENAME:]
    name = "proposed/" + base.decode(errors="ignore")
    if not layout.is_safe(name):
        return
    old, new, content = (event.input.get(field) for field in ("old_string", "new_string", "content"))
    if event.tool == "Write" and isinstance(content, str):
        yield name + "_" * layout.is_cursor(name), content
    elif event.tool == "Edit" and isinstance(old, str) and isinstance(new, str):
        fence = "```"
        while fence in old or fence in new:
            fence += fence
        yield f"{name}.proposed.md", f"## Old\n\n{fence}\n{old}\n{fence}\n\n## New\n\n{fence}\n{new}\n{fence}\n"


def _launch(event: Event) -> Files:
    agent = event.response.get("agentId")
    if event.tool not in ("Agent", "Task") or not ids.is_valid(agent):
        return
    asked = {field: event.input.get(field, "") for field in ("description", "prompt", "subagent_type")}
    launch = {
        "agent_id": agent,
        **asked,
        "run_in_background": bool(event.input.get("run_in_background")),
        "status": event.response.get("status", ""),
        "output_file": event.response.get("outputFile", ""),
        "launched_at": event.at,
        "cwd": event.payload.get("cwd", ""),
    }
    yield f"agents/{agent}.launch.json", jsonio.dumps(launch).decode() + "\n"
    yield f"agents/{agent}.prompt.txt", str(asked["prompt"])
    # A subagent in the foreground stops before its launch is reported.
    unnamed, named = (_document({"description": text}, "").split("\n")[1] for text in ("", asked["description"]))
    head, rule, body = event.read(f"agents/{agent}.output.md").decode(errors="replace").partition("\n---\n")
    if unnamed in head.split("\n"):
        yield f"agents/{agent}.output.md", head.replace(unnamed, named) + rule + body


def _output(event: Event) -> Files:
    agent, message = event.payload.get("agent_id"), event.payload.get("last_assistant_message")
    if not (ids.is_valid(agent) and message and isinstance(message, str)):
        return
    known = (jsonio.record(event.read(f"agents/{agent}.{kind}.json") or b"{}") or {} for kind in ("launch", "meta"))
    facts = {
        "agent_id": agent,
        "agent_type": event.payload.get("agent_type", ""),
        "description": next(filter(None, (record.get("description") for record in known)), ""),
        "completed_at": event.at,
        "session_id": event.session,
    }
    yield f"agents/{agent}.output.md", _document(facts, message)


# Event: its ledger, the snapshot of the newest one, and what is derived from it.
TABLE: dict[str, tuple[str, str | None, list[Callable[[Event], Files]]]] = {
    "SessionStart": ("_claude_session_starts.jsonl", "last_claude_session_starts.jsonl", []),
    "UserPromptSubmit": ("_claude_user_inputs.jsonl", "last_claude_user_inputs.jsonl", []),
    "PreToolUse": ("_claude_PreToolUse.jsonl", None, [_proposed_plan, _proposed_change]),
    "PostToolUse": ("_claude_PostToolUse.jsonl", "last_claude_PostToolUse.json", [_accepted_plan, _launch]),
    "PostToolUseFailure": ("_claude_PostToolUseFailure.jsonl", "last_claude_PostToolUseFailure.json", []),
    "PermissionRequest": ("_claude_PermissionRequest.jsonl", "last_claude_PermissionRequest.json", []),
    "Notification": ("_claude_Notification.jsonl", "last_claude_Notification.jsonl", []),
    "SubagentStart": ("_claude_SubagentStart.jsonl", "last_claude_SubagentStart.json", []),
    "SubagentStop": ("_claude_SubagentStop.jsonl", "last_claude_SubagentStop.jsonl", [_output]),
    "PreCompact": ("_claude_PreCompact.jsonl", None, []),
    "Stop": ("_claude_Stop.jsonl", None, []),
    "SessionEnd": ("_claude_SessionEnd.jsonl", "last_claude_SessionEnd.jsonl", []),
    # No hook sends these. The first is a stop with a last message; the others are read from the transcript.
    "AssistantResponse": ("_claude_AssistantResponse.jsonl", "last_claude_AssistantResponse.json", []),
    "CorrectiveFeedback": ("_claude_CorrectiveFeedback.jsonl", "last_claude_CorrectiveFeedback.json", []),
    "AcceptedRedirection": ("_claude_AcceptedRedirection.jsonl", "last_claude_AcceptedRedirection.json", []),
}
HOOKED = list(TABLE)[:12]


def write(books: Books, kind: str, line: bytes, at: str, read: Callable[[str], bytes] = lambda _: b"") -> None:
    ledger, snapshot, derivations = TABLE[kind]
    books.append(ledger, Readable(line))
    if snapshot:
        books.snapshot(snapshot, line, at)
    if not derivations and kind != "Stop":
        return
    event = Event(jsonio.record(line) or {}, at, books.folder.name, read)
    for derive in derivations:
        for name, text in derive(event):
            books.snapshot(name, text.encode(errors="backslashreplace"), at)
    if kind in ("Stop", "SubagentStop") and event.payload.get("last_assistant_message"):
        write(books, "AssistantResponse", line, at)
