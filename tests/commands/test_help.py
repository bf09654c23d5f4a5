"""afterlog help"""

import shutil

from afterlog.commands import VERBS, help
from sandbox import CHECKOUT, write


def test_every_verb_has_a_page_in_a_checkout_and_below_a_prefix(tmp_path, monkeypatch):
    wanted = {"afterlog", "redact", *(f"afterlog-{verb}" for verb in VERBS if verb != "help")}
    assert wanted <= help._pages().keys()
    write(tmp_path / "lib/afterlog/bin/redact", "")
    for name in ("man1/afterlog.1.gz", "man7/afterlog.7.gz", "man1/redact.1", "man1/git.1"):
        write(tmp_path / "share/man" / name, "")
    monkeypatch.setattr(help.location, "TOP", str(tmp_path / "lib/afterlog"))
    assert {name: page.name for name, page in help._pages().items()} == {
        "afterlog": "afterlog.1.gz",
        "redact": "redact.1",
    }


def test_the_page_goes_to_man_and_without_that_the_options_are_shown(box):
    write(box.top / "tools/man", '#!/bin/sh\necho "shown: $1"\n').chmod(0o755)
    env = {"PATH": f"{box.top}/tools"}
    assert box.afterlog("help", "config", env=env) == f"shown: {CHECKOUT}/man/afterlog-config.5\n"
    assert b"only for afterlog, agents" in box.run("bin/afterlog", "help", "nope", code=2).stderr
    shutil.rmtree(box.top / "tools")
    assert "--branch" in box.afterlog("help", "list", env=env)
