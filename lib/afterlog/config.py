"""Settings, from the environment and then config.env, and the folders that they name."""

from __future__ import annotations

import os

from .base import ids
from .base.errors import Refused

ROOT_SETTINGS = (
    "AFTERLOG_ROOT",
    "CLAUDE_SESSIONDATA_ROOT",
    "MIADI_SESSION_DIR",
    "MIADI_SESSIONDATA_ROOT",
    "SESSION_DATA_ROOT",
)
AGENT_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
_SHARED_ROOT = "/src/_sessiondata"
# Tells the stages of a pipeline that config.env is already in their environment, which saves each a slow import.
_EXPORTED = "_AFTERLOG_CONFIG_EXPORTED"
_UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30}

_from_file: dict[str, str] | None = None


def home() -> str:
    return os.path.expanduser("~") if os.environ.get("HOME") != "" else _account()[1]


def user() -> str:
    return os.environ.get("USER") or os.environ.get("LOGNAME") or _account()[0]


def _account() -> tuple[str, str]:
    import pwd

    try:
        entry = pwd.getpwuid(os.getuid())
    except KeyError:
        return str(os.getuid()), "/nonexistent"
    return entry.pw_name, entry.pw_dir


def host() -> str:
    name = get("AFTERLOG_HOST")
    if name and not (ids.is_valid(name) and len(name) <= 64):
        raise Refused("AFTERLOG_HOST must be 1 to 64 letters, digits, dots, hyphens or underscores, such as laptop-2")
    return name or os.uname().nodename.partition(".")[0]


def contract(path: str) -> str:
    prefix = home().rstrip("/")
    return "~" + path[len(prefix) :] if prefix and (path + "/").startswith(prefix + "/") else path


def expand(path: str) -> str:
    return home().rstrip("/") + path[1:] if (path + "/").startswith("~/") else path


def below(path: str, folder: str) -> str | None:
    """The rest of path, if it is folder or lies in it, as given or with symlinks resolved."""
    for spell in (os.path.normpath, os.path.realpath) if folder.startswith("/") and "\0" not in folder else ():
        for inner in (os.path.normpath(path) + "/", os.path.realpath(path) + "/"):
            if inner.startswith(outer := spell(folder).rstrip("/") + "/"):
                return inner[len(outer) : -1]
    return None


def _xdg(variable: str, default: str) -> str:
    base = os.environ.get(variable, "")
    return os.path.join(base if base.startswith("/") else os.path.join(home(), default), "afterlog")


def config_dir() -> str:
    return _xdg("XDG_CONFIG_HOME", ".config")


def state_dir() -> str:
    return _xdg("XDG_STATE_HOME", ".local/state")


def cache_dir() -> str:
    return _xdg("XDG_CACHE_HOME", ".cache")


def _file_settings() -> dict[str, str]:
    global _from_file
    if _from_file is None:
        path = os.path.join(config_dir(), "config.env")
        _from_file = _read(path) if not os.environ.get(_EXPORTED) and os.path.lexists(path) else {}
    return _from_file


def _read(path: str) -> dict[str, str]:
    import io

    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    from .base.files import read_text

    try:
        text = os.fsdecode(read_text(path, 256 << 10, follow=True))  # dotfile managers make this a link
    except Refused as error:
        raise Refused(f"{contract(path)}: {error}") from None
    # Going on without a line could mean going on without an exclusion.
    for entry in parse_stream(io.StringIO(text, newline=None)):
        if entry.error or (entry.key and (entry.value is None or "\0" in entry.value)):
            raise Refused(f"{contract(path)}: line {entry.original.line} is not NAME=VALUE")
    values = dotenv_values(stream=io.StringIO(text, newline=None))
    ours = ("AFTERLOG_", "MIADI_", *AGENT_HOMES, *ROOT_SETTINGS)
    return {name: value for name, value in values.items() if value and name.startswith(ours)}


def get(name: str) -> str:
    return os.environ.get(name) or _file_settings().get(name, "")


def get_either(name: str) -> str:
    """A setting that older capture hooks knew under their own prefix."""
    return get(f"AFTERLOG_{name}") or get(f"MIADI_{name}")


def exported() -> dict[str, str]:
    """The environment for a pipeline, which may run in another directory."""
    settings = {name: get(name) for name in _file_settings()}
    return {**os.environ, **settings, "AFTERLOG_ROOT": root(), _EXPORTED: "1"}


def flag(name: str, default: bool = False) -> bool:
    value = get(name).strip().lower()
    if value not in ("", "0", "1", "no", "yes", "false", "true", "off", "on"):
        raise Refused(f"{name} must be 0 or 1")
    return value in ("1", "yes", "true", "on") if value else default


def parse_size(text: str) -> int | None:
    number = text.strip().upper().removesuffix("IB")
    digits = number[:-1] if number[-1:] in _UNITS else number
    return int(digits) * _UNITS.get(number[-1], 1) if digits.isascii() and digits.isdigit() else None


def size(name: str, default: int) -> int:
    value = parse_size(get(name)) if get(name) else default
    if value is None:
        raise Refused(f"{name} must be a number of bytes, such as 1000000 or 64M")
    return value


def path(text: str) -> str:
    return os.path.abspath(expand(text.replace("$HOME/", "~/", 1) if text.startswith("$HOME/") else text))


def root() -> str:
    for name in ROOT_SETTINGS:
        if value := get(name):
            return path(value)
    return _SHARED_ROOT if os.path.isdir(_SHARED_ROOT) else _xdg("XDG_DATA_HOME", ".local/share")
