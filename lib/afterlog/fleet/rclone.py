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
# Defaults that a user may have set for other work, with which rclone would skip files, follow links or keep a log.
_UNWANTED = re.compile(
    r"RCLONE_(DRY_RUN|INTERACTIVE|PROGRESS|QUIET|VERBOSE|DUMP|SYSLOG|LOG_.*|STATS.*|(COPY_|LOCAL_)?LINKS|UPDATE"
    r"|(EXCLUDE|INCLUDE|FILTER|FILES_FROM|IGNORE).*|M(IN|AX)_(AGE|SIZE|DEPTH)|BACKUP_DIR|SUFFIX|(COPY|COMPARE)_DEST)"
)
_COMMON = "--use-json-log --ask-password=false --retries=1 --contimeout=10s".split()
_IMPATIENT = "--low-level-retries=1 --timeout=10s".split()
_LISTING = "--recursive --fast-list --no-mimetype --use-server-modtime".split()
_TRANSFER = "--ignore-times --no-traverse --transfers=16 --stats=300ms --stats-log-level=NOTICE".split()


class RemoteFile(NamedTuple):
    size: int
    time: str


class Failed(Refused):
    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


class Rclone:
    def __init__(self, address: Address, workspace: Workspace) -> None:
        program = locate("rclone")
        if not program:
            raise Refused("this needs the rclone program, which is not on PATH; see https://rclone.org/install/")
        self.address, self._program, self._workspace, self._umask = address, program, workspace, 0o077
        self._output = workspace.path("output")
        self._run("Connecting", ["backend", "features", *_IMPATIENT], address.text)
        with open(self._output, "rb") as output:
            about = jsonio.record(output.read()) or {}
        # Asked of rclone, since a name in its configuration can stand for a folder too.
        if jsonio.members(about.get("Features")).get("IsLocal"):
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
            self._run("Connecting", ["lsf", *_IMPATIENT], self.address.join(path))
        except Failed as error:
            if error.code != _NOT_FOUND:
                raise

    def folders(self, path: str) -> list[str]:
        """Lists the folders in path. Gives none where the user may write below it but not list it."""
        try:
            self._run("Listing", ["lsf", "--dirs-only", "--dir-slash=false", *_IMPATIENT], self.address.join(path))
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
                env={name: value for name, value in os.environ.items() if not _UNWANTED.fullmatch(name)},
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
            raise Failed(f"{self.address.shown}: rclone {said}", code)
