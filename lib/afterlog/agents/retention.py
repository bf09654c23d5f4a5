"""When an agent deletes a session."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .agent import Agent

DAY = 86400
FOR_EVER_DAYS = 365_000  # people write a row of nines, which is past the last date that can be shown
Deadline = tuple[float, str]  # a time, and the setting that implies it, or nothing for the agent's default


class Retention:
    """The role that `status` asks. This one is an agent's that keeps its sessions."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def deadline(self, source_id: str, modified: float) -> Deadline | None:
        """Gives the earliest time at which any scope of the settings lets it delete a source."""
        return None
