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
    """Each in the folder that the settings name, and again in any other that `afterlog install` has wired."""
    from .. import notes

    found = {(name, get(name).home()): get(name) for name in NAMES}
    for receipt in notes.INSTALLS.all():
        if receipt.get("agent") in NAMES:
            found.setdefault((receipt["agent"], receipt["home"]), get(receipt["agent"]).at(receipt["home"]))
    return list(found.values())


def sources() -> dict[str, tuple[Agent, list[str]]]:
    """Every session on this machine, and its transcripts."""
    found: dict[str, tuple[Agent, list[str]]] = {}
    for agent in every():
        for session, paths in agent.all_transcripts().items():
            found.setdefault(session, (agent, []))[1].extend(paths)
    return found
