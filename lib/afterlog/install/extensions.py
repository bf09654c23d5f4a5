"""Our extension for an agent that loads code in the place of running hooks."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..agents.agent import Agent
from ..agents.extension import Extension
from ..base import dirs
from ..base.errors import Refused
from . import location
from .change import Change
from .hooks import MEND, Inspection

_MARK = "afterlog install keeps this file up to date"  # each template says so
_BLANK = '"the path of hooks/capture"'
_HOOK = r'HOOK = ("(?:[^"\\\x00-\x1f]|\\["\\])*")'


class Extended:
    """One agent's files, as they are and as they will be."""

    def __init__(self, extension: Extension) -> None:
        self.extension, self.agent = extension, extension.agent
        self.file = Change(extension.path(), keeps_backup=False)
        self._companions = {Change(path, keeps_backup=False): text for path, text in extension.companions().items()}
        name = extension.settings_file
        self._settings = Change(os.path.join(self.agent.home(), name)) if name else None

    @property
    def is_ours(self) -> bool:
        return _MARK in (self.file.before or "")

    def our_scripts(self) -> set[str]:
        return set(map(json.loads, re.findall(_HOOK, self.file.after or "")))

    def adding(self) -> list[Change]:
        """Leaves a file that the user has made their own."""
        if self.file.before is None or self.is_ours:
            template = Path(location.TOP, "extensions", self.extension.template).read_text()
            self.file.after = template.replace(_BLANK, json.dumps(location.hook("capture"), ensure_ascii=False))
            self.file.summary = f"{self.file.name}: has {self.agent.title} run the capture hook"
            for file, text in self._companions.items():
                file.after, file.summary = text, f"{file.name}: describes that {self.extension.kind}"
        return [self.file, *self._companions, *self._switching(True)]

    def removing(self) -> list[Change]:
        if self.file.before is not None and not self.is_ours:
            return []
        for file in (self.file, *self._companions):
            file.after, file.summary = None, f"{file.name}: is removed"
        return [self.file, *self._companions, *self._switching(False)]

    def tidy(self) -> None:
        """Removes a folder of our own, with what Python has compiled into it."""
        folder = Path(self.file.path).parent
        if self._companions and self.is_ours and not os.path.lexists(self.file.path):
            with suppress(OSError):
                for compiled in folder.glob("__pycache__/__init__.*.pyc"):
                    compiled.unlink()
                for emptied in filter(Path.exists, (folder / "__pycache__", folder)):
                    emptied.rmdir()

    def _switching(self, is_on: bool) -> list[Change]:
        if (file := self._settings) is None or (file.before is None and not is_on):
            return []
        try:
            after = self.extension.switched(file.before or "", is_on)
        except Refused as error:
            raise Refused(f"{file.name} {error}; --agent chooses the agents to change") from None
        file.after = after if after or after == file.before or os.path.islink(file.path) else None
        file.summary = f"{file.name}: turns {'on' if is_on else 'off'} the {self.extension.kind}"
        return [file]

    def inspection(self) -> Inspection:
        if self.file.before is None:
            return Inspection()
        if self._settings is not None and (reason := self._why_off(self._settings)):
            problem = (
                f"{self.agent.title} does not load our {self.extension.kind}, since {reason}; only a sweep captures"
            )
            return Inspection(problems=[problem], switched_off={"": reason})
        gone = (script for script in self.our_scripts() if not os.path.exists(script))
        problems = [f"{self.file.name} runs {script}, which is not there; {MEND}" for script in gone]
        step = self.extension.first_step()
        return Inspection([f"its {self.extension.kind}"], problems, notes=[step] if step else [])

    def _why_off(self, settings: Change) -> str:
        try:
            reason = self.extension.why_off(settings.before or "")
        except Refused as error:
            return f"{settings.name} {error}"
        return reason and f"in {settings.name} {reason}"


def extended_of(agents: Iterable[Agent]) -> list[Extended]:
    """Gives each once: OpenCode has one folder of plugins, wherever its data is."""
    found = (each.extension() for agent in agents for each in (agent, *agent.profiles()))
    return [Extended(extension) for extension in {each.path(): each for each in found if each}.values()]


def inspect_with_profiles(extension: Extension) -> Inspection:
    whole = inspect(extension)
    for profile in extension.agent.profiles():
        found = inspect(own) if (own := profile.extension()) else Inspection()
        whole.problems += found.problems
        if whole.ways and not (found.ways or found.problems):
            whole.notes.append(f"only a sweep captures the profile in {dirs.contract(profile.home())}; {MEND}")
    return whole


def inspect(extension: Extension) -> Inspection:
    try:
        return Extended(extension).inspection()
    except Refused as error:
        return Inspection(problems=[str(error)])
