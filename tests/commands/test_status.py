"""afterlog status: exit 1 while something needs attention, and 0 once it is mended."""

import os
import time
from datetime import datetime

import pytest

from database_drivers import Hermes, OpenCode
from drivers import Codex
from sandbox import SESSION, STUBBORN_RULES, STUBBORN_TEXT, age, append, jsonl, tree, write


def status(box, code=0, **options):
    (report,) = box.json("status", code=code, **options)
    assert report["ok"] == (code == 0)
    return report


def day(moment):
    return time.strftime("%Y-%m-%d", time.gmtime(moment))


def hooks(command):
    return {"Stop": [{"hooks": [{"type": "command", "command": str(command)}]}]}


def test_a_new_machine_is_not_wired(box):
    assert "not wired" in box.afterlog("status", code=1)
    assert not box.root.exists()


def test_all_is_well(box):
    box.wire()
    assert status(box)["last_hook_at"] is None
    write(box.source(), box.turns())
    box.capture()
    before = tree(box.root)
    report = status(box)
    assert (report["wired"], report["sessions"], report["last_sweep_at"]) == (["the plugin"], 1, None)
    assert report["last_hook_at"] >= box.manifest()["captured_at"]
    assert report["engine"] in ("hyperscan", "re2")
    assert report["rules"] == box.manifest()["rules"]
    assert "All is well." in box.afterlog("status")
    assert tree(box.root) == before
    box.afterlog("sweep")
    assert status(box)["last_sweep_at"] > report["last_hook_at"]


def test_wired_by_settings(box):
    write(box.claude / "settings.json", jsonl({"hooks": hooks(box.programs / "hooks/capture")}))
    assert status(box)["wired"] == ["settings.json"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"enabledPlugins": {"afterlog@afterlog": False}}, "not wired"),
        ({"enabledPlugins": [], "hooks": {"Stop": [None, {"hooks": 3}]}}, "not wired"),
        ({"disableAllHooks": True}, "disableAllHooks"),
        ({"hooks": hooks("/moved/afterlog/hooks/capture")}, "is not there"),
        ({"hooks": hooks("/moved/afterlog/hooks/capture")}, "twice"),
        ({"cleanupPeriodDays": 0}, "set it to 1 or more"),
    ],
)
def test_faults_in_the_agent_s_settings(box, settings, complaint):
    box.wire(**settings)
    assert complaint in box.afterlog("status", code=1)


@pytest.mark.parametrize("days", [None, 90])
def test_sessions_with_no_full_copy_and_when_the_first_is_deleted(box, days):
    box.wire(**{"cleanupPeriodDays": days} if days else {})
    for name in ("whole", "behind", "side", "none"):
        write(box.source(name), box.turns())
        if name != "none":
            box.capture(session=name)
    append(box.source("behind"), box.turns())
    write(box.side("tool-results/a.txt", "side"), "text")
    write(box.path(session="foreign"), box.turns())
    deleted = age(box.source("none"), 20) + (days or 30) * 86400
    age(box.source("behind"), 10)

    incomplete = status(box, code=1)["incomplete"]
    assert [(row["session_id"], row["state"]) for row in incomplete] == [
        ("none", "no copy"),
        ("behind", "behind"),
        ("side", "behind"),
        ("foreign", "not redacted"),
    ]
    assert datetime.fromisoformat(incomplete[0]["deleted_at"]).timestamp() == pytest.approx(deleted, abs=1)
    text = box.afterlog("status", code=1)
    assert f"deletes the first of them on {day(deleted)}" in text and "afterlog sweep --all" in text
    box.afterlog("sweep", "--all")
    assert status(box)["incomplete"] == []


def test_a_session_past_its_day_goes_at_the_next_start(box):
    box.wire()
    age(write(box.source(), box.turns()), 31)
    assert "at its next start" in box.afterlog("status", code=1)


def test_a_retention_of_practically_for_ever(box):
    box.wire(cleanupPeriodDays=99_999_999_999_999)
    write(box.source(), box.turns())
    assert "No full copy: 1 session" in box.afterlog("status", code=1)


def test_a_running_session_may_be_behind(box):
    box.wire()
    write(box.source(), box.turns())
    box.capture("UserPromptSubmit")
    running = write(box.claude / "sessions/1.json", jsonl({"sessionId": SESSION, "pid": os.getpid()}))
    assert [row["running"] for row in status(box)["incomplete"]] == [True]
    running.unlink()
    status(box, code=1)


def test_a_session_that_has_written_no_transcript_is_no_failure(box):
    box.wire()
    box.capture("SessionStart")
    assert "no transcript" in box.hook("SessionEnd")
    assert "no transcript" in box.hook("Stop", "unknown")
    status(box)


