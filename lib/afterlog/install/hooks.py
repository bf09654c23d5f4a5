"""The hooks in an agent's settings: ours, those of older capture tools, and everyone else's, which stay as they are."""

from __future__ import annotations

import copy
import json
import os
import re
import shlex
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from .. import agents, config, receipts
from ..agents.wiring import Hook, Position, Wiring
from ..base import dirs, jsonedit
from ..base.errors import Refused
from ..base.jsonio import Json
from ..policy import exclusions
from . import location
from .change import Change

_SCRIPTS = ("/hooks/capture", "/hooks/git-guard", "/hooks/shield")
_OLDER = re.compile(r"(?<![\w.-])claude_hooks[\"']?/")
MEND = "to mend that, run: afterlog install"
_QUIETING = r"[0-9&]?>>? ?(?:&[0-9]|\S+)|(?:\|\||;) *(?:true|:|exit 0) *$"


def is_older(hook: Hook) -> bool:
    return bool(_OLDER.search(hook.command)) and not our_script(hook)


def our_script(hook: Hook) -> str | None:
    """Finds the script of afterlog's that a hook runs. Another tool's may have the same name."""
    try:
        words = shlex.split(hook.command)
    except ValueError:
        return None
    script = next((word for word in (word.rstrip(";") for word in words) if word.endswith(_SCRIPTS)), "")
    path = script if os.path.exists(script) else os.path.expanduser(os.path.expandvars(script))
    if not path.startswith("/"):
        return None
    if os.path.exists(path):
        return path if os.path.isdir(f"{os.path.dirname(os.path.realpath(path))}/../lib/afterlog") else None
    was_ours = any(path in receipt.get("scripts", ()) for receipt in receipts.every())
    return path if was_ours or "/afterlog" in path else None


def _is_only_ours(hook: Hook) -> bool:
    """Knows a hook that does nothing of the user's too. One that does is theirs to change."""
    script = our_script(hook)
    rest = re.sub(_QUIETING, "", hook.command.rpartition("/hooks/")[2])
    return bool(script) and not re.search("[;&|]", rest) and not {"&&", "||", "|", ";"} & _words_before(hook)


def _words_before(hook: Hook) -> set[str]:
    words = takewhile(lambda word: not word.endswith(_SCRIPTS), shlex.split(hook.command))
    return {";" if word.endswith(";") else word for word in words}


def _is_excluded(project: str) -> bool:
    try:
        return bool(exclusions.matching([project]))
    except Refused:  # a broken config.env is reported by itself
        return False


def is_shield_on() -> bool:
    try:
        return config.SHIELD.get()
    except Refused:  # a broken setting is reported by itself
        return False


def _agent_of(hook: Hook) -> str:
    """Gives the agent that a hook's command tells it of."""
    named = re.findall(r"""--agent[= ]+["']?([\w.-]+)""", hook.command)
    return named[-1] if named else agents.DEFAULT


