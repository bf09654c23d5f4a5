"""The sweep, by hand and at a session's start."""

import contextlib
import fcntl
import os
import pty
import shutil
import subprocess

import pytest

from sandbox import STUBBORN_RULES, STUBBORN_TEXT, TRANSCRIPT, age, append, jsonl, records, tree, wait_for, write

ACME = jsonl({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}})


def sessions(box, *names):
    """The first is the oldest."""
    for index, name in enumerate(names):
        age(write(box.source(name), box.turns()), 20 - index)
    return names


def archived(box):
    return sorted(path.parent.name for path in box.root.glob(f"*/{TRANSCRIPT}"))


def repository(box):
    subprocess.run(["git", "init", "-q", box.project], env=box.env, check=True)


def test_the_next_session_s_start_completes_a_killed_one_and_takes_in_no_stranger(box):
    sessions(box, "killed", "stranger")
    box.capture("UserPromptSubmit", "killed", prompt="go")
    box.capture("SessionStart", "next", wait=False)
    box.settle()
    box.assert_current("killed")
    assert archived(box) == ["killed"]


def test_the_sweep_at_a_start_is_detached_and_of_low_priority(box):
    sessions(box, "killed")
    box.capture("UserPromptSubmit", "killed")
    noted, gate = box.top / "niceness", box.top / "gate"
    os.mkfifo(gate)
    script = f"n=$(ps -o ni= -p $$); [ $n != 19 ] || {{ echo $n >{noted}; cat {gate} >/dev/null; }}; cat"
    if os.nice(0) == 19:
        pytest.skip("the tests themselves run at the lowest priority")
    box.capture("SessionStart", "next", wait=False, env={"AFTERLOG_FILTER": script})
    wait_for(noted.exists, "the sweep")
    assert archived(box) == []
    gate.write_text("")
    box.settle()
    box.assert_current("killed")


