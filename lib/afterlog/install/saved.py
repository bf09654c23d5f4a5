"""Saves the shell's settings in config.env, for the timer and for agents started elsewhere."""

from __future__ import annotations

import io
import os
import re
from typing import Literal

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from .. import config
from ..base import dirs
from ..base.jsonio import Json
from .change import Change

# Only the table's names are saved: other tools keep tokens under the same prefixes.
_SAVED = {name: setting for setting in config.SETTINGS if not setting.per_terminal for name in setting.names}
# What install can turn on and uninstall then turns off, by its name in a receipt.
SWITCHES: dict[Literal["git_guard", "shield"], config.Flag] = {"git_guard": config.GIT_GUARD, "shield": config.SHIELD}


def adopt(variables: Json) -> None:
    """Takes on the settings that an agent gives to its hooks, since sweeps must go by them too."""
    for name, setting in _SAVED.items():
        value = str(variables.get(name, "")).replace("\0", "")
        if value and setting not in config.OF_AGENTS:
            os.environ[name] = f"{setting.text()}:{value}" if setting is config.EXCLUDE else value


def in_force() -> dict[str, str]:
    """Gives the settings that the environment holds, as config.env should have them."""
    settings = {name: setting.lasting(os.environ[name]) for name, setting in _SAVED.items() if os.environ.get(name)}
    if not config.ROOT.text() and config.root() != dirs.absolute("~/.local/share/afterlog"):
        settings[config.ROOT.name] = config.root()
    return settings


def change(settings: dict[str, str]) -> Change:
    """Plans the change to config.env. An empty value takes a setting out."""
    file = Change(config.file_path())
    text = file.before or ""
    saved = dotenv_values(stream=io.StringIO(text, newline=None))
    differing = {name: value for name, value in settings.items() if (saved.get(name) or "") != value}
    if not differing:
        return file
    edits = (f"{'sets' if value else 'unsets'} {name}" for name, value in differing.items())
    file.summary = f"{file.name}: {', '.join(edits)}"
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = {name: f"{name}={_quoted(value)}{newline}" if value else "" for name, value in differing.items()}
    kept = ""
    for entry in parse_stream(io.StringIO(text, newline="")):
        written = entry.original.string
        if entry.key in differing:
            written = written[: len(written) - len(written.lstrip())] + lines.pop(entry.key, "")
        kept += written
    added = "".join(lines.values())
    file.after = kept + (newline if added and kept and not kept.endswith(("\n", "\r")) else "") + added
    return file


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w/.,:@+-]+", value):
        return value
    # python-dotenv expands ${NAME} inside any quotes, and has no escape for it but a default value.
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("${", "${:-$}{") + "'"
