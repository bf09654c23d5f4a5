"""When Gemini CLI deletes a chat. A start in a project cleans up that project's chats only."""

from __future__ import annotations

import os
from contextlib import suppress

from ...base import dirs
from ..agent import Agent
from ..retention import DAY, Deadline, Retention
from ..scopes import Scope, deciding
from .scopes import GeminiScopes

_POLICY = "general.sessionRetention."
_DEFAULT_AGE = "30d"
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


class GeminiRetention(Retention):
    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self._scopes = GeminiScopes(agent)
        self._folders: dict[str, tuple[list[Scope], list[float]]] = {}  # of chats: its scopes, and their times

    def deadline(self, source_id: str, modified: float) -> Deadline | None:
        chats = os.path.dirname(source_id)
        if chats not in self._folders:
            self._folders[chats] = self._scopes.of(self._scopes.root_of(os.path.dirname(chats))), _newest_first(chats)
        scopes, times = self._folders[chats]
        if deciding(scopes, _POLICY + "enabled")[0] is False:
            return None
        most, setting = deciding(scopes, _POLICY + "maxCount")
        # The session that starts takes one of the places.
        if isinstance(most, int) and 0 < most <= len(times) and modified <= times[most - 1]:
            return modified, setting
        written, setting = deciding(scopes, _POLICY + "maxAge")
        age = _DEFAULT_AGE if written is None else str(written)
        is_valid = age[:-1].isdecimal() and len(age) < 6 and age[-1] in _DAYS
        return (modified + int(age[:-1]) * _DAYS[age[-1]] * DAY, setting) if is_valid else None


def _newest_first(chats: str) -> list[float]:
    times = []
    for entry in dirs.entries(chats):
        with suppress(OSError):
            if entry.name.startswith("session-"):
                times.append(entry.stat().st_mtime)
    return sorted(times, reverse=True)
