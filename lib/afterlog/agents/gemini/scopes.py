"""The files from which Gemini CLI takes its settings, and the folders that it trusts."""

from __future__ import annotations

import os

from ...base import dirs
from ..agent import Agent
from ..scopes import Scope, deciding, existing, system_path
from ..settings import read_settings
from . import projects


class GeminiScopes:
    def __init__(self, agent: Agent) -> None:
        self._home = agent.home()
        usual = system_path("/etc/gemini-cli", "/Library/Application Support/GeminiCli") + "/settings.json"
        system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or usual
        defaults = os.path.join(os.path.dirname(system), "system-defaults.json")
        defaults = os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or defaults
        self._system, self._user, self._defaults = map(_read, (system, f"{self._home}/settings.json", defaults))
        self._trust = _read(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or f"{self._home}/trustedFolders.json")

    def of(self, project: str = "") -> list[Scope]:
        """Gives the scopes that hold in a directory, strongest first. With none, those that hold everywhere."""
        own = [_read(f"{project}/.gemini/settings.json")] if project and not self.distrust(project) else []
        return [self._system, *own, self._user, self._defaults]

    def projects(self) -> list[str]:
        """Finds the directories of which it has chats, and adds where the user stands."""
        folders = [entry.path for entry in dirs.entries(f"{self._home}/tmp") if dirs.entries(f"{entry.path}/chats")]
        return existing([*dirs.here(), *map(self.root_of, folders)])

    def root_of(self, folder: str) -> str:
        return projects.listed_root(self._home, folder)

    def distrust(self, project: str) -> str:
        """Says why a directory is distrusted. Where no rule says, Gemini asks first or does not start."""
        forced = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
        if forced == "false":
            return "GEMINI_CLI_TRUST_WORKSPACE is false"
        if forced == "true" or deciding(self.of(), "security.folderTrust.enabled")[0] is False:
            return ""
        return f"{self._trust.name} does not trust that folder" if self._rule_for(project) == "DO_NOT_TRUST" else ""

    def _rule_for(self, project: str) -> object:
        """Finds the longest of the rules that cover a directory."""
        rules = self._trust.settings
        covered = {path: os.path.dirname(path) if rule == "TRUST_PARENT" else path for path, rule in rules.items()}
        fitting = [path for path, folder in covered.items() if dirs.below(project, folder) is not None]
        return rules[max(fitting, key=len)] if fitting else None


def _read(path: str) -> Scope:
    return Scope(path, read_settings(path, allows_comments=True))
