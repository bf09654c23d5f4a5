"""Where an agent's hooks are set, and what can keep them from running."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from ..base.errors import Refused
from ..base.jsonio import Json, members, objects
from .agent import Agent

Position = tuple[str, int, int]  # of a hook in the settings: its event, its group in that, and its place in the group


@dataclass(frozen=True)
class Hook:
    """One hook in an agent's settings."""

    event: str
    group: Json  # which says for what tools its hooks run
    entry: Json  # the hook itself, as it is written

    @property
    def command(self) -> str:
        return str(self.entry.get("command"))


class Wiring:
    """The role that `install`, `uninstall` and `status` ask. All agents so far nest hooks as Claude Code does."""

    hooks_file = "settings.json"  # in its home
    allows_comments = False  # in that file
    hook_events: tuple[str, ...]
    guarded_tools: dict[str, str] = {}  # an event, and the tool that git-guard is asked about
    shielded_tools: dict[str, str] = {}  # an event, and the tools that the shield is asked about, if not all

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def hooks(self, settings: Json) -> list[Hook]:
        """Lists the hooks in its settings, or in a plugin's file of hooks."""
        return [
            Hook(event, group, entry)
            for event, groups in members(settings.get("hooks")).items()
            for group in objects(groups)
            for entry in objects(group.get("hooks"))
        ]

    def position(self, settings: Json, hook: Hook) -> Position:
        return hook.event, settings["hooks"][hook.event].index(hook.group), hook.group["hooks"].index(hook.entry)

    def new_hook(self, event: str, command: str, tools: str) -> Hook:
        """Makes a hook that runs a command for some tools, or with none named, for all."""
        return Hook(event, {"matcher": tools} if tools else {}, {"type": "command", "command": command})

    def add_hooks(self, settings: Json, hooks: list[Hook]) -> None:
        """Adds hooks after those that are there. Those that shared a group share one again."""
        for _, sharing in groupby(hooks, lambda hook: id(hook.group)):
            first, *others = sharing
            events = settings.setdefault("hooks", {})
            if not isinstance(events, dict) or not isinstance(events.setdefault(first.event, []), list):
                raise Refused('"hooks" is not an object of lists, so it was left alone')
            events[first.event].append({**first.group, "hooks": [hook.entry for hook in (first, *others)]})

    def remove_hooks(self, settings: Json, hooks: list[Hook]) -> None:
        """Removes hooks that were listed from these settings, and whatever that leaves empty."""
        for hook in hooks:
            events, group = settings["hooks"], hook.group
            group["hooks"] = [other for other in group["hooks"] if other is not hook.entry]
            events[hook.event] = [other for other in events[hook.event] if other is not group or group["hooks"]]
            if not events[hook.event]:
                del events[hook.event]
            if not events:
                del settings["hooks"]

    def hook_environment(self, settings: Json) -> Json:
        """Gives the variables that its settings give to hooks."""
        return {}

    def plugins(self, settings: Json) -> dict[str, list[Json]]:
        """Finds the plugins that are on, each with its files of hooks: none, if it was not found."""
        return {}

    def our_plugins(self, settings: Json) -> list[str]:
        """Names those of them that are afterlog."""
        return []

    def switch_plugin(self, settings: Json, name: str, is_on: bool) -> None:
        """Turns a plugin that the settings list on or off."""

    def faults(self, settings: Json, ours: list[Position]) -> list[str]:
        """Says what stands in the way of capture. ours: where our hooks are in the settings."""
        return []

    def first_step(self, ours: list[Position]) -> str:
        """Says what the agent will ask of the user at its next start, before it runs our hooks."""
        return ""

    def projects(self) -> list[str]:
        """Finds the directories in which the agent may go by other settings than the user's."""
        return []

    def why_off(self, settings: Json, ours: list[Position], project: str = "") -> str:
        """Names the setting that keeps our hooks from running in a project, or with none given, everywhere."""
        return ""
