"""pi."""

from __future__ import annotations

from ...base import dirs
from ..agent import Agent
from ..extension import PID_VARIABLE, Extension
from ..processes import Processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..purging import Purging
    from ..records import Records
    from ..restoring import Restoring
    from ..sources import Sources


class _Processes(Processes):
    resume, headless = ("--session",), ("-p", "--print", "--mode")


class _Extension(Extension):
    template = "pi.js"

    def path(self) -> str:
        return f"{self.agent.home()}/extensions/afterlog.js"


class Pi(Agent):
    name = title = "pi"
    takes_skills = True
    pid_variable, project_variable = PID_VARIABLE, ""

    def home_for(self, setting: str) -> str:
        return dirs.absolute(setting or "~/.pi/agent")

    def sources(self) -> Sources:
        from .sources import PiSources

        return PiSources(self)

    def records(self) -> Records:
        from .records import PiRecords

        return PiRecords()

    def processes(self) -> Processes:
        return _Processes(self)

    def extension(self) -> Extension:
        return _Extension(self)

    def purging(self) -> Purging:
        from .purging import PiPurging

        return PiPurging(self)

    def restoring(self) -> Restoring:
        from .restoring import PiRestoring

        return PiRestoring(self)


AGENT = Pi()
