"""Whether Claude Code's settings make it run our hook."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator

from ..jsonio import Json, members, objects
from .claude import AGENT


def commands(settings: Json) -> Iterator[str]:
    for groups in members(settings.get("hooks")).values():
        for group in objects(groups):
            yield from (str(hook.get("command")) for hook in objects(group.get("hooks")))


def _our_script(command: str) -> str | None:
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    return next(
        (os.path.expanduser(os.path.expandvars(word)) for word in words if word.endswith("hooks/capture")), None
    )


def inspect() -> tuple[list[str], list[str]]:
    """The ways in which the hook is wired, and what is wrong with them."""
    settings, ways, problems = AGENT.settings(), [], []
    if any(name.partition("@")[0] == "afterlog" and on for name, on in members(settings.get("enabledPlugins")).items()):
        ways.append("the plugin")
    if scripts := set(filter(None, map(_our_script, commands(settings)))):
        ways.append("settings.json")
    for script in sorted(scripts):
        if script.startswith("/") and not os.path.exists(script):
            problems.append(f"settings.json runs {script}, which is not there")
    if len(ways) > 1:
        problems.append("both the plugin and settings.json run the hook, so every event is written twice; keep one")
    if settings.get("disableAllHooks") is True:
        problems.append("disableAllHooks is set in Claude Code's settings.json, so nothing is captured")
    return ways, problems
