"""A session that goes on at another host, and comes back."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from drivers import DRIVERS, OUTPUT_TOKENS, Claude, Codex
from sandbox import SESSION, append, jsonl, records, tree, write


def hand_over(sender, receiver, folder):
    sender.afterlog("sweep", "--all")
    sender.push(folder)
    receiver.pull(folder)


def restore(host, *options, code=0):
    done = host.run("bin/afterlog", "restore", SESSION, *options, code=code)
    return done.stdout.decode(), done.stderr.decode()


def taken_up(agent, host):
    """The same session on another host, whose agent goes on where the first left off."""
    there = type(agent)(host, count=agent._count + 100)
    there.source = Path(host.json("restore", SESSION, "--cwd", host.project)[0]["path"])
    there._parent = getattr(agent, "_parent", None)
    return there


def there_and_back(kind, a, b, folder, more=b""):
    b.project = b.home / "elsewhere"
    b.project.mkdir()
    here = kind(a)
    here.begin(here.turn(f"Use {a.secret()}", "first"), more)
    hand_over(a, b, folder)
    there = taken_up(here, b)
    there.go_on(there.turn(f"And {b.secret()}", "second"))
    there.capture()
    hand_over(b, a, folder)
    return here, there


def said(path):
    content = path.read_text()
    return [word for word in ("first", "second", "third") for _ in range(content.count(f'"{word}"'))]


@pytest.mark.parametrize("name", DRIVERS)
def test_each_side_is_brought_forward_in_turn_and_nothing_is_doubled(a, b, folder, name):
    here, there = there_and_back(DRIVERS[name], a, b, folder)
    before = here.source.read_bytes()
    assert a.json("resume", SESSION)[0]["restore"] and here.source.read_bytes() == before
    command, told = restore(a)
    assert command.startswith(f"cd {a.project} && ") and "forward to the copy from b" in told
    assert here.source.read_bytes().startswith(before) and said(here.source) == ["first", "second"]
    assert "is there already" in restore(a, code=1)[1]

    here._count = there._count + 100
    here.go_on(here.turn("More", "third"))
    hand_over(a, b, folder)
    write(b.top / "bin" / name, "#!/bin/sh\npwd\n").chmod(0o755)
    assert b.afterlog("resume", SESSION) == f"{b.project}\n"
    b.afterlog("sweep")
    for host, agent in ((a, here), (b, there)):
        assert said(agent.source) == said(host.path()) == ["first", "second", "third"]
        assert host.versions() == []
        assert host.json("usage", "--by", "total")[0]["output_tokens"] == 3 * OUTPUT_TOKENS


@pytest.mark.parametrize("name", DRIVERS)
def test_branches_that_diverged_are_both_kept(a, b, folder, name):
    here, _ = there_and_back(DRIVERS[name], a, b, folder)
    here.go_on(here.turn("Meanwhile", "third"))
    before = tree(a.home / f".{name}")
    assert "have diverged, and both are kept" in restore(a, code=1)[1]
    assert tree(a.home / f".{name}") == before

    a.afterlog("sweep")
    here.source.unlink()
    (report,) = a.json("restore", SESSION, "--host", "b")
    a.afterlog("sweep")
    assert said(Path(report["path"])) == ["first", "second"]
    assert [b'"third"' in version for version in a.versions()] == [True]


def thinking(host):
    content = [{"type": "thinking", "thinking": f"in {host.home}/x", "signature": "c2ln"}]
    return jsonl({"type": "assistant", "uuid": "t", "message": {"content": content}}, {"type": "mode", "mode": "x"})


def test_a_file_that_the_agent_deleted_comes_back_with_no_version(a, b, folder):
    here, _ = there_and_back(Claude, a, b, folder, thinking(a))
    copy = a.copy()
    shutil.rmtree(a.claude)
    (report,) = a.json("restore", SESSION)
    a.afterlog("sweep")
    assert report["resume"].startswith(f"cd {a.project} && ")
    assert said(Path(report["path"])) == said(a.path()) == ["first", "second"]
    assert a.copy().startswith(copy) and a.copy().count(b'"type":"mode"') == 1 and a.versions() == []


def test_a_file_that_was_rolled_back_is_brought_up_to_this_host_s_own_copy(a):
    (here := Claude(a)).begin(here.turn(f"Use {a.secret()}", "first"))
    early = here.source.read_bytes()
    here.go_on(thinking(a), here.turn("Go on", "second"))
    here.capture()
    copy = a.copy()
    write(here.source, early)
    restore(a)
    here.go_on(more := here.turn("More", "third"))
    a.afterlog("sweep")
    assert said(here.source) == ["first", "second", "third"]
    assert (a.copy(), a.versions()) == (copy + a.masked(more), [])


def test_opening_a_session_is_no_divergence_and_a_torn_line_is_kept(a, b, folder):
    here, there = there_and_back(Codex, a, b, folder)
    here.go_on(jsonl({"ordinal": there._count, "type": "event_msg", "payload": {"type": "token_count"}}), b'{"torn')
    before = here.source.read_bytes()
    restore(a)
    added = here.source.read_bytes().removeprefix(before + b"\n")
    assert [record["ordinal"] - there._count for record in records(added)] == [1, 2, 3]


def test_a_prompt_that_was_edited_on_the_other_host_is_a_divergence(a, b, folder):
    here, there = there_and_back(Codex, a, b, folder)
    (header,) = records(there.header())
    header["payload"]["history_base"] = {"thread_id": SESSION, "end_ordinal_exclusive": 1}
    edited = there.source.with_name(f"{there.source.stem}_{SESSION[:-1]}1.jsonl")
    write(edited, jsonl(header | {"ordinal": 1}) + there.turn("Rather", "third"))
    hand_over(b, a, folder)
    assert "have diverged" in restore(a, code=1)[1]
    assert said(here.source) == ["first"]


def test_subagents_and_other_side_files_come_along(a, b, folder):
    subagent = write(a.side("subagents/agent-1.jsonl"), a.turns())
    before = subagent.read_bytes()
    _, there = there_and_back(Claude, a, b, folder)
    append(there.source.with_suffix("") / "subagents/agent-1.jsonl", more := there.turn("Look", "Seen."))
    write(there.source.with_suffix("") / "tool-results/new.txt", "output")
    hand_over(b, a, folder)
    assert a.json("restore", SESSION)[0]["files"] == 3
    assert subagent.read_bytes() == before + b.masked(more)
    assert a.side("tool-results/new.txt").read_text() == "output"


def test_a_running_session_is_left_alone(a, b, folder):
    here, _ = there_and_back(Claude, a, b, folder)
    write(a.claude / "sessions/1.json", json.dumps({"pid": os.getpid(), "sessionId": SESSION}))
    assert "it is running here" in restore(a, code=1)[1]
    assert said(here.source) == ["first"]


def test_the_clone_that_the_user_stands_in_is_used(a, b, folder):
    def git(*arguments):
        identity = ("-c", "user.name=A", "-c", "user.email=a@example.com")
        subprocess.run(["git", *identity, *arguments], env=a.env, check=True, capture_output=True)

    clone, other = b.home / "code/app", b.home / "other"
    for repository in (a.project, other):
        git("init", repository)
        git("-C", repository, "commit", "--allow-empty", "-m", repository.name)
    git("clone", a.project, clone)
    git("-C", a.project, "worktree", "add", a.home / "tree")
    (clone / "docs").mkdir()
    a.work()
    hand_over(a, b, folder)

    def directory(host, standing):
        host.wrapper = ["sh", "-c", 'cd "$0" && exec "$@"', standing]
        return Path(host.json("resume", SESSION)[0]["cwd"])

    a.source().unlink()
    assert directory(a, a.home / "tree") == a.project
    assert directory(b, other) == b.project
    assert directory(b, clone / "docs") == clone
    assert restore(b)[0] == f"cd {clone} && claude --resume {SESSION}\n"
    assert directory(b, other) == clone
