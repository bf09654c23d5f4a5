"""The files from which Claude Code takes its settings."""

from __future__ import annotations

import plistlib
from functools import cached_property
from xml.parsers.expat import ExpatError

from ...base import dirs
from ...base.errors import Refused
from ...base.files import Readable
from ...base.jsonio import Json, members
from ..agent import Agent
from ..scopes import Scope, existing, system_path, up_to_work_tree
from ..settings import MAX_BYTES, read_settings

_HEAD = 1 << 18  # of a transcript: enough to name its directory
_TRIED = 3  # transcripts in each project's folder


class ClaudeScopes:
    def __init__(self, agent: Agent) -> None:
        self.agent, self._user = agent, _read(f"{agent.home()}/settings.json")

    def of(self, project: str = "") -> list[Scope]:
        """Gives the scopes that hold in a directory, strongest first. With none, those that hold everywhere."""
        if not project:
            return [*self.managed, self._user]
        local = (f"{top}/.claude/settings.local.json" for top in dict.fromkeys([project, up_to_work_tree(project)[-1]]))
        return [*self.managed, *map(_read, local), _read(f"{project}/.claude/settings.json"), self._user]

    @cached_property
    def managed(self) -> list[Scope]:
        """Reads an organisation's settings: as last fetched, from a Mac's device profiles, and from files."""
        profiles = (f"/Library/Managed Preferences{user}/com.anthropic.claudecode.plist" for user in _profile_users())
        folder = system_path("/etc/claude-code", "/Library/Application Support/ClaudeCode")
        pieces = [entry.path for entry in dirs.entries(f"{folder}/managed-settings.d") if _is_piece(entry.name)]
        return [
            _read(f"{self.agent.home()}/remote-settings.json"),
            *(Scope(path, _property_list(path)) for path in map(system_path, profiles)),
            *map(_read, [*sorted(pieces, reverse=True), f"{folder}/managed-settings.json"]),
        ]

    def projects(self) -> list[str]:
        """Finds where it has been started, by its own list and by its transcripts, and adds where the user stands."""
        home = self.agent.home()
        lists = (read_settings(path).get("projects") for path in (f"{home}/.claude.json", f"{home}.json"))
        named = [path for folder in dirs.entries(f"{home}/projects") for path in self._started_in(folder.path)]
        return existing([*dirs.here(), *(path for listed in lists for path in members(listed)), *named])

    def _started_in(self, folder: str) -> list[str]:
        sources = self.agent.sources()
        for entry in [entry for entry in dirs.entries(folder) if entry.name.endswith(".jsonl")][:_TRIED]:
            try:
                with sources.at(entry.path).open(1 << 62) as file:
                    if found := sources.directories_in(Readable(file.read(0, _HEAD))):
                        return found[:1]
            except Refused:
                continue
        return []


def _read(path: str) -> Scope:
    return Scope(path, read_settings(path))


def _is_piece(name: str) -> bool:
    return name.endswith(".json") and not name.startswith(".")


def _profile_users() -> tuple[str, str]:
    return f"/{dirs.user()}", ""


def _property_list(path: str) -> Json:
    try:
        with open(path, "rb") as file:
            return members(plistlib.loads(file.read(MAX_BYTES)))
    except (OSError, ValueError, ExpatError):
        return {}
