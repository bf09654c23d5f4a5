"""The names in a session's folder. Other tools read them, so they are fixed, irregular ones included."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..agents.sources import SideName

FORMAT = 1

TRANSCRIPT = "_transcript_final.jsonl"
RESPONSES = "_responses_progressive.jsonl"
BINDINGS = "_terminal_binding.jsonl"
NAMES = "session_index.jsonl"  # the names that the user gave, if the agent keeps them outside the transcript
MANIFEST = "session.json"
TRACE = "trace.log"
VERSIONS = "versions/"
DISPLACED = "source/"  # for a source's file whose own name is one of ours
BOOKS = ".books.json"
LOCK = ".lock"
STAGING = ".staging"

FLEET = ".fleet"
TOMBSTONES = "tombstones/"
SESSION_STARTS = "session_starts_all.jsonl"
SHARED_BINDINGS = "terminal_bindings.jsonl"
SHARED_LEDGERS = [SESSION_STARTS, SHARED_BINDINGS]

# An event: its ledger, and the snapshot of the newest one.
HOOK_FILES: dict[str, tuple[str, str | None]] = {
    "SessionStart": ("_claude_session_starts.jsonl", "last_claude_session_starts.jsonl"),
    "UserPromptSubmit": ("_claude_user_inputs.jsonl", "last_claude_user_inputs.jsonl"),
    "PreToolUse": ("_claude_PreToolUse.jsonl", None),
    "PostToolUse": ("_claude_PostToolUse.jsonl", "last_claude_PostToolUse.json"),
    "PostToolUseFailure": ("_claude_PostToolUseFailure.jsonl", "last_claude_PostToolUseFailure.json"),
    "PermissionRequest": ("_claude_PermissionRequest.jsonl", "last_claude_PermissionRequest.json"),
    "Notification": ("_claude_Notification.jsonl", "last_claude_Notification.jsonl"),
    "SubagentStart": ("_claude_SubagentStart.jsonl", "last_claude_SubagentStart.json"),
    "SubagentStop": ("_claude_SubagentStop.jsonl", "last_claude_SubagentStop.jsonl"),
    "PreCompact": ("_claude_PreCompact.jsonl", None),
    "Stop": ("_claude_Stop.jsonl", None),
    "SessionEnd": ("_claude_SessionEnd.jsonl", "last_claude_SessionEnd.jsonl"),
}
# No hook sends the others. The first is a stop with a last message, and the rest are read from the transcript.
EVENT_FILES = HOOK_FILES | {
    "AssistantResponse": ("_claude_AssistantResponse.jsonl", "last_claude_AssistantResponse.json"),
    "CorrectiveFeedback": ("_claude_CorrectiveFeedback.jsonl", "last_claude_CorrectiveFeedback.json"),
    "AcceptedRedirection": ("_claude_AcceptedRedirection.jsonl", "last_claude_AcceptedRedirection.json"),
}

_SUBAGENTS = "agents/"
META = ".meta.json"
_SUBAGENT_SUFFIXES = {"subagent": ".transcript.jsonl", "subagent-meta": META}
LAUNCH, OUTPUT, PROMPT = ".launch.json", ".output.md", ".prompt.txt"  # derived for a subagent
PLANS, PROPOSED = "plans/", "proposed/"
_LEDGER_PREFIXES = ("_claude_", "last_claude_", "_terminal_binding")
_OURS = (
    TRANSCRIPT,
    RESPONSES,
    MANIFEST,
    TRACE,
    BOOKS,
    LOCK,
    STAGING,
    "versions",
    "source",
    "agents",
    "plans",
    "proposed",
)


def cursor_name(name: str) -> str:
    folder, slash, base = name.rpartition("/")
    return f"{folder}{slash}.{base}.offset"


def is_cursor(name: str) -> bool:
    base = name.rpartition("/")[2].lower()
    return base.startswith(".") and base.endswith(".offset")


def is_bookkeeping(name: str) -> bool:
    return name in (MANIFEST, BOOKS, LOCK, STAGING) or name.startswith(STAGING + "/") or is_cursor(name)


def is_from_events(name: str) -> bool:
    """Knows ledgers, snapshots and derived files. They change with every event, so the manifest does not list them."""
    is_derived = name.startswith(_SUBAGENTS) and name.endswith((LAUNCH, OUTPUT, PROMPT))
    return is_derived or name == TRACE or name.startswith((*_LEDGER_PREFIXES, PLANS, PROPOSED))


def is_snapshot(name: str) -> bool:
    """Knows a file that each event replaces, while a ledger keeps them all."""
    return is_from_events(name) and not name.startswith(("_claude_", BINDINGS))


def is_version(name: str) -> bool:
    return name.startswith(VERSIONS)


def holds_records(name: str) -> bool:
    """Knows a transcript, the main one or a subagent's, and an earlier version of one."""
    is_lines = name.endswith((".jsonl", ".record")) and name != RESPONSES and not is_from_events(name)
    return is_lines or is_document(name)


