"""Hermes Agent."""

from __future__ import annotations

import os

from ...base import dirs
from ..agent import Agent
from ..extension import PID_VARIABLE, Extension
from ..processes import Processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..purging import Purging
    from ..records import Records
    from ..sources import Sources


class _Processes(Processes):
    resume, headless = ("--resume",), ("-q", "--query", "-z", "--oneshot", "gateway", "acp")

    def resuming(self, session: str) -> list[str]:
        """Names the session's profile too.

        It looks in one profile only: the one that is named, or else the one that `hermes profile use` chose.
        """
        home = self.agent.home()
        names = {profile.home(): os.path.basename(profile.home()) for profile in self.agent.profiles()}
        if os.path.isfile(f"{home}/active_profile"):
            names[home] = "default"
        sources = self.agent.sources()
        found = sources.transcripts(sources.of(session)) if names else []
        name = names.get(os.path.dirname(found[0].id)) if found else None
        return [*(("--profile", name) if name else ()), *super().resuming(session)]


class Hermes(Agent):
    name, title = "hermes", "Hermes"
    pid_variable, project_variable = PID_VARIABLE, ""

    def profiles(self) -> list[Agent]:
        homes = sorted(entry.path for entry in dirs.entries(f"{self.home()}/profiles") if entry.name[0] != ".")
        return [self.at(home) for home in homes if os.path.isdir(home)]

    def sources(self) -> Sources:
        from .sources import HermesSources

        return HermesSources(self)

    def records(self) -> Records:
        from .records import HermesRecords

        return HermesRecords()

    def processes(self) -> Processes:
        return _Processes(self)

    def extension(self) -> Extension:
        from .plugin import HermesPlugin

        return HermesPlugin(self)

    def purging(self) -> Purging:
        from .purging import HermesPurging

        return HermesPurging(self)


AGENT = Hermes()
