"""The binding line: its fields, the name's history, and a real tmux server."""

import json
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile

import pytest

from afterlog.terminal import process
from sandbox import SESSION, jsonl, records, write

AS_THE_AGENT = {"CLAUDE_PID": str(os.getpid())}


def lines(box):
    own = records(box.copy("_terminal_binding.jsonl"))
    assert own == [
        line for line in records(box.copy("terminal_bindings.jsonl", "data")) if line["session_id"] == SESSION
    ]
    return own


def name_it(box, name, session=SESSION, **more):
    record = {"sessionId": session, "name": name, "nameSource": "user", "nameSince": 17, **more}
    return write(box.claude / f"sessions/{os.getpid()}.json", jsonl(record))


@pytest.fixture
def tmux(box):
    """A private server, and the environment of its second pane."""
    folder = tempfile.mkdtemp(dir="/tmp")  # a socket's path must be short

    def run(*arguments):
        command = ["tmux", "-u", "-S", f"{folder}/a,b", "-f", "/dev/null", *arguments]
        return subprocess.run(command, env=box.env, capture_output=True, text=True, check=False).stdout.strip()

    run("new-session", "-d", "-s", "équipe one", "sleep 600")
    run("new-window", "-t", ":3", "sleep 600")
    pane = run("split-window", "-t", ":3", "-P", "-F", "#{pane_id}", "sleep 600")
    run("select-window", "-t", ":0")
    run.env = {"TMUX": run("display", "-p", "#{socket_path},#{pid},0"), "TMUX_PANE": pane, "LANG": "C"}
    run.address = {"session": "équipe one", "window": 3, "pane": 1, "pane_id": pane, "socket": f"{folder}/a,b"}
    yield run
    run("kill-server")
    shutil.rmtree(folder)


def test_a_start_has_every_field(box):
    box.capture("SessionStart", source="startup", env={"MIADI_LAUNCH_ALIAS": "cc"})
    (line,) = lines(box)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", line.pop("at"))
    for unknowable in ("pid", "pid_started", "argv"):  # these tests may themselves be run by an agent
        line.pop(unknowable)
    assert line == {
        "event": "session.start",
        "source": "startup",
        "agent": "claude",
        "session_id": SESSION,
        "cwd": "~/project",
        "transcript_path": f"~/.claude/projects/-project/{SESSION}.jsonl",
        "host": os.uname().nodename.split(".")[0],
        "user": "alice",
        "boot_id": process.boot_id(),
        "launch_alias": "cc",
        "name": None,
        "tmux": None,
        "team": {"id": "unassigned", "source": "no teams file"},
        "episode": None,
    }


def test_an_agent_that_is_not_among_the_ancestors_has_no_pid(box):
    box.run("hooks/capture", "--wait", "--agent", "aider", stdin=box.payload("SessionStart"), env=AS_THE_AGENT)
    assert [(line["agent"], line["pid"], line["argv"]) for line in lines(box)] == [("aider", None, [])]


def test_a_nested_agent_does_not_take_its_parents_process(box):
    agent = write(box.top / "claude", f'#!/bin/sh\necho $$\n"{box.programs}/hooks/capture" --wait\nexit\n')
    agent.chmod(0o755)
    done = box.run(agent, "-p", f"use {box.secret()}", stdin=box.payload("SessionStart"), env=AS_THE_AGENT)
    (line,) = lines(box)
    assert (line["pid"], line["argv"][-2:]) == (int(done.stdout), ["-p", "use [REDACTED:github-token]"])
    assert line["pid_started"]


def test_names_are_followed_through_renames_to_the_end(box):
    write(box.source(), box.turns())
    name_it(box, "first")
    box.capture("SessionStart", source="startup", env=AS_THE_AGENT)
    box.capture("UserPromptSubmit", env=AS_THE_AGENT)
    former = [{"name": "first", "until": 17}]
    name_it(box, f"with {box.secret()}", formerNames=former)
    for event in ("PreToolUse", "UserPromptSubmit", "Stop"):
        box.capture(event, env=AS_THE_AGENT)
    file = name_it(box, "third")
    box.capture("Stop", env=AS_THE_AGENT)
    file.unlink()
    box.capture("Stop", env=AS_THE_AGENT)
    box.capture("SessionEnd", reason="other", env=AS_THE_AGENT)
    name = {"source": "user", "since": 17, "former": []}
    assert [(line["event"], line["source"], line["name"]) for line in lines(box)] == [
        ("session.start", "startup", {**name, "name": "first"}),
        ("session.rename", "", {**name, "name": "with [REDACTED:github-token]", "former": former}),
        ("session.rename", "", {**name, "name": "third"}),
        ("session.end", "other", {**name, "name": "third", "source": "last-known"}),
    ]