def holds_output(name: str) -> bool:
    """Knows the only whole copy of a long result, and the session's notes."""
    return name.removeprefix(VERSIONS).startswith(("tool-results", "session-memory"))


def is_document(name: str) -> bool:
    """Knows what may be a subagent's transcript as one JSON document, and an earlier version of one."""
    is_json = name.endswith(".json") and ".meta." not in name
    return is_json and name.startswith(("subagents/", VERSIONS + "subagents__"))


def is_subagent(name: str) -> bool:
    if is_document(name):
        return not is_version(name)
    return name.startswith((_SUBAGENTS, "subagents/")) and name.endswith(".jsonl") and holds_records(name)


def marks_a_session(name: str) -> bool:
    """Says whether a folder that holds this is a session's. A root may hold other things, not ours to touch."""
    return name in (TRANSCRIPT, RESPONSES, BOOKS) or name.startswith(_LEDGER_PREFIXES)


def grows(name: str) -> bool:
    return name.endswith((".jsonl", ".jsonl.record"))


def is_safe(name: object) -> bool:
    return isinstance(name, str) and "\0" not in name and not {"", ".", ".."} & set(name.split("/"))


def is_reserved(name: str) -> bool:
    """Knows a name that is ours, or lies below one. Case is ignored, as it is on macOS."""
    first = name.partition("/")[0].lower()
    return first in _OURS or first.startswith(_LEDGER_PREFIXES)


def is_main_transcript(name: str) -> bool:
    """Knows the main transcript's copy and its versions."""
    return name.removeprefix(VERSIONS).startswith(TRANSCRIPT.removesuffix("jsonl"))


def may_be_renamed(name: str) -> bool:
    """Says whether a name came from the session, and so may hold a secret. Our own are fixed."""
    is_fixed = name == RESPONSES or ("/" not in name and is_from_events(name))
    return not (is_fixed or is_main_transcript(name))


def subagent_file(subagent: str, suffix: str) -> str:
    return _SUBAGENTS + subagent + suffix


def subagent_stem(transcript: str) -> str:
    return transcript.removesuffix(".jsonl").removesuffix(".json").removesuffix(".transcript")


def copy_name(side: SideName) -> str:
    """Says where a side file goes."""
    return _escaped(side.key) if side.kind == "file" else subagent_file(side.key, _SUBAGENT_SUFFIXES[side.kind])


def side_name(copy: str) -> SideName | None:
    """Undoes copy_name. Gives None for a file that came from no side file."""
    from ..agents.sources import SideName

    for kind in ("subagent", "subagent-meta"):
        if copy.startswith(_SUBAGENTS) and copy.endswith(suffix := _SUBAGENT_SUFFIXES[kind]):
            return SideName(kind, copy.removeprefix(_SUBAGENTS).removesuffix(suffix))
    relative = copy.removeprefix(DISPLACED)
    return SideName("file", relative) if _escaped(relative) == copy else None


def _escaped(relative: str) -> str:
    """Keeps a source's file from taking the place of one of ours."""
    name = DISPLACED + relative if is_reserved(relative) else relative
    return "/".join(part + "_" if is_cursor(part.rstrip("_")) else part for part in name.split("/"))


def versions(name: str, is_present: Callable[[str], bool]) -> list[str]:
    """Lists a copy's earlier versions, oldest first."""
    found: list[str] = []
    while is_present(version := _version_name(name, len(found) + 1)):
        found.append(version)
    return found


def next_version(name: str, is_present: Callable[[str], bool]) -> str:
    return _version_name(name, len(versions(name, is_present)) + 1)


def _version_name(name: str, number: int) -> str:
    flat = name.replace("/", "__")[-200:]
    while len(flat.encode(errors="replace")) > 200 or flat.startswith("."):
        flat = flat[1:]
    stem, dot, suffix = flat.rpartition(".")
    return f"{VERSIONS}{stem}.{number}.{suffix}" if dot and stem else f"{VERSIONS}{flat}.{number}"
