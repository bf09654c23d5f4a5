"""Ordinary mishaps, under which the four promises must hold."""

import fcntl
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from drivers import DRIVERS
from sandbox import (
    CHECKOUT,
    SESSION,
    STUBBORN_RULES,
    STUBBORN_TEXT,
    TRANSCRIPT,
    age,
    jsonl,
    records,
    tree,
    wait_for,
    write,
)

OTHER = "0f0f0f0f-0d68-4bf4-80f2-be60d5f253c0"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to become a user with no other process")
@pytest.mark.parametrize("hook", ["capture", "git-guard", "shield"])
def test_a_hook_that_cannot_fork_exits_0(box, hook):
    def limited():
        resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))
        os.setuid(61301)

    # That user may not be able to read the checkout.
    for name in (f"hooks/{hook}", "lib/settings.sh", "lib/launch.sh"):
        copy = write(box.top / "open" / name, (CHECKOUT / name).read_bytes())
        for path in (copy, *copy.parents[:2]):
            path.chmod(0o755)
    done = subprocess.run(
        ["/bin/sh", f"hooks/{hook}"],
        input=box.payload("PreToolUse"),
        env=box.env | {"AFTERLOG_GIT_GUARD": "1", "AFTERLOG_SHIELD": "1"},
        preexec_fn=limited,
        cwd=box.top / "open",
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


def test_a_writer_that_stalls_in_mid_payload_is_waited_for(box):
    payload = box.payload("PostToolUse")
    with box.start("hooks/capture", "--wait") as hook:
        hook.stdin.write(payload[:40])
        hook.stdin.flush()
        time.sleep(2)
        assert hook.communicate(payload[40:]) == (b"", b"")
    assert len(records(box.copy("_claude_PostToolUse.jsonl"))) == 1


def test_a_lost_event_stays_in_status_until_it_is_cleared(box):
    box.wire()
    assert "too large" in box.hook("PostToolUse", tool_response="word " * (13 << 20))
    box.capture("PostToolUse", session=OTHER)
    assert "1 event could not be recorded" in box.afterlog("status", code=1)
    box.afterlog("status", "--clear")


@pytest.mark.parametrize(("name", "content"), [("pii.json", "{"), ("config.env", "not a setting\n")])
def test_an_event_that_is_refused_is_a_lost_one(box, name, content):
    box.wire()
    broken = write(box.config / name, content)
    assert name in box.hook("PostToolUse")
    broken.unlink()
    write(box.source(), box.turns())
    box.capture()
    assert "1 event could not be recorded" in box.afterlog("status", code=1)


def test_status_sees_a_session_behind_a_newer_empty_file_as_a_sweep_does(box):
    box.wire()
    age(write(box.source(), box.turns()), 1)
    write(box.source(slug="-other"), "")
    assert [row["session_id"] for row in box.json("sweep", "--all", "--dry-run")] == [SESSION]
    box.afterlog("status", code=1)
    box.afterlog("sweep", "--all")
    box.afterlog("status")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to mount a small disk")
def test_a_full_disk_is_noticed_and_forget_makes_room(box):
    box.wire()
    write(box.source(), box.bulk(2))
    box.root.mkdir()
    script = """
        mount -t tmpfs -o size=8m,mode=700 none "$AFTERLOG_ROOT"
        "$0" sweep --all && "$0" status || exit
        cat /dev/zero >"$AFTERLOG_ROOT/.fill"
        "$0" status && exit 1
        "$0" forget --yes "$1" && "$0" sweep --all && "$0" status && ls "$AFTERLOG_ROOT"
    """
    box.wrapper = ["unshare", "--mount", "sh", "-c", script]
    said = box.afterlog(SESSION)
    assert "is on a full disk" in said
    assert said.endswith("All is well.\ndata\n")


def test_a_sweep_finishes_a_forget_that_was_cut_off(box):
    write(box.source(), box.turns())
    box.capture()
    write(box.root / "data/tombstones" / SESSION, jsonl({"session_id": SESSION}))
    box.afterlog("sweep")
    assert not (box.root / SESSION).exists()
    assert list((box.state / "places").glob("*.json")) == []


def test_what_a_killed_restore_left_is_not_archived(box):
    write(box.source(), box.turns())
    write(box.side("tool-results/.afterlog-4242.tmp"), "half a file")
    box.capture()
    assert not any("afterlog-4242" in name for name in tree(box.root))


def test_a_clock_that_was_set_back_leaves_no_stale_snapshot(box):
    job = json.loads(box.run("bin/payload-parse", stdin=box.payload("UserPromptSubmit", prompt="old")).stdout)
    box.run("hooks/capture", "--pipeline", stdin=jsonl(job | {"at": "2999-01-01T00:00:00.000Z"}))
    box.capture("UserPromptSubmit", prompt="new")
    assert json.loads(box.copy("last_claude_user_inputs.jsonl"))["prompt"] == "new"


@pytest.mark.skipif(not Path("/proc/locks").exists(), reason="needs /proc/locks")
def test_a_stuck_writer_delays_only_its_own_session(box):
    def count(session):
        return len(records(box.copy("_claude_PostToolUse.jsonl", session)))

    for session in (SESSION, OTHER):
        box.capture("PostToolUse", session)
    with box.path(".lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        waiting = [box.start("hooks/capture", "--wait") for _ in range(4)]
        for hook in waiting:
            hook.stdin.write(box.payload("PostToolUse"))
            hook.stdin.close()
        blocked = f":{box.path('.lock').stat().st_ino} "
        wait_for(lambda: Path("/proc/locks").read_text().count(blocked) > 3, "its workers to wait")
        box.capture("PostToolUse", OTHER)
        assert (count(SESSION), count(OTHER)) == (1, 2)
    for hook in waiting:
        with hook:
            assert hook.stderr.read() == b""
    assert count(SESSION) == 5


@pytest.mark.parametrize(("name", "flag"), [("codex", "claude"), ("claude", "gemini"), ("gemini", "codex")])
def test_a_wrong_agent_flag_is_put_right_from_the_transcript(box, name, flag):
    agent = DRIVERS[name](box)
    agent.begin(agent.turn("Tidy the garden", "raked"))
    for event in ("SessionStart", "SessionEnd"):
        box.run("hooks/capture", "--wait", "--agent", flag, stdin=agent.payload(event))
    assert [(row["agent"], row["title"]) for row in box.json("list")] == [(name, "Tidy the garden")]
    assert b"raked" in box.copy("_responses_progressive.jsonl")


@pytest.mark.parametrize(
    "text",
    [
        "revoked; never run migration 42 again",
        "revoked",
        "https://wiki.example/v2/deploy-notes",
        "50% done",
        "更新済みです",
    ],
)
def test_text_that_takes_a_markers_place_is_stored(box, text):
    write(box.source(), box.turns())
    for value in (box.secret(), text):
        write(box.side("session-memory/summary.md"), f"# Notes\nDeploy key: {value}\n")
        box.capture()
    assert box.copy("session-memory/summary.md").endswith(f"{text}\n".encode())
    assert box.versions() == [b"# Notes\nDeploy key: [REDACTED:github-token]\n"]


@pytest.mark.parametrize("loss", ["nothing else", "key", "manifest", "books"])
def test_what_a_lost_rule_masked_does_not_come_back_that_way(box, loss):
    rules = write(box.config / "pii.json", jsonl({"patterns": {"name": {"regex": 'Falcon and "Eagle"'}}}))
    notes = 'plan: Falcon and "Eagle" and Falcon and "Eagle" and more'
    write(box.source(), box.turns())
    write(box.side("tool-results/notes.json"), jsonl(notes))
    box.capture()
    rules.unlink()
    lost = {"key": box.state / "key", "manifest": box.path("session.json"), "books": box.path(".books.json")}
    if loss in lost:
        lost[loss].unlink()
    write(box.side("tool-results/notes.json"), jsonl(notes, "and a second line"))
    box.capture()
    assert box.copy("tool-results/notes.json") == jsonl(
        notes.replace('Falcon and "Eagle"', "[REDACTED:name]"), "and a second line"
    )


@pytest.mark.parametrize("by", ["the next event", "a sweep"])
def test_a_shared_line_survives_a_kill_between_the_two_commits(box, by):
    box.capture("SessionStart", OTHER, source="startup")
    with box.path(".lock", "data").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with box.start("hooks/capture", "--wait", start_new_session=True) as hook:
            hook.stdin.write(box.payload("SessionStart", source="startup"))
            hook.stdin.close()
            wait_for(lambda: box.path("session.json").exists(), "the session's own commit")
            os.killpg(hook.pid, signal.SIGKILL)
    if by == "a sweep":
        box.afterlog("sweep")
    for _ in range(2 if by == "the next event" else 0):
        box.capture("PostToolUse")
    for ledger in ("session_starts_all.jsonl", "terminal_bindings.jsonl"):
        assert [line["session_id"] for line in records(box.copy(ledger, "data"))] == [OTHER, SESSION]


def test_a_stuck_writer_of_the_shared_ledgers_delays_no_session(box):
    box.capture("SessionStart", OTHER)
    write(box.source(), box.turns())
    with box.path(".lock", "data").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        box.capture()
        box.capture("PostToolUse")
        box.assert_current()
    box.afterlog("sweep")
    assert [line["session_id"] for line in records(box.copy("terminal_bindings.jsonl", "data"))] == [OTHER, SESSION]


def test_rescrub_goes_on_past_a_folder_that_cannot_be_read(box):
    for session in (SESSION, OTHER):
        write(box.source(session), box.line("user", "it is wibble-wobble"))
        write(box.side("tool-results/a.txt", session), "text")
        box.capture(session=session)
    box.path("tool-results", OTHER).chmod(0)
    if os.geteuid() == 0:  # or it would read anything
        box.wrapper = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    done = box.run("bin/afterlog", "rescrub", stdin=b"wibble-wobble", code=1)
    box.path("tool-results", OTHER).chmod(0o700)
    assert OTHER.encode() in done.stderr and b"wibble" not in box.copy()


def test_rescrub_refuses_the_id_of_a_session_that_only_the_agent_has(box):
    for session in (SESSION, OTHER):
        write(box.source(session), box.line("user", f"see {OTHER}"))
    box.capture()
    box.run("bin/afterlog", "rescrub", SESSION, stdin=OTHER.encode(), code=2)
    box.assert_current()


def test_the_remedy_for_a_session_with_a_long_name_runs_as_printed(box):
    session = "nightly-build-of-the-garden"
    write(box.config / "pii.json", jsonl(STUBBORN_RULES))
    write(box.source(session), box.line("user", STUBBORN_TEXT))
    remedy = box.hook(session=session).partition("run: afterlog ")[2].split("\n")[0]
    box.afterlog(*remedy.split())
    assert b"withheld" in box.copy(session=session)


def test_an_event_that_finds_no_seat_is_reported_and_other_sessions_go_on(box):
    box.wire()
    filler = f"from afterlog.capture import seats; print(seats.take('{SESSION}', 255 << 20), flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", filler], cwd=CHECKOUT / "lib", env=box.env, **pipes) as full:
        assert full.stdout.readline() == b"True\n"
        for session in (SESSION, OTHER):
            box.hook("PostToolUse", session, wait=False)
        box.settle()
        full.communicate(b"\n")
    assert [path.name for path in box.root.iterdir() if path.name != "data"] == [OTHER]
    assert "too many events are waiting" in box.afterlog("status", code=1)


@pytest.mark.parametrize("verb", ["verify", "rescrub", "secrets"])
def test_a_manifest_of_the_wrong_shape_stops_no_verb_for_the_other_sessions(box, verb):
    for session in (SESSION, OTHER):
        write(box.source(session), box.turns() + box.line("user", "ACME-123456"))
        box.capture(session=session)
    manifest = box.manifest(OTHER) | {"pushed": 7}
    manifest["files"][TRANSCRIPT]["findings"] = 7
    write(box.path("session.json", OTHER), jsonl(manifest))
    write(box.config / "pii.json", jsonl({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    done = box.run("bin/afterlog", verb, code=1)
    assert OTHER.encode() in done.stdout + done.stderr
    assert SESSION[:8].encode() in done.stdout
