"""Runs rclone, each time for many files. Paths are relative to the remote."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Collection
from typing import NamedTuple

from .. import config
from ..archive.permissions import Permissions
from ..base import dirs, jsonio
from ..base.errors import Refused
from ..base.spawn import locate
from .address import Address
from .workspace import Workspace

_NOT_FOUND = 3
_LISTING_ATTEMPTS = 4
# Defaults that a user may have set for other work. With them rclone would skip or rename files, follow links, keep a
# log, or take for a failure what a push does every time.
_UNWANTED = re.compile(
    r"RCLONE_(DRY_RUN|INTERACTIVE|PROGRESS|QUIET|VERBOSE|DUMP.*|SYSLOG|LOG_.*|STATS.*|(COPY_|LOCAL_)?LINKS|UPDATE|RC"
    r"|(METADATA_)?(EXCLUDE|INCLUDE|FILTER).*|(FILES_FROM|IGNORE).*|HASH_FILTER|M(IN|AX)_(AGE|SIZE|DEPTH)|BACKUP_DIR"
    r"|(PARTIAL_)?SUFFIX|(COPY|COMPARE)_DEST|NAME_TRANSFORM|IMMUTABLE|ERROR_ON_NO_TRANSFER|DELETE_EXCLUDED)"
)
# What a forget or a rescrub deletes is to be gone. Not so for B2, where that would bring the version before to light,
# nor for OneDrive, whose personal accounts refuse it.
_ERASING = {"RCLONE_DRIVE_USE_TRASH": "false"}
_COMMON = "--use-json-log --ask-password=false --retries=1 --contimeout=10s".split()
_IMPATIENT, _PATIENT = "--low-level-retries=1 --timeout=10s".split(), "--low-level-retries=10 --timeout=10s".split()
_BUSY = re.compile(r"\b(429|50[02349])\b|too.?many.?requests|rate.?limit|slow.?down|throttl|unavailable", re.I)
_LISTING = "--recursive --fast-list --no-mimetype --use-server-modtime".split()
_TRANSFER = "--ignore-times --no-traverse --transfers=16 --stats=300ms --stats-log-level=NOTICE".split()


class RemoteFile(NamedTuple):
    size: int
    time: str


class Failed(Refused):
    def __init__(self, message: str, code: int, is_busy: bool) -> None:
        super().__init__(message)
        self.code, self.is_busy = code, is_busy


class Rclone:
    def __init__(self, address: Address, workspace: Workspace) -> None:
        program = locate("rclone")
        if not program:
            raise Refused("this needs the rclone program, which is not on PATH; see https://rclone.org/install/")
        self.address, self._program, self._workspace, self._umask = address, program, workspace, 0o077
        self._output = workspace.path("output")
        self._probe("Connecting", ["backend", "features"], address.text)
        with open(self._output, "rb") as output:
            about = jsonio.record(output.read()) or {}
        features = jsonio.members(about.get("Features"))
        # Asked of rclone, since a name in its configuration can stand for a folder too. A backend that wraps another
        # may say that it is local, but its root is then no path of this machine's.
        self.is_folder = bool(features.get("IsLocal")) and not features.get("UnWrap")
        self.is_encrypted = str(about.get("String")).startswith("Encrypted drive")
        if self.is_folder:
            self._check_folder(os.path.abspath(str(about.get("Root"))))

    def _check_folder(self, folder: str) -> None:
        for inner, outer, verb in ((folder, config.root(), "lies inside"), (config.root(), folder, "holds")):
            if dirs.below(inner, outer) is not None:
                raise Refused(f"{self.address.shown} {verb} the archive itself; choose a folder apart from it")
        if os.path.isdir(folder):
            self._umask = Permissions(folder).umask()  # a folder that a group shares stays shared

    def reach(self, path: str) -> None:
        """Tries the remote. This fails within seconds, where the real work would try again for minutes."""
        try:
            self._probe("Connecting", ["lsf"], self.address.join(path))
        except Failed as error:
            if error.code != _NOT_FOUND:
                raise

    def folders(self, path: str) -> list[str]:
        """Lists the folders in path. Gives none where the user may write below it but not list it."""
        try:
            self._probe("Listing", ["lsf", "--dirs-only", "--dir-slash=false"], self.address.join(path))
        except Failed:
            return []
        with open(self._output, "rb") as output:
            return os.fsdecode(output.read()).splitlines()

    def listing(self, path: str) -> dict[str, RemoteFile] | None:
        """Lists every file below path, and every empty folder, with a slash. Gives None if there is no such path."""
        for attempts_left in reversed(range(_LISTING_ATTEMPTS)):
            try:
                self._run("Listing", ["lsjson", *_LISTING], self.address.join(path))
                break
            except Failed as error:
                if error.code == _NOT_FOUND and not self._listed():
                    return None
                # Another host's push may have removed a folder just as it was to be read.
                if not (attempts_left and re.search("not found|no such file|does not exist", str(error))):
                    raise
        return self._listed()

    def _listed(self) -> dict[str, RemoteFile]:
        with open(self._output, "rb") as output:
            entries = filter(None, (jsonio.record(line.rstrip(b",\n")) for line in output if line.startswith(b"{")))
            found = {
                entry["Path"] + ("/" if entry["IsDir"] else ""): RemoteFile(entry["Size"], entry["ModTime"])
                for entry in entries
            }
        parents = {path.rstrip("/").rpartition("/")[0] + "/" for path in found}
        return {path: listed for path, listed in found.items() if path not in parents}

    def fetch(self, path: str, names: Collection[str], folder: str) -> None:
        self._each("Receiving", ["copy", *_TRANSFER], names, self.address.join(path), folder)

    def send(self, folder: str, names: Collection[str], path: str) -> None:
        self._each("Sending", ["copy", *_TRANSFER], names, folder, self.address.join(path))

    def move(self, path: str, names: Collection[str], to: str) -> None:
        places = self.address.join(path), self.address.join(to)
        try:
            self._each("Putting in place", ["move", *_TRANSFER], names, *places)
        except Failed as error:
            if "overlapping" not in str(error):  # rclone 1.60, which Debian has, moves nothing to a folder above it
                raise
            self._each("Putting in place", ["copy", *_TRANSFER], names, *places)
            self.delete(path, names)

    def delete(self, path: str, names: Collection[str]) -> None:
        self._each("Removing", ["delete"], names, self.address.join(path))

    def prune(self, path: str) -> None:
        """Removes empty folders, whose names may be those that a rescrub masked."""
        self._run("Tidying", ["rmdirs", "--leave-root", "--fast-list"], self.address.join(path))

    def _probe(self, stage: str, command: list[str], place: str) -> None:
        """Tries once, and goes on trying only with a server that has answered that it is busy."""
        try:
            self._run(stage, [*command, *_IMPATIENT], place)
        except Failed as error:
            if not error.is_busy:
                raise
            self._run(stage, [*command, *_PATIENT], place)

    def _each(self, stage: str, command: list[str], names: Collection[str], *places: str) -> None:
        if names:
            with open(listing := self._workspace.path("names"), "wb") as file:
                file.writelines(name.encode() + b"\n" for name in names)
            self._run(stage, [*command, "--files-from-raw", listing], *places)

    def _run(self, stage: str, command: list[str], *places: str) -> None:
        self._workspace.progress(stage, 0, 0)
        first = last = ""
        with (
            open(self._output, "wb") as output,
            subprocess.Popen(
                [self._program, *command, *_COMMON, "--", *places],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                env=_ERASING | {name: value for name, value in os.environ.items() if not _UNWANTED.fullmatch(name)},
                umask=self._umask,
                pass_fds=[self._workspace.lock],  # if it outlives us, the next run must wait for it
            ) as process,
        ):
            try:
                for line in process.stderr or ():
                    entry = jsonio.record(line) or {"msg": line.decode(errors="replace")}
                    if stats := jsonio.members(entry.get("stats")):
                        self._workspace.progress(stage, stats.get("bytes", 0), stats.get("totalBytes", 0))
                    elif message := re.sub(r"^[\d/]+ [\d:]+ ", "", str(entry.get("msg")).strip()):
                        last = message
                        if entry.get("level") == "error":
                            first = first or message
            except BaseException:
                process.kill()
                raise
        if code := process.returncode:
            said = last if "last error was" in last or "overlapping" in last else first or last
            said = f"was killed by signal {-code}" if code < 0 else f"says: {self.address.discreet(said)[:600]}"
            raise Failed(f"{self.address.shown}: rclone {said}", code, bool(_BUSY.search(first + last)))