def test_a_refused_line_is_named_with_its_rule_and_its_day_until_it_is_mended(box):
    box.wire()
    rules = write(box.config / "pii.json", jsonl(STUBBORN_RULES))
    source = write(box.source(), box.turns())
    box.capture()
    append(source, box.turns() + box.line("user", STUBBORN_TEXT))
    deleted = age(source, 5) + 30 * 86400
    box.hook()
    box.capture("UserPromptSubmit")
    text = box.afterlog("status", code=1)
    for fact in ("line 5", "stubborn", f"deletes the source on {day(deleted)}", f"sweep --withhold {SESSION}"):
        assert fact in text
    assert "lingers" not in text
    rules.unlink()
    box.afterlog("sweep")
    status(box)


def test_a_refusal_whose_source_is_gone_stands_until_it_is_cleared(box):
    box.wire()
    write(box.source(), box.turns(4))
    box.hook(env={"AFTERLOG_MAX_BYTES": "1K"})
    box.source().unlink()
    box.afterlog("sweep")
    assert "too large" in status(box, code=1)["refusals"][0]["reason"]
    assert "status --clear" in box.afterlog("status", code=1)
    box.afterlog("status", "--clear")


@pytest.mark.parametrize("driver", [OpenCode, Hermes])
def test_a_refused_session_in_a_database_is_gone_only_once_its_rows_are(box, driver):
    agent = driver(box)
    agent.begin(agent.turn("Hello", "x" * 20_000))
    assert "too large" in agent.hook(env={"AFTERLOG_MAX_BYTES": "10000"})
    text = box.afterlog("status", code=1)
    assert "Mend that" in text and "The source is gone" not in text
    agent.delete()
    assert "The source is gone" in box.afterlog("status", code=1)


def test_a_database_that_cannot_be_read_is_not_gone(box):
    agent = OpenCode(box)
    agent.begin(agent.turn("Hello", "Hi"))
    with agent.database() as database:
        database.execute("ALTER TABLE message RENAME TO renamed")
    assert "does not know" in agent.hook()
    text = box.afterlog("status", code=1)
    assert "Mend that" in text and "The source is gone" not in text


def test_a_bad_payload_shows_until_a_capture_works(box):
    box.wire()
    box.run("hooks/capture", "--wait", stdin=b"not json")
    assert [refusal["session_id"] for refusal in status(box, code=1)["refusals"]] == [None]
    box.capture("UserPromptSubmit")
    status(box)


@pytest.mark.parametrize(("name", "content"), [("pii.json", "{"), ("config.env", "not a setting\n")])
def test_a_broken_config_file_is_named(box, name, content):
    box.wire()
    write(box.config / name, content)
    done = box.run("bin/afterlog", "status", code=1)
    assert name.encode() in done.stdout + done.stderr


def test_a_root_that_cannot_be_written(box):
    box.wire()
    write(box.top / "file", "")
    assert "cannot be written" in box.afterlog("status", code=1, env={"AFTERLOG_ROOT": str(box.top / "file/archive")})


def test_what_a_sweep_would_do_besides_copying_stands_until_it_has(box):
    box.wire()
    for session in ("damaged", "forgotten"):
        write(box.source(session), box.turns())
        box.capture(session=session)
    box.afterlog("forget", "--yes", "forgotten")
    write(box.path(session="forgotten"), "what a kill left")
    write(box.path("session.json", "damaged"), "{")
    append(box.path("terminal_bindings.jsonl", "data"), jsonl({"argv": [box.secret()]}))
    problems = status(box, code=1)["problems"]
    assert len(problems) == 3
    for problem in problems:
        box.afterlog(*problem.partition("run: afterlog ")[2].split())
    status(box)


def test_an_agent_that_has_not_been_started_is_no_fault_until_it_runs_without_the_hooks(box):
    (box.home / ".codex").mkdir()
    box.afterlog("install", "--yes", "--agent", "codex")
    report = status(box)
    assert "until you trust them" in report["notes"][0] and (report["timer"], report["last_push_at"]) == (False, None)

    age(box.home / ".codex/hooks.json", 1)
    agent = Codex(box)
    agent.begin(agent.turn("Hello", "Hi"))
    box.afterlog("sweep", "--all")
    write(box.home / ".config/systemd/user/timers.target.wants/afterlog-sweep.timer", "")
    write(box.home / "Library/LaunchAgents/afterlog.sweep.plist", "")
    report = status(box, code=1)
    assert "until you trust them" in report["problems"][0] and report["notes"] == [] and report["timer"]
    assert report["bytes"] == sum(map(len, tree(box.root).values())) > 0
