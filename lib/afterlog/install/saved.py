"""Saves the shell's settings in config.env, for the timer and for agents started elsewhere."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Callable
from functools import partial

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from .. import config
from ..archive import permissions
from ..base.errors import Refused
from ..base.jsonio import Json
from .change import Change

GUARD = "AFTERLOG_GIT_GUARD"
_EXCLUDE = "AFTERLOG_EXCLUDE"
# Named one by one: other tools keep tokens under these prefixes. A team, an episode and a launch alias are left
# out, because they describe one terminal.
_NAMES = "ENGINE EXCLUDE FILTER GIT_GUARD HOST LEDGERS MASK MASK_HOME MAX_BYTES REQUIRE_REPO SWEEP_MAX_BYTES UMASK"
_PLAIN = [f"AFTERLOG_{name}" for name in _NAMES.split()]
_SHARED_PATHS = ("TEAMS_FILE", "ORCHESTRATION_KIT_ROOT", "CHRONICLE_ROOT")
_PATHS = (
    *config.ROOT_SETTINGS,
    *config.AGENT_HOMES,
    *(prefix + name for name in _SHARED_PATHS for prefix in ("AFTERLOG_", "MIADI_")),
)


def adopt(variables: Json) -> None:
    """An agent's settings give these to the hooks, so sweeps must go by them too."""
    for name in {*_PATHS, *_PLAIN} - {*config.AGENT_HOMES}:
        if value := str(variables.get(name, "")).replace("\0", ""):
            os.environ[name] = f"{config.get(name)}:{value}" if name == _EXCLUDE else value


def faults() -> list[str]:
    """Of the settings in force, those for which a capture would be refused."""
    checks: list[Callable[[], object]] = [permissions.umask_setting, config.host]
    checks += [partial(config.size, f"AFTERLOG_{name}", 0) for name in ("MAX_BYTES", "SWEEP_MAX_BYTES")]
    checks += [
        partial(config.flag, f"AFTERLOG_{name}") for name in ("GIT_GUARD", "LEDGERS", "MASK_HOME", "REQUIRE_REPO")
    ]
    found = []
    for check in checks:
        try:
            check()
        except Refused as error:
            found.append(str(error))
    return found


def in_force() -> dict[str, str]:
    settings = {name: config.path(os.environ[name]) for name in _PATHS if os.environ.get(name)}
    settings |= {name: os.environ[name] for name in _PLAIN if os.environ.get(name)}
    if _EXCLUDE in settings:
        settings[_EXCLUDE] = ":".join(dict.fromkeys(map(config.path, filter(None, settings[_EXCLUDE].split(":")))))
    if not any(map(config.get, config.ROOT_SETTINGS)) and config.root() != config.path("~/.local/share/afterlog"):
        settings["AFTERLOG_ROOT"] = config.root()
    return settings


def change(settings: dict[str, str]) -> Change:
    """An empty value takes a setting out."""
    file = Change(os.path.join(config.config_dir(), "config.env"))
    text = file.before or ""
    saved = dotenv_values(stream=io.StringIO(text, newline=None))
    differing = {name: value for name, value in settings.items() if (saved.get(name) or "") != value}
    if not differing:
        return file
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
