"""Where else Claude Code has kept sessions, and which directory a project's folder stands for."""

from __future__ import annotations

import os

from ... import config
from ...base import dirs
from ..fields import slug

_DESKTOP = ("~/Library/Application Support/Claude", "~/.config/Claude")
_XCODE = "~/Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig"
_DESKTOP_LEVELS = 5


def other_homes() -> list[str]:
    """Lists its other folders. Version 1.0.30 went by XDG, and Xcode and Claude Desktop have folders of their own."""
    homes = [os.path.join(os.path.dirname(dirs.config()), "claude"), *map(dirs.expand, ("~/.config/claude", _XCODE))]
    level = [dirs.expand(f"{application}/local-agent-mode-sessions") for application in _DESKTOP]
    for _ in range(_DESKTOP_LEVELS):  # an account, an organisation, and then a folder for each session
        found = [folder for folder in level if os.path.isdir(f"{folder}/.claude/projects")]
        homes += [f"{folder}/.claude" for folder in found]
        level = [entry.path for folder in {*level} - {*found} for entry in dirs.entries(folder) if entry.is_dir()]
    return homes


def directories_named(name: str) -> list[str]:
    """Finds the directories that have this slug, or else an excluded one that such a directory may have been in."""

    def may_hold(directory: str) -> bool:
        return (name + "-").startswith(slug(directory) + "-")

    found: list[str] = []
    pending = ["/"]
    while pending:
        for entry in dirs.entries(pending.pop()):
            if may_hold(entry.path) and entry.is_dir():
                (found if slug(entry.path) == name else pending).append(entry.path)
    return found or list(filter(may_hold, config.EXCLUDE.get()))
