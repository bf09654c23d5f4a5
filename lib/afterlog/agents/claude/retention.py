"""When Claude Code deletes a session."""

from __future__ import annotations

from functools import cached_property

from ..retention import DAY, FOR_EVER_DAYS, Deadline, Retention
from ..scopes import Scope, deciding
from .scopes import ClaudeScopes

_DEFAULT_DAYS = 30


class ClaudeRetention(Retention):
    def deadline(self, source_id: str, modified: float) -> Deadline:
        days, setting = self._shortest
        return modified + days * DAY, setting

    @cached_property
    def _shortest(self) -> tuple[float, str]:
        """Finds the shortest period, and its setting.

        A start in any project cleans up after all of them, by that project's settings.
        """
        scopes = ClaudeScopes(self.agent)
        return min((period(scopes.of(project)) for project in ("", *scopes.projects())), key=lambda found: found[0])


def period(scopes: list[Scope]) -> tuple[float, str]:
    """Gives the days for which these scopes keep a session, and the setting that says so."""
    days, setting = deciding(scopes, "cleanupPeriodDays")
    if isinstance(days, bool) or not isinstance(days, int | float):
        return _DEFAULT_DAYS, ""
    return max(0, min(FOR_EVER_DAYS, days)), setting
