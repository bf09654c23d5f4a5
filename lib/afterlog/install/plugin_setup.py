"""Installs the pinned dependencies in the plugin's data folder, detached. Only the standard library is there yet."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from hashlib import sha256
from pathlib import Path

from .. import log, state
from ..base import program
from ..base.errors import Refused, reason_of
from ..base.locks import Lock
from . import location

_PINS = "requirements.txt"
_OPTIONAL = "hyperscan"
_MAX_SECONDS = 900


def main(arguments: list[str]) -> int:
    data = Path(arguments[0])
    if not _detach():
        return 0
    lock = Lock.at(str(data / "setup.lock"))
    if not lock.try_take():
        return 0  # the one that runs will catch up on this session too

    pins = Path(location.TOP, _PINS).read_text()
    folder, failure = data / f"env-{sha256(pins.encode()).hexdigest()[:12]}", data / "failure"
    failure.unlink(missing_ok=True)
    try:
        if not ((folder / _PINS).exists() and (folder / "bin/python").exists()):
            _build(folder, pins, lock.descriptor)
    except (Refused, OSError) as error:
        message = f"the plugin's setup failed: {reason_of(error)}"
        log.failure(message)
        failure.write_text(message + "\n")
        return 1
    log.set_refusals("", [])  # an earlier failure is mended
    # Sessions that began before an update still use the last one.
    for old in sorted(set(data.glob("env-*")) - {folder}, key=os.path.getmtime)[:-1]:
        shutil.rmtree(old, ignore_errors=True)
    python, launch = str(folder / "bin/python"), f"{location.TOP}/lib/launch.py"
    os.execv(python, [python, "-I", "-S", "-X", f"packages={folder}/packages", launch, "plugin-catch-up"])


def _detach() -> bool:
    """Forks twice, and gives True in the process that goes on."""
    if child := os.fork():
        os.waitpid(child, 0)
        return False
    program.leave_caller()
    return not os.fork()


def _build(folder: Path, pins: str, lock: int) -> None:
    log.write("the plugin is setting up its dependencies")
    shutil.rmtree(folder, ignore_errors=True)  # what a killed setup left
    _run("venv", [sys.executable, "-I", "-m", "venv", str(folder)], lock)
    (folder / "packages").symlink_to(f"lib/python{sysconfig.get_python_version()}/site-packages")

    python = str(folder / "bin/python")
    pip = [python, "-I", "-m", "pip", "install", "--no-input", "--no-deps", "--only-binary", ":all:"]
    wanted = [line for line in pins.splitlines() if line and not line.startswith("#")]
    _run("pip", pip + [pin for pin in wanted if not pin.startswith(_OPTIONAL)], lock)
    try:
        _run("pip", pip + [pin for pin in wanted if pin.startswith(_OPTIONAL)], lock)
    except Refused as error:
        log.write(f"going on without {_OPTIONAL}, more slowly: {error}")
    _run("python", [python, "-I", "-c", "import click, dotenv, re2, rich"], lock)

    (folder / "catch-up").touch()
    os.sync()  # after a power cut the mark must not stand over files that were never written
    state.replace(str(folder / _PINS), pins.encode(), durable=True)
    log.write("the plugin's dependencies are ready")


def _run(name: str, command: list[str], lock: int) -> None:
    """Runs a program that holds the lock too, so that if we are killed no second setup starts beside it."""
    try:
        done = subprocess.run(command, cwd="/", capture_output=True, pass_fds=[lock], timeout=_MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise Refused(f"{name} took more than {_MAX_SECONDS} s") from None
    if done.returncode:
        raise Refused(f"{name}: {_cause(done.stderr or done.stdout) or f'exit code {done.returncode}'}")


def _cause(output: bytes) -> str:
    if b"Retrying (" in output:  # pip's last word would blame the package
        return "the package index cannot be reached"
    lines = output.decode(errors="replace").strip().splitlines() or [""]
    line = next((line for line in reversed(lines) if line.startswith("ERROR: ")), lines[-1])
    # An index's address can hold a token.
    return re.sub(r"\S+://\S+", "<address>", line.removeprefix("ERROR: "))[:300].rstrip(".")
