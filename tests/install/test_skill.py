"""The skill for recalling past work: how it is installed, and that its commands are what it says."""

import re
import shlex

from drivers import Claude
from sandbox import CHECKOUT, write

SKILL = "skills/afterlog-recall/SKILL.md"


def test_each_agent_gets_it_and_a_users_own_is_left_alone(box):
    box.env["PATH"] = "/usr/bin:/bin"
    claude, codex, gemini = (box.home / f".{name}" / SKILL for name in ("claude", "codex", "gemini"))
    write(gemini, "my own")
    for path in (claude, codex):
        path.parents[2].mkdir()
    box.afterlog("install", "--yes", "--no-skill")
    assert "recalls past work" in box.afterlog("install", "--dry-run") and not claude.exists()
    box.afterlog("install", "--yes")
    installed = claude.read_text()
    assert installed == codex.read_text() and installed.startswith((CHECKOUT / SKILL).read_text())
    assert str(CHECKOUT / "bin/afterlog") in installed
    write(claude, installed.replace("Recalling", "An older text"))
    box.afterlog("install", "--yes")
    assert claude.read_text() == installed
    box.afterlog("uninstall", "--yes")
    assert not (claude.parents[1].exists() or codex.exists()) and gemini.read_text() == "my own"


def test_its_commands_work_and_print_little_of_a_long_session(box):
    git = ("/usr/bin/env", "git", "-c", "user.name=a", "-c", "user.email=a@b")
    box.run(*git, "init", "-q")
    box.run(*git, "commit", "--allow-empty", "-mOne")
    sha = box.run(*git, "rev-parse", "HEAD").stdout.decode().strip()
    agent, long = Claude(box, "long"), "walrus tusk " * 500 + "\nwalrus" * 500
    agent.begin(agent.run("git commit -m One", f"[main {sha[:7]}] One"))
    for number in range(100):
        agent.go_on(
            agent.turn(long, long).replace(b'"cwd"', b'"gitBranch":"main","cwd"'), agent.edit(f"{number}", "", long)
        )
    agent.capture()
    values = {"WORD...": "walrus", "PATH": str(box.project), "REV": "HEAD", "NAME": "main", "TEXT": "walrus"}
    values |= {"ID": "long", "N": "50"}
    commands = re.findall(r"^afterlog ((?:search|list|grep|show) .*)", (CHECKOUT / SKILL).read_text(), re.MULTILINE)
    assert len(commands) == 7
    for command in commands:
        printed = box.afterlog(*(values.get(word, word) for word in shlex.split(command)))
        assert printed.count("long") >= 1 and len(printed) < 16_000, command
