"""OpenCode."""

from __future__ import annotations

import os

from ...base import dirs
from ..agent import Agent
from ..extension import PID_VARIABLE, Extension
from ..processes import Processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..importing import Importing
    from ..purging import Purging
    from ..records import Records
    from ..sources import Sources


class _Processes(Processes):
    resume, headless = ("--session",), ("run", "serve", "web", "acp")


class _Plugin(Extension):
    kind, template = "plugin", "opencode.js"

    def path(self) -> str:
        return f"{os.path.dirname(dirs.config())}/opencode/plugins/afterlog.js"

    def first_step(self) -> str:
        if os.path.isdir(os.path.normpath(f"{self.path()}/../../node_modules")):
            return ""
        return (
            "with any plugin, OpenCode waits at its start until it has once fetched a package of its own from npm; "
            "with no way to npm, set npm_config_offline=true, or each start takes a minute"
        )


class OpenCode(Agent):
    name, title = "opencode", "OpenCode"
    pid_variable, project_variable = PID_VARIABLE, ""

    def home_for(self, setting: str) -> str:
        """Gives the folder of its data. Its setting names one more database, and moves nothing else."""
        return f"{os.path.dirname(dirs.data())}/opencode"

    def sources(self) -> Sources:
        from .sources import OpenCodeSources

        return OpenCodeSources(self)

    def records(self) -> Records:
        from .records import OpenCodeRecords

        return OpenCodeRecords()

    def processes(self) -> Processes:
        return _Processes(self)

    def extension(self) -> Extension:
        return _Plugin(self)

    def purging(self) -> Purging:
        from .purging import OpenCodePurging

        return OpenCodePurging(self)

    def importing(self) -> Importing:
        from .importing import OpenCodeImporting

        return OpenCodeImporting()


AGENT = OpenCode()
