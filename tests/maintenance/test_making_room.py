"""forget with the options that choose sessions."""

from drivers import Claude, Codex
from sandbox import SESSION

OLD = [f"{digit}{SESSION[1:]}" for digit in "123"]
DAY = 86400


def test_only_sessions_that_ended_in_the_period_go_and_none_comes_back(box):
    for agent in (Claude(box, OLD[0]), Claude(box, OLD[1]), Codex(box, OLD[2]), going_on := Claude(box)):
        agent.begin(agent.turn("Early", "Yes"))
        agent.capture("SessionStart")
    going_on.go_on(Claude(box, count=30 * DAY).turn("Late", "Yes"))
    box.afterlog("sweep", "--all")
    old = ("forget", "--until", "2026-10-01")

    assert [row["session_id"] for row in box.json(*old, "--agent", "codex", "--dry-run")] == OLD[2:]
    assert b"Remove 3 sessions (" in box.run("bin/afterlog", *old, stdin=b"n\n", code=1).stderr
    assert b"give either ids" in box.run("bin/afterlog", "forget", "--yes", code=2).stderr
    assert len(box.json("list")) == 4
    assert sorted(row["session_id"] for row in box.json(*old, "--yes")) == OLD
    box.afterlog("sweep", "--all")
    assert [row["session_id"] for row in box.json("list")] == [SESSION]
    ledgers = b"".join(path.read_bytes() for path in (box.root / "data").glob("*.jsonl"))
    assert SESSION.encode() in ledgers and not any(name.encode() in ledgers for name in OLD)
    assert not any((box.root / name).exists() for name in OLD)
    box.assert_sound()
