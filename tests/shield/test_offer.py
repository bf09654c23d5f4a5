"""How install, uninstall and status treat the shield."""

import json
import os
import pty

from sandbox import write

INSTALL = ("install", "--agent", "claude", "--no-sweep")


def is_on(box):
    payload = box.payload("PostToolUse", tool_response=box.secret())
    return bool(box.run("hooks/shield", stdin=payload).stdout)


def install_at_a_terminal(box, answers):
    ours, theirs = pty.openpty()
    os.write(ours, answers)
    with box.start("bin/afterlog", *INSTALL, stdin=theirs) as process:
        said = b"".join(process.communicate(timeout=60)).decode()
    os.close(ours)
    os.close(theirs)
    return said


def test_only_the_user_s_own_word_turns_it_on_and_uninstall_undoes_that(box):
    assert "afterlog install --shield" in box.afterlog(*INSTALL, "--yes")
    box.run("bin/afterlog", *INSTALL, stdin=b"y\ny\n")
    assert "Turn it on?" in install_at_a_terminal(box, b"\n")
    assert not is_on(box)

    install_at_a_terminal(box, b"y\ny\n")
    assert is_on(box)
    box.afterlog("uninstall", "--yes")
    assert not is_on(box) and not (box.claude / "settings.json").exists()


def test_status_finds_it_on_but_not_wired_and_no_shield_ends_the_offer(box):
    box.afterlog(*INSTALL, "--yes", "--shield")
    settings = json.loads((file := box.claude / "settings.json").read_text())
    del settings["hooks"]["PostToolUse"][1]
    write(file, json.dumps(settings))
    [status] = box.json("status", code=1)
    assert status["shield"] and "does not run the shield" in status["problems"][0]

    box.afterlog(*INSTALL, "--yes", "--no-shield")
    assert not is_on(box)
    assert "shield" not in box.afterlog(*INSTALL, "--yes").replace(str(box.programs.resolve()), "")