def test_the_name_of_another_session_with_that_pid_is_not_taken(box):
    name_it(box, "stale", session="another")
    box.capture("SessionStart", env=AS_THE_AGENT)
    assert lines(box)[0]["name"] is None


@pytest.mark.parametrize("first", ["UserPromptSubmit", "PostToolUse", "Stop"])
def test_a_session_first_seen_in_its_middle_is_observed_once(box, first):
    write(box.source(), box.turns())
    for event in (first, "UserPromptSubmit", "Stop"):
        box.capture(event)
    assert [line["event"] for line in lines(box)] == ["session.observed"]


def test_a_prompt_right_after_a_slow_start_is_not_observed(box):
    box.hook("SessionStart", wait=False, env={"AFTERLOG_FILTER": "sleep 0.5; cat"})
    box.hook("UserPromptSubmit", wait=False)
    box.settle()
    assert [line["event"] for line in lines(box)] == ["session.start"]


def test_the_pane_is_the_hooks_own_not_the_active_one(box, tmux):
    box.capture("SessionStart", env=tmux.env)
    assert lines(box)[0]["tmux"] == tmux.address


def test_a_server_with_another_pid_is_not_believed(box, tmux):
    box.capture("SessionStart", env=tmux.env)
    box.capture("SessionStart", env={**tmux.env, "TMUX": f"{tmux.address['socket']},1,0"})
    box.capture("SessionStart", env={**tmux.env, "TMUX_PANE": "%99"})
    assert [line["tmux"] for line in lines(box)] == [tmux.address, None, None]


def test_an_end_keeps_the_address_of_a_pane_that_closed_with_it(box, tmux):
    write(box.source(), box.turns())
    tmux("set-option", "@miadi-team", "T9")
    box.capture("SessionStart", env=tmux.env)
    tmux("kill-pane", "-t", tmux.address["pane_id"])
    box.capture("SessionEnd", env=tmux.env)
    assert [(line["tmux"], line["team"]["id"]) for line in lines(box)] == [(tmux.address, "T9")] * 2


def test_tmux_gives_the_team_by_option_and_by_name(box, tmux):
    teams = write(box.top / "teams.json", json.dumps({"teams": [{"id": "T1", "sessions": ["équipe one"]}]}))
    env = {**tmux.env, "MIADI_TEAMS_FILE": str(teams)}
    box.capture("SessionStart", env=env)
    tmux("set-option", "@miadi-team", "T2")
    box.capture("SessionStart", env=env)
    box.capture("SessionStart", env={**env, "MIADI_TEAM": "T3"})
    assert [(*line["team"].values(),) for line in lines(box)] == [
        ("T1", "session"),
        ("T2", "declared"),
        ("T3", "declared"),
    ]


def test_list_picks_by_team_and_by_episode_from_real_paths(box):
    episode = box.home / "chronicle/2026-12-24-episode-7-eve"
    teams = write(box.top / "teams.json", json.dumps({"teams": [{"id": "T1", "folders": [str(episode)]}]}))
    write(box.config / "config.env", f"MIADI_TEAMS_FILE={teams}\nMIADI_CHRONICLE_ROOT=~/chronicle\n")
    for session, cwd in (("inside", episode), ("outside", box.project)):
        write(box.source(session), box.turns())
        box.run("hooks/capture", "--wait", stdin=jsonl(records(box.payload("Stop", session))[0] | {"cwd": str(cwd)}))
    for option, value in (("--team", "T1"), ("--episode", episode.name)):
        assert [row["session_id"] for row in box.json("list", option, value)] == ["inside"]
    assert box.json("list", "--team", "T2") == []


def test_on_macos_the_facts_come_from_sysctl(monkeypatch):
    """The layouts are those of <sys/sysctl.h>."""
    info = bytearray(648)
    struct.pack_into("=qi", info, 0, 1700000000, 42)
    struct.pack_into("=i", info, 560, 77)
    answers = {
        (1, 14, 1, 5): bytes(info),
        (1, 49, 5): struct.pack("=i", 3) + b"/bin/claude\0\0\0claude\0--add-dir\0a b\0SECRET=env\0",
        (b"kern.bootsessionuuid",): b"0F1E-AB\0",
    }
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(process, "_sysctl", lambda *name: answers.get(name, b""))
    monkeypatch.setattr(os, "getppid", lambda: 5)
    assert process.of_agent("claude", "CLAUDE_PID") == {
        "pid": 5,
        "argv": ["claude", "--add-dir", "a b"],
        "pid_started": "1700000000.000042",
    }
    assert (process.lineage(5)[0], process.lineage(6), process.boot_id()) == (77, None, "0F1E-AB")
    assert process.start_time(process.lineage(5)[1]) == 1700000000.000042
    assert [process.is_earlier_boot(noted) for noted in ("0F1E-AB", "1600000000", "99-CD")] == [False, False, True]
