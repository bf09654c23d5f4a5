"""All that is known of each agent. To add one, write a subclass of base.Agent and name its module here."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .base import Agent

NAMES = ("claude", "codex", "gemini")


def get(name: str | None) -> Agent:
    """An agent with no module of its own is taken to send and write what Claude Code does."""
    agent: Agent = __import__(f"{__name__}.{name if name in NAMES else 'claude'}", fromlist=["AGENT"]).AGENT
    return agent


def every() -> list[Agent]:
    return [get(name) for name in NAMES]
