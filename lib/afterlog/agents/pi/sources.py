"""Where pi keeps its sessions: TIME_ID.jsonl, in a folder for each project, or all in one that a setting names."""

from __future__ import annotations

import os

from ... import config
from ...base import dirs, ids
from ..files import UNKNOWN, FileSources, listing
from ..settings import read_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sources import Strays


class PiSources(FileSources):
    def session_of(self, source_id: str) -> str | None:
        time, _, rest = os.path.basename(source_id).partition("_")
        session = rest.removesuffix(".jsonl")
        return session if time[:4].isdigit() and session != rest and ids.is_valid(session) else None

    def chosen_folder(self) -> str:
        """Gives the one folder for all sessions, if there is one. A relative one is found only through a hook."""
        settings = read_settings(f"{self.agent.home()}/settings.json")
        folder = dirs.expand(str(config.PI_SESSIONS.text() or settings.get("sessionDir") or ""))
        return os.path.normpath(folder) if folder.startswith("/") and "\0" not in folder else ""

    def paths(self, strays: Strays) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for top in dict.fromkeys(filter(None, (f"{self.agent.home()}/sessions", self.chosen_folder()))):
            for outer in listing(top, strays):
                for entry in [outer] if self.session_of(outer.path) else listing(outer.path, strays):
                    if session := self.session_of(entry.path):
                        found.setdefault(session, []).append(entry.path)
                    else:
                        strays[entry.path] = UNKNOWN
        return found

    def paths_of(self, session: str, hint: str) -> list[str]:
        is_named = self.session_of(hint) == session and os.path.lexists(hint)
        return [hint] if is_named else self.paths({}).get(session, [])
