"""All that is known of each agent, one module each."""

from __future__ import annotations

from . import claude

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

NAMES = ("claude",)


def get(name: str) -> ModuleType:
    """An agent with no module of its own sends Claude Code's payload fields, and is treated like it."""
    return claude
