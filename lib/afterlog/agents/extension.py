"""How an agent that has no hooks in its settings is given an extension that runs ours."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .agent import Agent

PID_VARIABLE = "_AFTERLOG_AGENT_PID"  # each of our extensions sets it


class Extension:
    """The role that `install`, `uninstall` and `status` ask of such an agent."""

    kind = "extension"  # as the agent calls it
    template: str  # in the folder `extensions`
    settings_file = ""  # in its home, if that has to name an extension before it is loaded

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def path(self) -> str:
        raise NotImplementedError

    def companions(self) -> dict[str, str]:
        """Gives the other files without which it is not loaded, by their paths."""
        return {}

    def first_step(self) -> str:
        """Says what the agent will do at its next start, before it loads ours."""
        return ""

    def switched(self, settings: str, is_on: bool) -> str:
        """Gives the text of the settings file with ours turned on, or with no word of it."""
        return settings

    def why_off(self, settings: str) -> str:
        """Names the setting that keeps it from being loaded."""
        return ""
