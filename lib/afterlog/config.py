"""The table of settings. Each comes from the environment, or else from config.env. See afterlog-config(5)."""

from __future__ import annotations

import os

from .base import dirs, ids
from .base.errors import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_SHARED_ROOT = "/src/_sessiondata"
# Tells the stages of a pipeline that config.env is already in their environment, which saves each a slow import.
_EXPORTED = "_AFTERLOG_CONFIG_EXPORTED"
_UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
MASKS = ("name", "email", "ip")

SETTINGS: list[Setting] = []
_from_file: dict[str, str] | None = None
_host = ""


class Setting:
    """One setting. Of its names, the first that is set counts."""

    def __init__(self, *names: str, per_terminal: bool = False) -> None:
        """per_terminal: it describes one terminal, so it is never saved for the others."""
        self.names, self.name, self.per_terminal = names, names[0], per_terminal
        SETTINGS.append(self)

    def text(self) -> str:
        """Gives the value as it was written, or nothing if it is not set."""
        return next(filter(None, map(lookup, self.names)), "")

    def get(self) -> object:
        """Gives the value, and refuses one that is not of the setting's kind."""
        return self.text()

    def lasting(self, text: str) -> str:
        """Rewrites a value so that it means the same in any directory."""
        return text


class Flag(Setting):
    def __init__(self, name: str, default: bool = False) -> None:
        super().__init__(name)
        self._default = default

    def get(self) -> bool:
        value = self.text().strip().lower()
        if value not in ("", "0", "1", "no", "yes", "false", "true", "off", "on"):
            raise Refused(f"{self.name} must be 0 or 1")
        return value in ("1", "yes", "true", "on") if value else self._default


class Size(Setting):
    def __init__(self, name: str, default: int) -> None:
        super().__init__(name)
        self.default = default

    def get(self) -> int:
        value = parse_size(self.text()) if self.text() else self.default
        if value is None:
            raise Refused(f"{self.name} must be a number of bytes, such as 1000000 or 64M")
        return value


class Path(Setting):
    def get(self) -> str:
        return self.lasting(self.text())

    def lasting(self, text: str) -> str:
        return dirs.absolute(text) if text else ""


class Paths(Setting):
    def get(self) -> list[str]:
        return self._split(self.text())

    def lasting(self, text: str) -> str:
        return ":".join(self._split(text))

    def _split(self, text: str) -> list[str]:
        return list(dict.fromkeys(dirs.absolute(entry) for entry in text.split(":") if entry))


class _Engine(Setting):
    def get(self) -> str:
        if self.text() not in ("", "hyperscan", "re2"):
            raise Refused(f"{self.name} must be hyperscan or re2")
        return self.text()


class _Host(Setting):
    def get(self) -> str:
        name = self.text()
        if name and not (ids.is_valid(name) and len(name) <= 64):
            raise Refused(
                f"{self.name} must be 1 to 64 letters, digits, dots, hyphens or underscores, such as laptop-2"
            )
        return name


class _Masks(Setting):
    def get(self) -> set[str]:
        masks = {mask.strip() for mask in self.text().split(",")} - {""}
        if not masks <= set(MASKS):
            raise Refused(f"{self.name} may list only {', '.join(MASKS)}")
        return masks


class _Umask(Setting):
    def get(self) -> int | None:
        digits = self.text()
        if not (len(digits) <= 4 and set(digits) <= set("01234567")):
            raise Refused(f"{self.name} must be octal, such as 007")
        return int(digits, 8) if digits else None


