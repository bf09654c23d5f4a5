"""An agent: its name, its folder, and the roles that know the rest."""

from __future__ import annotations

from .. import config
from ..base import dirs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.jsonio import Json
    from .extension import Extension
    from .importing import Importing
    from .plugin import Plugin
    from .processes import Processes
    from .purging import Purging
    from .records import Records
    from .restoring import Restoring
    from .retention import Retention
    from .shielding import Shielding
    from .sources import Sources
    from .wiring import Wiring


class Agent:
    """One agent, which hands out its roles.

    Each role is imported only when it is asked for: the agent waits for payload-parse, which needs few.
    """

    name: str
    title: str
    event_names: dict[str, str] = {}  # its own names for events, and ours, which are Claude Code's
    takes_skills = False
    pid_variable = ""  # in which it tells its hooks its pid
    project_variable = "CLAUDE_PROJECT_DIR"  # in which it tells them where it was started

    def __init__(self, home: str = "") -> None:
        self._home = home

    def at(self, home: str | None) -> Agent:
        """Gives the same agent in another folder, or with None in the one that the settings name."""
        return type(self)(home or "")

    def home(self) -> str:
        return self._home or self.home_for(config.AGENT_HOMES[self.name].text())

    def home_for(self, setting: str) -> str:
        return dirs.absolute(setting or f"~/.{self.name}")

    def skill_file(self, skill: str) -> str:
        return f"{self.home()}/skills/{skill}/SKILL.md"

    def profiles(self) -> list[Agent]:
        """Gives it in each home within its own. Their sessions are among its sources, but each is wired by itself."""
        return []

    def could_write(self, transcript: str, session: str) -> bool:
        """Says whether a path is plainly that of a transcript of its own, by the name alone."""
        return False

    def sources(self) -> Sources:
        raise NotImplementedError

    def records(self) -> Records:
        raise NotImplementedError

    def processes(self) -> Processes:
        raise NotImplementedError

    def retention(self) -> Retention:
        from .retention import Retention

        return Retention(self)

    def purging(self) -> Purging:
        """Knows no more than its sources, unless the agent says what else it keeps."""
        from .purging import Purging

        return Purging(self)

    def wiring(self) -> Wiring | None:
        """Gives None for an agent whose settings have no hooks."""
        return None

    def extension(self) -> Extension | None:
        """Gives None for an agent that needs no code of ours to run the hook."""
        return None

    def plugin(self) -> Plugin | None:
        """Gives None for an agent that cannot install afterlog as a plugin."""
        return None

    def importing(self) -> Importing | None:
        """Gives None for an agent that has no command to take a session back."""
        return None

    def restoring(self) -> Restoring | None:
        """Gives None for an agent that cannot take a session back as files."""
        return None

    def takes_sessions_back(self) -> bool:
        return bool(self.restoring() or self.importing())

    def shielding(self, payload: Json) -> Shielding | None:
        """Gives None for an agent whose hooks cannot replace a tool's output."""
        return None
