"""The layers of an agent's settings: an administrator's, the user's and each project's."""

from __future__ import annotations

import os
import sys

from ..base import dirs
from ..base.jsonio import Json, members

# Stands before every system-wide path, so that a test is not at the mercy of its machine's administrator.
_SYSTEM_ROOT = "_AFTERLOG_SYSTEM_ROOT"


class Scope:
    """One file of settings."""

    def __init__(self, path: str, settings: Json) -> None:
        self.name, self.settings = dirs.contract(path), settings

    def get(self, key: str) -> object:
        """Gives the value of a dotted key, or None if it is not set here."""
        value: object = self.settings
        for part in key.split("."):
            value = members(value).get(part)
        return value


def deciding(scopes: list[Scope], *keys: str) -> tuple[object, str]:
    """Gives the value that counts, and says where it is set. The scopes come strongest first."""
    for scope in scopes:
        for key in keys:
            if (value := scope.get(key)) is not None:
                return value, f"{key} in {scope.name}"
    return None, ""


def system_path(linux: str, macos: str = "") -> str:
    return os.environ.get(_SYSTEM_ROOT, "") + (macos if macos and sys.platform == "darwin" else linux)


def up_to_work_tree(directory: str) -> list[str]:
    """Gives a directory and those above it, as far as the top of its git work tree. Outside one, only itself.

    It goes as the clients do when they look for their settings: up to any `.git`, and without resolving links.
    """
    chain = [directory]
    while not os.path.lexists(f"{chain[-1]}/.git"):
        if (above := os.path.dirname(chain[-1])) == chain[-1]:
            return [directory]
        chain.append(above)
    return chain


def existing(directories: list[str]) -> list[str]:
    found = (path for path in directories if path.startswith("/") and os.path.isdir(path))
    return list(dict.fromkeys(map(os.path.realpath, found)))
