"""Where the other processes stand, and what they are writing to. Linux tells through /proc, and macOS through lsof."""

from __future__ import annotations

import os
import stat
import subprocess
from collections.abc import Iterator
from contextlib import suppress

from ..base import dirs, spawn

_LSOF_SECONDS = 30


def directories() -> Iterator[tuple[int, str]]:
    """Gives each process and its working directory."""
    if not _has_proc():
        yield from ((pid, path) for pid, use, path in _listed() if use == "cwd")
        return
    for pid in _others():
        with suppress(OSError):
            yield pid, os.readlink(f"/proc/{pid}/cwd")


def written_files() -> Iterator[tuple[int, str]]:
    if not _has_proc():
        yield from ((pid, path) for pid, use, path in _listed() if use in ("w", "u"))
        return
    for pid in _others():
        for entry in dirs.entries(f"/proc/{pid}/fd"):
            with suppress(OSError):
                if entry.stat(follow_symlinks=False).st_mode & stat.S_IWUSR:
                    yield pid, os.readlink(entry.path)


def _has_proc() -> bool:
    return os.path.isdir("/proc/self/fd")


def _others() -> list[int]:
    pids = (int(entry.name) for entry in dirs.entries("/proc") if entry.name.isdigit())
    return [pid for pid in pids if pid != os.getpid()]


def _listed() -> Iterator[tuple[int, str, str]]:
    """Gives a pid, "cwd" or a mode of access, and a path, for each of this user's open files."""
    command = [spawn.locate("lsof") or "/usr/sbin/lsof", "-w", "-n", "-P", "-F", "pfan0", "-u", str(os.getuid())]
    try:  # it exits with 1 for any file that it could not look at
        output = subprocess.run(command, capture_output=True, timeout=_LSOF_SECONDS).stdout
    except (OSError, subprocess.SubprocessError):
        return
    pid = 0
    for row in output.split(b"\0\n"):
        fields = {field[:1]: os.fsdecode(field[1:]) for field in row.split(b"\0")}
        pid = int(fields.get(b"p", pid))
        if b"n" in fields and pid != os.getpid():
            yield pid, "cwd" if fields.get(b"f") == "cwd" else fields.get(b"a", ""), fields[b"n"]
