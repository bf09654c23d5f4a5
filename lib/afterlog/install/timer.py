"""The daily `afterlog sweep --all` or `afterlog sync`: a systemd user timer, or on macOS a launchd agent."""

from __future__ import annotations

import html
import os
import plistlib
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from .. import config
from ..base import dirs
from ..base.spawn import locate
from . import location
from .change import Change

_MARK = "Written by afterlog install"
_FOLDERS = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
_SYNC_FILES = ("RCLONE_CONFIG",)  # rclone's other variables may hold credentials


def _arguments(syncs: bool) -> list[str]:
    return ["sync"] if syncs else ["sweep", "--all"]


def _command(syncs: bool) -> list[str]:
    return [location.program(), *_arguments(syncs)]


def _environment(syncs: bool) -> dict[str, str]:
    """Gives what config.env cannot hold: where it and the key are, and where git, rclone and the user's filter are."""
    helpers = ":".join(os.path.dirname(locate(name) or "") for name in (("git", "rclone") if syncs else ("git",)))
    folders = os.environ.get("PATH", "") if config.FILTER.text() else helpers
    path = dict.fromkeys(folder for folder in f"{folders}:/usr/bin:/bin".split(":") if folder.startswith("/"))
    places = {name: os.environ[name] for name in _FOLDERS if os.environ.get(name)}
    places |= {name: dirs.absolute(os.environ[name]) for name in _SYNC_FILES if syncs and os.environ.get(name)}
    return {"PATH": ":".join(path), **places}


def _run(*command: str) -> str | None:
    """Runs a command, and gives the reason if it fails."""
    if not (program := locate(command[0])):
        return f"there is no {command[0]}"
    try:
        done = subprocess.run([program, *command[1:]], capture_output=True, stdin=subprocess.DEVNULL, timeout=30)
    except subprocess.TimeoutExpired:
        return f"{command[0]} did not answer"
    return f"{command[0]}: {done.stderr.decode(errors='replace').strip() or 'failed'}" if done.returncode else None


class Timer:
    paths: tuple[str, ...]
    sync_sign: str  # in the first of them, if it runs sync

    def contents(self, syncs: bool = False) -> list[str]:
        raise NotImplementedError

    def start(self) -> str | None:
        """Starts the timer, and gives the reason if it is not running yet."""
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError

    def _files(self) -> list[Change]:
        return [Change(path, keeps_backup=False) for path in self.paths]

    def is_on(self) -> bool:
        """Goes by its files, since asking the service manager could take long."""
        raise NotImplementedError

    def syncs(self) -> bool:
        written = self._files()[0].before or ""
        return _MARK in written and self.sync_sign in written

    def is_stale(self) -> bool:
        """Says whether it is ours, and runs another afterlog than this."""
        written, spelled = self._files()[0].before or "", self.spelled(location.program())
        return _MARK in written and spelled not in written

    def spelled(self, word: str) -> str:
        raise NotImplementedError

    def is_someone_elses(self) -> bool:
        return any(file.before is not None and _MARK not in file.before for file in self._files())

    def adding(self, syncs: bool) -> list[Change]:
        files = self._files()
        for file, content in zip(files, self.contents(syncs), strict=True):
            file.after, file.summary = content, f"{file.name}: runs `afterlog {' '.join(_arguments(syncs))}` daily"
        return files

    def removing(self) -> list[Change]:
        files = [file for file in self._files() if _MARK in (file.before or "")]
        for file in files:
            file.after, file.summary = None, f"{file.name}: is removed"
        return files

    def cron_line(self) -> str:
        return "@daily " + shlex.join(_command(self.syncs())).replace("%", "\\%")


class Systemd(Timer):
    _TIMER = "afterlog-sweep.timer"
    sync_sign = " sync\nNice="

    def __init__(self) -> None:
        units = os.path.join(os.path.dirname(dirs.config()), "systemd/user")
        self.paths = (f"{units}/afterlog-sweep.service", f"{units}/{self._TIMER}")
        self._wanted = f"{units}/timers.target.wants/{self._TIMER}"

    def contents(self, syncs: bool = False) -> list[str]:
        head = f"# {_MARK}, which also replaces it.\n[Unit]\nDescription=Archive coding-agent sessions\n\n"
        variables = "".join(f"Environment={_word(f'{name}={value}')}\n" for name, value in _environment(syncs).items())
        # systemd allows no quote or backslash in a program's path, but does in an argument.
        command = " ".join(map(self.spelled, ("/bin/sh", *_command(syncs))))
        return [
            f"{head}[Service]\nType=oneshot\n{variables}ExecStart={command}\nNice=19\nIOSchedulingClass=idle\n",
            f"{head}[Timer]\nOnCalendar=daily\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n",
        ]

    def is_on(self) -> bool:
        return os.path.exists(self._wanted)

    def spelled(self, word: str) -> str:
        return _word(word).replace("$", "$$")

    def start(self) -> str | None:
        # What `systemctl enable` does, so that the next login starts it even if systemd cannot be reached now.
        os.makedirs(os.path.dirname(self._wanted), exist_ok=True)
        with suppress(FileExistsError):
            os.symlink(self.paths[1], self._wanted)
        return _run("systemctl", "--user", "daemon-reload") or _run(
            "systemctl", "--user", "enable", "--now", self._TIMER
        )

    def stop(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self._TIMER)
        with suppress(FileNotFoundError):
            os.unlink(self._wanted)


def _word(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n")
    return escaped if shlex.quote(text) == text else f'"{escaped}"'


class Launchd(Timer):
    _LABEL = "afterlog.sweep"
    sync_sign = "<string>sync</string>"

    def __init__(self) -> None:
        self.paths = (dirs.absolute(f"~/Library/LaunchAgents/{self._LABEL}.plist"),)
        self._domain = f"gui/{os.getuid()}"

    def is_on(self) -> bool:
        return any(Path(self.paths[0]).parent.glob("*afterlog[.-]sweep.plist"))  # Home Manager has its own name for it

    def contents(self, syncs: bool = False) -> list[str]:
        job = {
            "Label": self._LABEL,
            "ProgramArguments": _command(syncs),
            "EnvironmentVariables": _environment(syncs),
            "StartCalendarInterval": {"Hour": 12, "Minute": 0},  # launchd makes up for sleep, but not for power off
            "ProcessType": "Background",
        }
        return [plistlib.dumps(job).decode().replace("<plist", f"<!-- {_MARK}, which also replaces it. -->\n<plist", 1)]

    def spelled(self, word: str) -> str:
        return html.escape(word, quote=False)

    def start(self) -> str | None:
        self.stop()
        return _run("launchctl", "bootstrap", self._domain, self.paths[0])

    def stop(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/{self._LABEL}")


def for_this_system() -> Timer:
    return Launchd() if sys.platform == "darwin" else Systemd()
