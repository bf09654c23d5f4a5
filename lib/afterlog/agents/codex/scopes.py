"""The files from which Codex takes its settings."""

from __future__ import annotations

import tomllib

from ...base import dirs
from ...base.errors import Refused
from ...base.files import read_text
from ...base.jsonio import members
from ..agent import Agent
from ..scopes import Scope, existing, system_path, up_to_work_tree
from ..settings import MAX_BYTES


class CodexScopes:
    def __init__(self, agent: Agent) -> None:
        self.user = _read(f"{agent.home()}/config.toml")
        names = ("requirements", "managed_config", "config")
        self.required, self._managed, self._system = (_read(system_path(f"/etc/codex/{n}.toml")) for n in names)
        listed = members(self.user.get("projects"))
        self._trusted = existing([path for path in listed if members(listed[path]).get("trust_level") == "trusted"])

    def of(self, project: str = "") -> list[Scope]:
        """Gives the scopes that hold in a directory, strongest first. With none, those that hold everywhere."""
        chain = up_to_work_tree(project) if project else []
        own = [_read(f"{folder}/.codex/config.toml") for folder in chain] if {*chain} & {*self._trusted} else []
        return [self.required, self._managed, *own, self.user, self._system]

    def projects(self) -> list[str]:
        """Gives the projects whose own settings it reads, and where the user stands."""
        return existing([*dirs.here(), *self._trusted])


def _read(path: str) -> Scope:
    try:
        return Scope(path, tomllib.loads(read_text(path, MAX_BYTES, follow=True).decode()))
    except (Refused, ValueError):
        return Scope(path, {})