class Hooks:
    """One agent's settings file, as it is and as it will be."""

    def __init__(self, wiring: Wiring, path: str = "") -> None:
        self.wiring, self.agent = wiring, wiring.agent
        self.file = Change(path or os.path.join(self.agent.home(), wiring.hooks_file))
        self._text = self.file.before if self.file.before and self.file.before.strip() else "{}\n"
        try:
            settings = json.loads(jsonedit.without_comments(self._text) if wiring.allows_comments else self._text)
        except (ValueError, RecursionError) as error:
            raise Refused(f"{self.file.name} is not valid JSON: {error}") from None
        if not isinstance(settings, dict):
            raise Refused(f"{self.file.name} does not hold a JSON object")
        self.settings: Json = settings
        self._original = copy.deepcopy(settings)

    def change(self) -> Change:
        if self.settings != self._original:
            self.file.after = jsonedit.rewritten(self._text, self.settings)
            self.file.summary = f"{self.file.name}: {', '.join(self._differences()) or 'is tidied'}"
        return self.file

    def _differences(self) -> Iterator[str]:
        before, after = (Counter(_roles(self.wiring.hooks(settings))) for settings in (self._original, self.settings))
        for verb, changed in (("adds", after - before), ("removes", before - after)):
            for role, count in Counter(role for role, *_ in changed.elements()).items():
                yield f"{verb} {count} {role} {'hook' if count == 1 else 'hooks'}"
        were_on, are_on = (self.wiring.plugins(settings).keys() for settings in (self._original, self.settings))
        yield from (f"turns off the plugin {name}" for name in sorted(were_on - are_on))
        yield from (f"turns on the plugin {name}" for name in sorted(are_on - were_on))

    def our_plugins(self) -> list[str]:
        return self.wiring.our_plugins(self.settings)

    def has_plugin_files(self) -> bool:
        return any(self.wiring.plugins(self.settings)[name] for name in self.our_plugins())

    def _hooks(self) -> list[Hook]:
        return self.wiring.hooks(self.settings)

    def our_scripts(self) -> set[str]:
        return {script for hook in self._hooks() if (script := our_script(hook))}

    def runs_the_shield(self) -> bool:
        """Says whether the shield is wired, in the settings or in our plugin, for each event that it needs."""
        plugins = self.wiring.plugins(self.settings)
        files = [self.settings, *(file for name in self.our_plugins() for file in plugins[name])]
        hooks = (hook for file in files for hook in self.wiring.hooks(file))
        return {hook.event for hook in hooks if "/hooks/shield" in str(hook.entry)} >= self.wiring.shielded_tools.keys()

    def _positions(self) -> list[Position]:
        return [self.wiring.position(self.settings, hook) for hook in self._hooks() if our_script(hook)]

    def switched_off(self) -> dict[str, str]:
        """Gives the setting that stops our hooks everywhere, under no name; or else that of each project with one."""
        ours = self._positions()
        if reason := self.wiring.why_off(self.settings, ours):
            return {"": reason}
        reasons = {project: self.wiring.why_off(self.settings, ours, project) for project in self.wiring.projects()}
        return {project: reason for project, reason in reasons.items() if reason and not _is_excluded(project)}

    def faults(self) -> list[str]:
        stopped = []
        for project, reason in self.switched_off().items():
            where = f" in {dirs.contract(project)}" if project else ""
            mend = f"change that, or list it in {config.EXCLUDE.name}" if project else "only a sweep captures"
            stopped.append(f"{self.agent.title} does not run our hooks{where}, since {reason}; {mend}")
        skipped = [step] if (step := self.wiring.first_step(self._positions())) and self._has_run_since() else []
        return stopped + skipped + self.wiring.faults(self.settings, self._positions())

    def notes(self) -> list[str]:
        """Says what is left to do, for an agent that has merely not been used since it was wired."""
        return [step] if (step := self.wiring.first_step(self._positions())) and not self._has_run_since() else []

    def _has_run_since(self) -> bool:
        wired = os.stat(self.file.path).st_mtime if os.path.exists(self.file.path) else time.time()
        statuses = (source.status() for sources in self.agent.sources().every(None).values() for source in sources)
        return any(status and status.modified > wired for status in statuses)

    def older_plugins(self) -> list[str]:
        return [
            name
            for name, files in self.wiring.plugins(self.settings).items()
            if any(is_older(hook) for file in files for hook in self.wiring.hooks(file))
            and name not in self.our_plugins()
        ]

    def older(self) -> list[str]:
        """Says where older capture hooks are wired."""
        in_settings = any(map(is_older, self._hooks()))
        return ([self.file.name] if in_settings else []) + [f"the plugin {name}" for name in self.older_plugins()]

    def add_ours(self) -> None:
        """Adds the hooks that are missing. One that runs the right script stays, with what the user added."""
        wanted = {(event, location.hook("capture")): "" for event in self.wiring.hook_events}
        guard = {(event, location.hook("git-guard")): tool for event, tool in self.wiring.guarded_tools.items()}
        shield = {(event, location.hook("shield")): tools for event, tools in self.wiring.shielded_tools.items()}
        missing = {**wanted, **guard, **shield}
        stale = []
        for hook in self._hooks():
            script = our_script(hook)
            # Another agent can import the default one's hooks as they are.
            is_imported = _is_only_ours(hook) and _agent_of(hook) == agents.DEFAULT != self.agent.name
            if script and (hook.event, script) in missing and not is_imported:
                del missing[hook.event, script]
            elif _is_only_ours(hook):
                stale.append(hook)
        flag = "" if self.agent.name == agents.DEFAULT else f" --agent {self.agent.name}"
        for (event, script), tools in missing.items():
            self._add([self.wiring.new_hook(event, shlex.quote(script) + flag, tools)])
        self.wiring.remove_hooks(self.settings, stale)

    def remove_ours(self) -> None:
        self.wiring.remove_hooks(self.settings, list(filter(_is_only_ours, self._hooks())))

    def turn_off_older(self) -> None:
        for name in self.older_plugins():
            self.wiring.switch_plugin(self.settings, name, False)
        self.wiring.remove_hooks(self.settings, list(filter(is_older, self._hooks())))

    def turn_on_older(self, earlier: Hooks) -> None:
        """Puts back the older hooks that were on in a backup."""
        for name in earlier.older_plugins():
            self.wiring.switch_plugin(self.settings, name, True)
        present = [(hook.event, hook.entry) for hook in self._hooks()]
        self._add([hook for hook in earlier._hooks() if is_older(hook) and (hook.event, hook.entry) not in present])

    def _add(self, hooks: list[Hook]) -> None:
        try:
            self.wiring.add_hooks(self.settings, hooks)
        except Refused as error:
            raise Refused(f"{self.file.name}: {error}") from None