def test_one_sweep_at_a_time(box):
    sessions(box, "killed")
    box.capture("UserPromptSubmit", "killed")
    with (box.state / "sweep.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        box.capture("SessionStart", "next")
        with box.start("bin/afterlog", "sweep") as waiting:
            assert b"waiting for another sweep" in waiting.stderr.readline()
            assert archived(box) == []
            fcntl.flock(lock, fcntl.LOCK_UN)
            waiting.communicate()
    box.assert_current("killed")


def test_all_takes_in_every_session_and_sums_up(box):
    names = sessions(box, "one", "two", "three")
    assert "Not in the archive: 3 sessions" in box.afterlog("sweep")
    assert archived(box) == []
    summary = box.afterlog("sweep", "--all")
    for name in names:
        box.assert_current(name)
    assert "3 sessions: 3 updated, 0 unchanged" in summary
    assert "6 redactions" in summary
    assert "~/.claude, are left as they are" in summary
    assert box.manifest("one")["missing_context"] == ["environment"]
    assert "3 sessions: 0 updated, 3 unchanged" in box.afterlog("sweep", "--all")


def test_a_machine_with_no_sessions(box):
    assert "0 sessions" in box.afterlog("sweep", "--all")


def test_sessions_by_prefix(box):
    sessions(box, "alpha", "also", "beta")
    assert b"could be any of alpha, also" in box.run("bin/afterlog", "sweep", "al", code=1).stderr
    box.afterlog("sweep", "b")
    assert archived(box) == ["beta"]


def test_claude_config_dir_is_honoured(box):
    box.claude = box.top / "elsewhere"
    sessions(box, "one")
    box.afterlog("sweep", "--all", env={"CLAUDE_CONFIG_DIR": str(box.claude)})
    box.assert_current("one")


def test_oldest_first(box):
    names = sessions(box, "m", "z", "a", "q", "c")
    for name in names:
        box.path(session=name).parent.mkdir(parents=True)
    box.capture("SessionStart", "next")
    assert tuple(sorted(names, key=lambda name: box.manifest(name)["captured_at"])) == names


def test_many_sessions_share_a_few_pipelines(box):
    names = sessions(box, *(f"s{number:02}" for number in range(30)))
    starts = box.top / "starts"
    box.afterlog("sweep", "--all", env={"AFTERLOG_FILTER": f"echo >>{starts}; cat"})
    assert archived(box) == list(names)
    assert len(starts.read_text()) == min(os.cpu_count(), 4)


def test_a_dry_run_lists_what_is_due_and_writes_nothing(box):
    sessions(box, "older", "done", "newer")
    assert "Would read 3 of 3 sessions" in box.afterlog("sweep", "--all", "--dry-run")
    assert not box.root.exists()
    box.capture(session="done")
    before = tree(box.root), tree(box.state)
    assert [row["session_id"] for row in box.json("sweep", "--all", "--dry-run")] == ["older", "newer"]
    assert (tree(box.root), tree(box.state)) == before


def test_unchanged_sessions_are_not_read(box):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    sessions(box, "one", "two")
    write(box.side("subagents/agent-a1.jsonl", "one"), box.turns())
    box.afterlog("sweep", "--all")

    def opened():
        box.wrapper = ["strace", "-f", "-s", "999", "-o", box.top / "trace", "-e", "trace=/^(open|exec)"]
        box.afterlog("sweep", "--all")
        return (box.top / "trace").read_text()

    quiet = opened()
    assert '.jsonl"' not in quiet and "guarded-read" not in quiet
    append(box.source("two"), box.turns())
    busy = opened()
    assert "two.jsonl" in busy and "one.jsonl" not in busy
    box.assert_current("two")


@pytest.mark.parametrize("change", ["new side file", "deleted copy", "deleted folder"])
def test_a_change_after_a_sweep_is_seen_by_the_next(box, change):
    sessions(box, "one")
    write(box.side("deep/down/a.txt", "one"), "first")
    box.afterlog("sweep", "--all")
    {
        "new side file": lambda: write(box.side("deep/down/b.txt", "one"), "second"),
        "deleted copy": box.path(session="one").unlink,
        "deleted folder": lambda: shutil.rmtree(box.root / "one"),
    }[change]()
    box.afterlog("sweep", "--all")
    box.assert_current("one")
    assert tree(box.path("deep", "one")) == tree(box.side("deep", "one"))


def test_a_session_that_is_named_is_read_whatever_its_times_say(box):
    sessions(box, "one")
    write(box.side("deep/down/a.txt", "one"), "first")
    box.afterlog("sweep", "--all")
    box.path("deep/down/a.txt", "one").unlink()
    box.afterlog("sweep", "one")
    assert box.copy("deep/down/a.txt", "one") == b"first"


def test_bad_sessions_stop_no_other(box):
    os.mkfifo(box.source(sessions(box, "first")[0]).with_name("fifo.jsonl"))
    box.source("link").symlink_to(box.source("first"))
    box.source("folder").mkdir()
    write(box.source("wide"), "{}\n{}\n".encode("utf-16"))
    write(box.source("large"), box.turns(40))
    write(box.source("empty"), b"")
    write(box.source("blocked"), box.turns())
    write(box.root / "blocked", "a file where its folder would be")
    write(box.source("broken"), jsonl({"cwd": str(box.home / "broken")}))
    write(box.home / "broken/.afterlog/pii.json", "{")
    write(box.source("last"), box.turns())
    reports = box.json("sweep", "--all", code=1, env={"AFTERLOG_SWEEP_MAX_BYTES": "10K"})
    refused = {report["session_id"] for report in reports if report["refused"]}
    assert refused == {"fifo", "link", "folder", "wide", "large", "blocked", "broken"}
    assert archived(box) == ["first", "last"]
    assert {refusal["session_id"] for refusal in box.json("status", code=1)[0]["refusals"]} == refused


def test_a_session_that_ends_its_pipeline_stops_no_other(box):
    names = sessions(box, *(f"s{number}" for number in range(8)))
    append(box.source("s0"), box.line("user", "POISON"))
    age(box.source("s0"), 25)
    summary = box.afterlog("sweep", "--all", code=1, env={"AFTERLOG_FILTER": "sed /POISON/q"})
    assert "7 updated" in summary and "1 refused" in summary
    assert archived(box) == list(names[1:])
    box.afterlog("sweep")
    box.assert_current("s0")


def test_withhold_stores_a_placeholder_that_keeps_the_parent_chain(box):
    box.wire()
    write(box.config / "pii.json", jsonl(STUBBORN_RULES))
    source = write(box.source("held"), box.turns() + box.line("assistant", STUBBORN_TEXT) + box.turns())
    assert "--withhold held" in box.hook(session="held")
    box.afterlog("sweep", code=1)
    assert archived(box) == []

    box.afterlog("sweep", "--withhold", "held")
    append(source, box.turns())
    box.capture("SessionEnd", "held")
    stored, original = records(box.copy(session="held")), records(box.masked(source.read_bytes()))
    placeholder, withheld = stored.pop(2), original.pop(2)
    assert stored == original
    assert [placeholder[link] for link in ("parentUuid", "uuid")] == [withheld["parentUuid"], withheld["uuid"]]
    assert not any(b"lingers" in content for content in tree(box.root).values())
    assert box.manifest("held")["files"][TRANSCRIPT]["withheld_lines"] == [3]
    box.afterlog("status")
    box.assert_sound()


def test_withhold_stands_in_for_an_oversized_line(box):
    write(box.source("held"), box.turns() + box.line("user", "x" * (64 << 20)) + box.turns())
    assert "line 3" in box.json("sweep", "--all", code=1)[0]["refused"][0]
    box.afterlog("sweep", "--withhold", "held")
    stored = records(box.copy(session="held"))
    assert [record["parentUuid"] for record in stored[1:]] == [record["uuid"] for record in stored[:-1]]
    assert [record["type"] for record in stored] == ["user", "assistant", "system", "user", "assistant"]
    box.source("held").unlink()


@pytest.mark.parametrize("lost", ["work tree", "rules"])
def test_a_project_s_rules_are_remembered(box, lost):
    repository(box)
    rules = write(box.project / ".afterlog/pii.json", ACME)
    (box.project / "src").mkdir()
    write(box.source("one"), box.line("user", "ticket ACME-111111"))
    box.capture("UserPromptSubmit", "one", cwd=str(box.project / "src"))
    shutil.rmtree(box.project if lost == "work tree" else rules.parent)
    box.afterlog("sweep")
    assert b"ticket [REDACTED:acme]" in box.copy(session="one")
    assert ("work tree" in box.manifest("one")["missing_context"]) == (lost == "work tree")


def test_each_session_is_swept_under_its_own_project_s_rules(box):
    for name in ("a", "b", "c", "d", "e", "f"):
        (project := box.home / name).mkdir()
        if name in "abe":
            write(project / ".afterlog/pii.json", ACME)
        write(box.source(name), jsonl({"cwd": str(project), "text": "ACME-111111"}))
    box.afterlog("sweep", "--all")
    assert [name for name in archived(box) if b"ACME" in box.copy(session=name)] == ["c", "d", "f"]


@pytest.mark.parametrize("setting", ["AFTERLOG_EXCLUDE", "AFTERLOG_REQUIRE_REPO"])
def test_an_exclusion_in_the_session_s_environment_is_remembered(box, setting):
    box.wire()
    sessions(box, "private")
    box.hook("SessionStart", "private", env={setting: "1" if "REPO" in setting else str(box.project)})
    assert "1 excluded" in box.afterlog("sweep", "--all")
    assert not box.path(session="private").parent.exists()
    box.afterlog("status")


def test_an_exclusion_in_the_config_holds_until_it_is_lifted(box):
    sessions(box, "private")
    config = write(box.config / "config.env", "AFTERLOG_EXCLUDE=~/project\n")
    box.afterlog("sweep", "--all")
    assert archived(box) == []
    config.unlink()
    box.afterlog("sweep", "--all")
    assert archived(box) == ["private"]


def test_a_transcript_outside_the_agent_s_folder_is_remembered(box):
    source = write(box.top / "odd/place.jsonl", box.turns())
    box.capture("UserPromptSubmit", "one", transcript_path=str(source))
    box.afterlog("sweep")
    box.assert_current("one", source)


def test_a_progress_bar_shows_only_on_a_terminal(box):
    sessions(box, "one", "two")
    screen, terminal = pty.openpty()
    with box.start("bin/afterlog", "sweep", "--all", stderr=terminal, env={"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        assert b"2 updated" in process.stdout.read()
    assert b"Sweeping 2 sessions" in shown and "━".encode() in shown
    sessions(box, "three")
    assert box.run("bin/afterlog", "sweep", "--all").stderr == b""