# A name that is not AFTERLOG_ is the one by which older capture hooks knew the setting.
ROOT = Path(
    "AFTERLOG_ROOT", "CLAUDE_SESSIONDATA_ROOT", "MIADI_SESSION_DIR", "MIADI_SESSIONDATA_ROOT", "SESSION_DATA_ROOT"
)
AGENT_HOMES = {
    "claude": Path("CLAUDE_CONFIG_DIR"),
    "codex": Path("CODEX_HOME"),
    "gemini": Path("GEMINI_CLI_HOME"),
    "pi": Path("PI_CODING_AGENT_DIR"),
    "opencode": Setting("OPENCODE_DB"),  # if relative, then to the folder of its data
    "hermes": Path("HERMES_HOME"),
}
PI_SESSIONS = Setting("PI_CODING_AGENT_SESSION_DIR")  # if relative, then to each project
CODEX_DATABASES = Setting("CODEX_SQLITE_HOME")  # if relative, then to Codex's folder
OF_AGENTS = (*AGENT_HOMES.values(), PI_SESSIONS, CODEX_DATABASES)
TEAMS_FILE = Path("AFTERLOG_TEAMS_FILE", "MIADI_TEAMS_FILE")
ORCHESTRATION_KIT_ROOT = Path("AFTERLOG_ORCHESTRATION_KIT_ROOT", "MIADI_ORCHESTRATION_KIT_ROOT")
CHRONICLE_ROOT = Path("AFTERLOG_CHRONICLE_ROOT", "MIADI_CHRONICLE_ROOT")
ENGINE = _Engine("AFTERLOG_ENGINE")
EXCLUDE = Paths("AFTERLOG_EXCLUDE")
FILTER = Setting("AFTERLOG_FILTER")
GIT_GUARD = Flag("AFTERLOG_GIT_GUARD")
HOST = _Host("AFTERLOG_HOST")
LEDGERS = Flag("AFTERLOG_LEDGERS", default=True)
MASK = _Masks("AFTERLOG_MASK")
MASK_HOME = Flag("AFTERLOG_MASK_HOME", default=True)
MAX_BYTES = Size("AFTERLOG_MAX_BYTES", 64 << 20)
REQUIRE_REPO = Flag("AFTERLOG_REQUIRE_REPO")
SHIELD = Flag("AFTERLOG_SHIELD")
SWEEP_MAX_BYTES = Size("AFTERLOG_SWEEP_MAX_BYTES", 32 << 30)
UMASK = _Umask("AFTERLOG_UMASK")
TEAM = Setting("AFTERLOG_TEAM", "MIADI_TEAM", per_terminal=True)
LAUNCH_ALIAS = Setting("AFTERLOG_LAUNCH_ALIAS", "MIADI_LAUNCH_ALIAS", per_terminal=True)
EPISODE = Setting("AFTERLOG_CHRONICLE_PROD_EPISODE", "MIADI_CHRONICLE_PROD_EPISODE", per_terminal=True)


def root() -> str:
    """Gives the archive's root."""
    return ROOT.get() or (_SHARED_ROOT if os.path.isdir(_SHARED_ROOT) else dirs.data())


def host() -> str:
    global _host
    if named := HOST.get():
        return named
    _host = _host or _lasting_host()
    return _host


def _lasting_host() -> str:
    """Keeps the first name that this machine had, since a network may give it another each day."""
    from . import notes
    from .base import machine
    from .base.keyed import hashed

    current, saved = machine.name(), notes.HOSTS.get("")
    if current in saved.values() or not (identity := machine.identity()):
        return current
    key = hashed(identity, 12)
    if isinstance(saved.get(key), str) and current != machine.configured_name():
        return str(saved[key])
    if current != "localhost":  # as it is called before any network is up
        notes.HOSTS.update("", lambda note: note | {key: current})
    return current


def faults() -> list[str]:
    """Says what is wrong with each setting for which a capture would be refused."""
    found = []
    for setting in SETTINGS:
        try:
            setting.get()
        except Refused as error:
            found.append(str(error))
    return list(dict.fromkeys(found))


def parse_size(text: str) -> int | None:
    number = text.strip().upper().removesuffix("IB")
    digits = number[:-1] if number[-1:] in _UNITS else number
    return int(digits) * _UNITS.get(number[-1], 1) if digits.isascii() and digits.isdigit() else None


def file_path() -> str:
    return os.path.join(dirs.config(), "config.env")


def lookup(name: str) -> str:
    return os.environ.get(name) or _file_settings().get(name, "")


def exported() -> dict[str, str]:
    """Gives the environment for a pipeline, which may run in another directory."""
    settings = {name: lookup(name) for name in _file_settings()}
    return {**os.environ, **settings, ROOT.name: root(), _EXPORTED: "1"}


def _file_settings() -> Mapping[str, str]:
    global _from_file
    if _from_file is None:
        _from_file = _read(file_path()) if not os.environ.get(_EXPORTED) and os.path.lexists(file_path()) else {}
    return _from_file


def file_lines() -> list[tuple[str, str]]:
    """Gives each name and value in config.env as it is written, also those that set nothing."""
    return _assignments(file_path())[1] if os.path.lexists(file_path()) else []


def _read(path: str) -> dict[str, str]:
    import io

    from dotenv import dotenv_values

    values = dotenv_values(stream=io.StringIO(_assignments(path)[0], newline=None))
    ours = ("AFTERLOG_", "MIADI_", *(name for setting in SETTINGS for name in setting.names))
    return {name: value for name, value in values.items() if value and name.startswith(ours)}


def _assignments(path: str) -> tuple[str, list[tuple[str, str]]]:
    """Gives the file's text, and its names and values."""
    import io

    from dotenv.parser import parse_stream

    from .base.files import read_text

    try:
        text = os.fsdecode(read_text(path, 256 << 10, follow=True))  # dotfile managers make this a link
    except Refused as error:
        raise Refused(f"{dirs.contract(path)}: {error}") from None
    # Going on without a line could mean going on without an exclusion.
    for entry in (entries := list(parse_stream(io.StringIO(text, newline=None)))):
        if entry.error or (entry.key and (entry.value is None or "\0" in entry.value)):
            raise Refused(f"{dirs.contract(path)}: line {entry.original.line} is not NAME=VALUE")
    return text, [(entry.key, entry.value) for entry in entries if entry.key and entry.value]
