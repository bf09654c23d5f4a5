"""Ordinary mishaps, under which the four promises must hold."""

import os
import resource
import subprocess

import pytest

from sandbox import CHECKOUT

OTHER = "0f0f0f0f-0d68-4bf4-80f2-be60d5f253c0"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to become a user with no other process")
@pytest.mark.parametrize("hook", ["capture", "git-guard"])
def test_a_hook_that_cannot_fork_exits_0(box, hook):
    def limited():
        resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))
        os.setuid(61301)

    done = subprocess.run(
        ["/bin/sh", "-c", (CHECKOUT / "hooks" / hook).read_text()],  # that user may not be able to read the checkout
        input=box.payload("PreToolUse"),
        env=box.env | {"AFTERLOG_GIT_GUARD": "1"},
        preexec_fn=limited,
        cwd="/",
        capture_output=True,
    )
    assert b"fork" in done.stderr
    assert (done.returncode, done.stdout) == (0, b"")
