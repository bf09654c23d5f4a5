"""Ordinary mishaps, under which the four promises must hold."""

import os
import resource
import subprocess

import pytest

from sandbox import CHECKOUT, SESSION, write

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


def test_any_script_is_shown_as_it_is_and_works_in_a_printed_command(box):
    name = "プロジェクト\u3000資料 نرم\u200cافزار 👩\u200d💻\u00a0!"
    (project := box.home / name).mkdir()
    box.project = project
    write(box.source(), box.line("user", f"see {name} \u202eevil\x1b[2J"))
    box.capture()
    box.source().unlink()
    assert f"see {name} \\u202eevil\\x1b[2J" in box.afterlog("show", SESSION)
    change_directory = box.afterlog("restore", SESSION).partition(" && ")[0]
    assert subprocess.check_output(["sh", "-c", f"{change_directory} && pwd"], text=True) == f"{project}\n"
