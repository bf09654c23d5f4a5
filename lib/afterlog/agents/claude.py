"""Claude Code: where it keeps a session. What the records say is in claude_records."""

from __future__ import annotations

import os

from ..archive import layout
from ..base import dirs, ids
from ..base.jsonio import Json, members
from . import claude_records
from .base import Agent, entries, files_below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .base import Charge

_DEFAULT_RETENTION_DAYS = 30
_FOR_EVER_DAYS = 365_000  # people write a row of nines, which is past the last date that can be shown
_MAX_SLUG = 200


class Claude(Agent):
    name, title = "claude", "Claude Code"
    resume, headless = ("--resume",), ("-p", "--print")
    hook_events = (
        *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest"),
        *("Notification", "SubagentStart", "SubagentStop", "PreCompact", "Stop", "StopFailure", "SessionEnd"),
    )
    guarded_tools = {"PreToolUse": "Bash"}
    reader = claude_records.Reader
    messages = staticmethod(claude_records.messages)
    find_calls = staticmethod(claude_records.find_calls)
    tally = staticmethod(claude_records.tally)
    resumable = staticmethod(claude_records.resumable)

    def all_transcripts(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for project in entries(f"{self.home()}/projects"):
            for entry in entries(project.path):
                if entry.name.endswith(".jsonl") and ids.is_valid(entry.name[:-6]):
                    found.setdefault(entry.name[:-6], []).append(entry.path)
        return found

    def transcripts_of(self, session: str, hint: str = "") -> list[str]:
        parents = [f"{self.home()}/projects"]
        if os.path.basename(hinted := os.path.dirname(os.path.dirname(hint))) == "projects":
            parents.append(hinted)
        paths = (f"{entry.path}/{session}.jsonl" for parent in dict.fromkeys(parents) for entry in entries(parent))
        return [path for path in paths if os.path.lexists(path)]

    def side_files(self, transcript: str) -> Iterator[tuple[str, str, str]]:
        top, above = transcript.removesuffix(".jsonl"), os.path.dirname(os.path.dirname(transcript))
        # A fork links to its parent's files.
        bounds = above if os.path.basename(above) == "projects" else top + "/.."
        return files_below(top, bounds) if top != transcript else iter(())

    def copy_name(self, relative: str) -> str:
        name = relative.removeprefix("subagents/agent-")
        if name != relative and "/" not in name and not name.startswith("."):
            if name.endswith(".jsonl"):
                return f"agents/{name[:-6]}.transcript.jsonl"
            if name.endswith(".meta.json"):
                return f"agents/{name}"
        return layout.side_name(relative)

    def side_path(self, transcript: str, session: str, copy: str) -> str | None:
        top, name = transcript.removesuffix(".jsonl"), copy.removeprefix("agents/")
        if name != copy and name.endswith((".transcript.jsonl", ".meta.json")):
            return f"{top}/subagents/agent-" + name.replace(".transcript.jsonl", ".jsonl")
        relative = copy.removeprefix(layout.DISPLACED)
        return f"{top}/{relative}" if layout.side_name(relative) == copy else None

    def restore_path(self, home: str, session: str, cwd: str, started_at: str) -> str:
        # A dash for each UTF-16 unit. A long name lacks the client's own hash, but it looks in every folder.
        slug = "".join(c if c.isascii() and c.isalnum() else "-" * (1 + (c > "\uffff")) for c in cwd)
        return f"{home}/projects/{slug[:_MAX_SLUG]}/{session}.jsonl"

    def retention_days(self) -> float:
        days = self.settings().get("cleanupPeriodDays")
        if isinstance(days, bool) or not isinstance(days, int | float):
            return _DEFAULT_RETENTION_DAYS
        return max(0, min(_FOR_EVER_DAYS, days))

    def hook_environment(self, settings: Json) -> Json:
        return members(settings.get("env"))

    def plugins(self, settings: Json) -> dict[str, list[Json]]:
        from . import claude_plugins

        return claude_plugins.enabled(self.home(), settings)

    def faults(self, settings: Json, ours: list[tuple[str, int, int]]) -> list[str]:
        from . import claude_plugins

        found = [
            f"the plugin is on in {dirs.contract(project)} too, so every event there is written twice; keep one"
            for project in (claude_plugins.projects_with_ours(self.home(), settings) if ours else ())
        ]
        if settings.get("disableAllHooks") is True:
            found.append("disableAllHooks is set in Claude Code's settings.json, so nothing is captured")
        if self.retention_days() == 0:
            found.append("cleanupPeriodDays is 0, which turns transcripts off or is rejected; set it to 1 or more")
        return found

    def running_sessions(self) -> set[str]:
        records = (self.settings(f"sessions/{entry.name}") for entry in entries(f"{self.home()}/sessions"))
        return {str(record.get("sessionId")) for record in records if _is_alive(record.get("pid"))}

    def session_name(self, pid: int | None, session: str) -> Json | None:
        record = self.settings(f"sessions/{pid}.json") if pid else {}
        if not record.get("name") or record.get("sessionId", session) != session:
            return None
        fields = {"name": "name", "source": "nameSource", "since": "nameSince"}
        return {**{ours: record.get(key) for ours, key in fields.items()}, "former": record.get("formerNames", [])}

    def settle(self, tallies: dict[str, Json]) -> Iterator[Charge]:
        yield from super().settle(tallies)
        yield from claude_records.costs(tallies)


def _is_alive(pid: object) -> bool:
    try:
        return isinstance(pid, int) and pid > 0 and os.getpgid(pid) >= 0
    except (OSError, OverflowError):
        return False


AGENT = Claude()
