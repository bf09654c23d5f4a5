"""Runs a helper program for its output. Importing `subprocess` would cost more than running it."""

from __future__ import annotations

import os
import select
import time

_SIGKILL = 9
_MAX_OUTPUT = 1 << 20


def locate(program: str) -> str | None:
    """Finds a program on PATH, but not by a relative entry, which would let the working directory supply it."""
    for folder in (os.environ.get("PATH") or os.defpath).split(":"):
        path = os.path.join(folder, program)
        if folder.startswith("/") and os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    return None


def output_of(command: list[str], environment: dict[str, str], seconds: float) -> bytes:
    """Runs a program for its output, which is empty if it is missing, fails or takes too long."""
    program = locate(command[0])
    if not program:
        return b""
    reader, writer = os.pipe()
    actions = [
        (os.POSIX_SPAWN_DUP2, writer, 1),
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    try:
        try:
            pid = os.posix_spawn(program, command, environment, file_actions=actions, setpgroup=0)
        finally:
            os.close(writer)
        output, deadline = b"", time.monotonic() + seconds
        while len(output) < _MAX_OUTPUT and select.select([reader], [], [], max(0, deadline - time.monotonic()))[0]:
            chunk = os.read(reader, 65536)
            if not chunk:
                break
            output += chunk
        else:
            os.killpg(pid, _SIGKILL)
        return output if os.waitpid(pid, 0)[1] == 0 else b""
    except (OSError, ValueError):
        return b""
    finally:
        os.close(reader)
