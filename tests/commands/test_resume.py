"""afterlog resume, with a stand-in for each client."""

import shutil

import pytest

from drivers import DRIVERS
from sandbox import SESSION, write

CLIENT = '#!/bin/sh\necho "$PWD $(umask) $*"\nexit 7\n'


@pytest.mark.parametrize("name", DRIVERS)
def test_a_deleted_session_is_restored_and_its_client_started_in_its_directory(box, name):
    (agent := DRIVERS[name](box)).begin(agent.turn("Hello", "Hi."))
    agent.capture()
    write(box.top / "bin" / name, CLIENT).chmod(0o755)
    box.env["PATH"] = f"{box.top}/bin:{box.env['PATH']}"
    box.wrapper = ["sh", "-c", 'umask 027; exec "$@"', "sh"]
    flag = "resume" if name == "codex" else "--resume"
    assert box.afterlog("resume", "6b", "--print") == f"cd {box.project} && {name} {flag} {SESSION}\n"

    shutil.rmtree(box.home / f".{name}")
    (plan,) = box.json("resume", "6b")
    assert plan["restore"] and f"&& afterlog restore {SESSION} &&" in plan["resume"]
    assert not (box.home / f".{name}").exists()
    for _ in ("restored", "there already"):
        assert box.afterlog("resume", "6b", "--", "-x", code=7) == f"{box.project} 0027 {flag} {SESSION} -x\n"
        assert any(b"Hello" in path.read_bytes() for path in (box.home / f".{name}").rglob("*.jsonl"))


def test_nothing_is_restored_for_a_client_that_cannot_start(box):
    write(box.source(), box.turns())
    box.capture()
    box.source().unlink()
    box.project.rmdir()
    assert b"give --cwd" in box.run("bin/afterlog", "resume", "6b", code=1).stderr
    done = box.run("bin/afterlog", "resume", "6b", "--cwd", ".", code=1, env={"PATH": str(box.tmp)})
    assert b"claude is not on PATH" in done.stderr and not list(box.claude.rglob("*.jsonl"))


def test_last_names_the_newest_session(box):
    assert b"sweep --all" in box.run("bin/afterlog", "show", "last", code=1).stderr
    for name in ("m", "z", "a"):
        write(box.source(name), box.turns())
    write(box.source("silent"), b'{"type":"queue-operation","timestamp":"2030-01-01T00:00:00.000Z"}\n')
    box.afterlog("sweep", "--all")
    assert box.afterlog("resume", "last", "--jq", ".session_id") == "a\n"
    assert box.afterlog("forget", "last", "--yes", "--jq", ".session_id") == "a\n"
    assert box.afterlog("show", "last") == box.afterlog("show", "z")
