"""How the shell scripts find a Python on a Mac, which is imitated. plugin.bats goes through the real client."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from afterlog import __version__
from sandbox import CHECKOUT, write

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


def script(path, body):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


class Mac:
    """plugin.sh, with the system's folders moved below a root of our own."""

    def __init__(self, root):
        self.root, self.home, self.dialog = root, root / "Users/alice", root / "dialog"
        self.stub = script(root / "usr/bin/python3", f': >"{self.dialog}"; exit 1')
        self.home.mkdir(parents=True)
        text = (CHECKOUT / "lib/afterlog/agents/claude/plugin.sh").read_text()
        for folder in ("/usr/", "/opt/", "/Library/", "/home/", "/run/", "/etc/"):
            text = text.replace(f" {folder}", f" {root}{folder}")
        self.script = write(root / "plugin.sh", text.replace("command -p uname -sr", 'echo "$UNAME"'))

    def python(self, place, minor=12):
        """Runs the real one, but for its version and its path."""
        path = self.root / place
        pretend = f"import sys; sys.version_info = (3, {minor}, 0); sys.executable = '{path}'"
        return script(path, f'exec "{sys.executable}" -I -S -c "import ensurepip; {pretend}\n$4" "$5"')

    def find(self, uname="Darwin 23.6.0", path=""):
        variables = {"HOME": str(self.home), "PATH": f"{path}:{self.stub.parent}", "UNAME": uname}
        asking = '. "$0"; if find_python; then echo "$found"; else python_advice; fi'
        done = subprocess.run(
            ["/bin/sh", "-c", asking, self.script], env=variables, cwd=self.home, capture_output=True, text=True
        )
        assert done.stderr == ""
        return done.stdout.strip()


@pytest.fixture
def mac(tmp_path):
    return Mac(tmp_path.resolve())


@pytest.mark.parametrize(
    "place",
    [
        "opt/homebrew/bin/python3",
        "opt/homebrew/opt/python@3.12/bin/python3.12",
        "usr/local/bin/python3.12",
        "Library/Frameworks/Python.framework/Versions/3.12/bin/python3",
        "opt/local/bin/python3.12",
        "Users/alice/.local/share/uv/python/cpython-3.12.9-macos-aarch64-none/bin/python3",
        "Users/alice/Library/Application Support/uv/python/cpython-3.12.2-macos-aarch64-none/bin/python3",
        "Users/alice/.pyenv/versions/3.12.9/bin/python3",
    ],
)
def test_the_plugin_finds_a_python_off_the_path_and_never_runs_the_stub(mac, place):
    python = mac.python(place)
    shim = script(mac.home / ".pyenv/shims/python3", f'exec "{mac.stub}" "$@"')
    (mac.home / "bin").mkdir()
    (mac.home / "bin/python3").symlink_to(mac.stub)
    assert mac.find(path=f"{shim.parent}:{mac.home}/bin") == str(python)
    assert not mac.dialog.exists()


def test_the_plugin_passes_over_a_python_for_which_that_macos_has_no_wheels(mac):
    mac.python("Users/alice/.local/bin/python3", minor=9)
    newest = mac.python("opt/homebrew/bin/python3", minor=15)
    older = mac.python("opt/homebrew/opt/python@3.13/bin/python3.13", minor=13)
    assert mac.find("Darwin 23.6.0") == str(older)
    assert mac.find("Darwin 24.1.0") == str(newest)


def test_with_no_python_the_advice_is_for_that_system(mac):
    advice = mac.find()
    assert "up to 3.14" in advice and "brew install" in advice and "apt" not in advice
    assert not mac.dialog.exists()
    assert "your package manager" in mac.find("Linux 6.1.0")
    write(mac.root / "etc/debian_version", "12")
    assert "apt install python3-venv" in mac.find("Linux 6.1.0")


def test_the_wheel_runs_from_where_a_framework_build_puts_a_users_packages(tmp_path):
    base = tmp_path / "Library/Python" / VERSION
    top, packages = base / "lib/afterlog", base / "lib/python/site-packages"
    (packages / f"afterlog-{__version__}.dist-info").mkdir(parents=True)
    for package in (CHECKOUT / f".venv/lib/python{VERSION}/site-packages").iterdir():
        (packages / package.name).symlink_to(package)
    write(top / "lib/installed.sh", (CHECKOUT / "pkg/wheel.sh").read_bytes())
    for name in ("launch.sh", "launch.py"):
        (top / "lib" / name).symlink_to(CHECKOUT / "lib" / name)
    write(base / "bin/afterlog", (CHECKOUT / "pkg/launcher").read_bytes()).chmod(0o755)
    write(top / "bin/afterlog", (CHECKOUT / "bin/afterlog").read_bytes()).chmod(0o755)
    python = tmp_path / f".pyenv/versions/{VERSION}.0/bin/python{VERSION}"  # if the system has none of this version
    python.parent.mkdir(parents=True)
    python.symlink_to(Path(os.path.realpath(sys.executable)))

    done = subprocess.run([base / "bin/afterlog", "--version"], env={"HOME": str(tmp_path)}, capture_output=True)

    assert (done.stdout.decode(), done.stderr) == (f"afterlog {__version__}\n", b"")
