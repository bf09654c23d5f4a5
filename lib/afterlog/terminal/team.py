"""Which team a session belongs to. See afterlog-config(5)."""

from __future__ import annotations

import os

from .. import config
from ..base import dirs, jsonio
from ..base.errors import Refused
from ..base.files import Missing, read_text
from ..base.jsonio import Json

UNASSIGNED = "unassigned"
_MAX_BYTES = 1 << 20
_LISTS = ("sessions", "folders", "name_patterns")


def resolve(cwd: str, names: list[str], from_tmux: str) -> Json:
    """Finds the team, and says by which rule. names: the tmux session's and the agent session's."""
    if declared := config.TEAM.text() or from_tmux:
        return {"id": declared, "source": "declared"}
    try:
        teams = _read()
    except Missing:
        return {"id": UNASSIGNED, "source": "no teams file"}
    except (Refused, ValueError):
        return {"id": UNASSIGNED, "source": "unreadable teams file"}
    for source, rule in (("session", _by_session), ("folder", _by_folder), ("name", _by_pattern)):
        if team := rule(teams, cwd, names):
            return {"id": team["id"], "source": source}
    return {"id": UNASSIGNED, "source": "no rule matched"}


def _read() -> list[Json]:
    kit = config.ORCHESTRATION_KIT_ROOT.get()
    path = config.TEAMS_FILE.get() or (kit and f"{kit}/teams/teams.json")
    if not path:
        raise Missing
    teams = (jsonio.record(read_text(path, _MAX_BYTES, follow=True)) or {}).get("teams")
    if not isinstance(teams, list):
        raise ValueError
    named = (team for team in teams if isinstance(team, dict) and isinstance(team.get("id"), str))
    return [{"id": team["id"], **{name: _strings(team.get(name)) for name in _LISTS}} for team in named]


def _strings(value: object) -> list[str]:
    return [entry for entry in value if entry and isinstance(entry, str)] if isinstance(value, list) else []


def _by_session(teams: list[Json], _cwd: str, names: list[str]) -> Json | None:
    return next((team for team in teams if set(names) & set(team["sessions"])), None)


def _by_folder(teams: list[Json], cwd: str, _names: list[str]) -> Json | None:
    def depth(team: Json) -> int:
        folders = (dirs.expand(folder) for folder in team["folders"])
        return max((len(os.path.normpath(f)) for f in folders if dirs.below(cwd, f) is not None), default=0)

    best = max(teams, key=depth, default=None)
    return best if best and depth(best) else None


def _by_pattern(teams: list[Json], _cwd: str, names: list[str]) -> Json | None:
    return next((t for t in teams if any(_is_found(p, name) for p in t["name_patterns"] for name in names)), None)


def _is_found(pattern: str, name: str) -> bool:
    import re2

    from ..redaction.patterns import options

    try:
        return bool(re2.compile(pattern, options(latin1=False)).search(name))
    except (re2.error, UnicodeError):  # one team's bad pattern must not cost the others theirs
        return False
