"""Hermes Agent."""

from __future__ import annotations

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


class Hermes(Agent):
    name, title = "hermes", "Hermes"
    pid_variable, project_variable = PID_VARIABLE, ""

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
