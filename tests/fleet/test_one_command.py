"""afterlog sync, and the remote that is remembered."""

import shlex
import shutil
import subprocess
import sys

import pytest
from hosts import mentions

from sandbox import SESSION, write


def test_sync_sweeps_pushes_and_pulls_and_then_needs_no_remote(a, b, folder):
    assert b"give REMOTE" in a.run("bin/afterlog", "sync", code=2).stderr
    a.sync("sync", folder)
    write(b.source(), b.turns())
    steps = [row["step"] for row in b.json("sync", str(folder)) if row["session_id"] == SESSION]
    assert steps == ["sweep", "push"]
    assert "Took " in a.afterlog("sync")
    a.assert_mirrors(b)

    a.wire()
    (status,) = a.json("status")
    assert (status["sessions"], status["pulled_sessions"], status["remote"]) == (0, 1, str(folder))
    assert "1 session (1 pulled)" in a.afterlog("status")
    assert "HOST" in a.afterlog("list") and "HOST" not in b.afterlog("list")


def test_only_a_push_changes_the_remote_and_credentials_are_never_kept(a, folder, tmp_path):
    a.work()
    a.push(folder)
    a.push(tmp_path / "dry", "--dry-run")
    assert "no longer" in a.push(tmp_path / "second")
    a.pull(folder)
    a.push(f":local,description={(value := a.known_value())}:{tmp_path}/third")
    assert a.afterlog("push").endswith(f" to {tmp_path}/second\n")
    assert mentions(a.home, value) == []


def test_a_folder_that_is_not_mounted_is_not_made_and_status_tells(a, folder):
    a.wire()
    a.work()
    a.sync("sync", folder)
    shutil.rmtree(folder.path)
    write(a.source("later"), a.turns())
    assert b"is not there; mount it" in a.run("bin/afterlog", "sync", code=1).stderr
    a.assert_current("later")
    assert not folder.path.exists() and "is not there" in a.afterlog("status", code=1)
    a.sync("sync", folder)
    assert "All is well" in a.afterlog("status")


@pytest.mark.skipif(sys.platform == "darwin", reason="needs systemd's units")
def test_the_timer_syncs_once_asked_to_and_until_told_not_to(a, folder):
    write(a.top / "bin/systemctl", "#!/bin/sh\n").chmod(0o755)
    install, unit = ("install", "--yes", "--no-sweep"), a.home / ".config/systemd/user/afterlog-sweep.service"
    assert b"afterlog sync REMOTE" in a.run("bin/afterlog", *install, "--sync", code=1).stderr
    a.sync("sync", folder)
    assert "daily sync is on" in a.afterlog(*install, "--sync")
    a.afterlog(*install, "--timer")

    lines = [line.partition("=") for line in unit.read_text().splitlines()]
    variables = dict(shlex.split(value)[0].split("=", 1) for name, _, value in lines if name == "Environment")
    (command,) = (shlex.split(value) for name, _, value in lines if name == "ExecStart")
    write(a.source(), a.turns())
    variables |= {name: a.env[name] for name in ("HOME", "USER", "CALLS", "REAL_RCLONE")}
    subprocess.run(command, env=variables, check=True)
    assert folder.file().read_bytes() == a.copy()

    a.afterlog(*install, "--no-sync")
    assert " sweep --all\n" in unit.read_text()