def _roles(hooks: list[Hook]) -> Iterator[tuple[str, str, str]]:
    """Gives what each hook is for, its event, and the hook itself."""
    for hook in hooks:
        yield os.path.basename(our_script(hook) or "older"), hook.event, json.dumps(hook.entry, sort_keys=True)


@dataclass
class Inspection:
    """What `status` learns from one agent's settings."""

    ways: list[str] = field(default_factory=list)  # in which our hook is wired, unless it is off where the user stands
    problems: list[str] = field(default_factory=list)
    switched_off: dict[str, str] = field(default_factory=dict)  # see Hooks.switched_off
    notes: list[str] = field(default_factory=list)


def inspect(wiring: Wiring) -> Inspection:
    try:
        hooks = Hooks(wiring)
    except Refused as error:
        return Inspection(problems=[str(error)])
    scripts, name = hooks.our_scripts(), hooks.file.name
    captures = {script for script in scripts if script.endswith("capture")}
    ways = [way for way, used in (("the plugin", hooks.our_plugins()), (wiring.hooks_file, captures)) if used]
    problems = [f"{name} runs {s}, which is not there; {MEND}" for s in sorted(scripts) if not os.path.exists(s)]
    if len(ways) > 1:
        problems.append(f"both the plugin and {name} run the hook, so every event is written twice; {MEND}")
    elif len(captures) > 1:
        problems.append(f"{name} runs {len(captures)} copies of afterlog, so events are written twice; {MEND}")
    if len(plugins := hooks.our_plugins()) > 1:
        problems.append(f"{' and '.join(plugins)} are both on, so every event is written twice; disable one")
    for place in hooks.older():
        twice = ", so every event is written twice" if ways or len(hooks.older()) > 1 else ""
        problems.append(f"older capture hooks (claude_hooks) are on in {place}{twice}; {MEND}")
    if ways and is_shield_on() and not hooks.runs_the_shield():
        remedy = "update the plugin" if hooks.our_plugins() else MEND
        problems.append(f"{config.SHIELD.name} is on, but {wiring.agent.title} does not run the shield; {remedy}")
    off = hooks.switched_off()
    return Inspection([] if {"", *dirs.here()} & {*off} else ways, problems + hooks.faults(), off, hooks.notes())
