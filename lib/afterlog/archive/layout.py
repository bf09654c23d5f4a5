"""The names in a session's folder. Other tools read them, so they are fixed, irregular ones included."""

from __future__ import annotations

FORMAT = 1

TRANSCRIPT = "_transcript_final.jsonl"
RESPONSES = "_responses_progressive.jsonl"
BINDINGS = "_terminal_binding.jsonl"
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


def is_ledger(name: str) -> bool:
    """Ledgers, snapshots and what is derived from them change with every event, so the manifest does not list them."""
    is_derived = name.startswith("agents/") and name.endswith((".launch.json", ".output.md", ".prompt.txt"))
    return is_derived or name == TRACE or name.startswith((*_LEDGER_PREFIXES, "plans/", "proposed/"))


def marks_a_session(name: str) -> bool:
    """Is a folder that holds this one a session's? A root may hold other things, which are not ours to touch."""
    return name in (TRANSCRIPT, RESPONSES, BOOKS) or name.startswith(_LEDGER_PREFIXES)


def grows(name: str) -> bool:
    return name.endswith((".jsonl", ".jsonl.record"))


def is_safe(name: object) -> bool:
    return isinstance(name, str) and "\0" not in name and not {"", ".", ".."} & set(name.split("/"))


def is_reserved(name: str) -> bool:
    """Case is ignored, as it is on macOS."""
    first = name.partition("/")[0].lower()
    return first in _OURS or first.startswith(_LEDGER_PREFIXES)


def is_main_transcript(name: str) -> bool:
    """The copy, or one of its versions."""
    return name.removeprefix(VERSIONS).startswith(TRANSCRIPT.removesuffix("jsonl"))


def may_be_renamed(name: str) -> bool:
    """Our own names are fixed. One that came from the session may hold a secret."""
    is_fixed = name == RESPONSES or ("/" not in name and is_ledger(name))
    return not (is_fixed or is_main_transcript(name))


def side_name(relative: str) -> str:
    """Where a file from below the source's folder goes."""
    name = DISPLACED + relative if is_reserved(relative) else relative
    return "/".join(part + "_" if is_cursor(part.rstrip("_")) else part for part in name.split("/"))


def version_name(name: str, number: int) -> str:
    flat = name.replace("/", "__")[-200:]
    while len(flat.encode(errors="replace")) > 200 or flat.startswith("."):
        flat = flat[1:]
    stem, dot, suffix = flat.rpartition(".")
    return f"{VERSIONS}{stem}.{number}.{suffix}" if dot and stem else f"{VERSIONS}{flat}.{number}"
