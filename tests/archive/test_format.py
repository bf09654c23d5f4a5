"""The archive's format. fixtures/format-1 was written by the first release: never regenerate it."""

import shutil

import pytest

from sandbox import CHECKOUT, RESPONSES, SESSION, TRANSCRIPT, append, jsonl, records, replies, tree, write

FIXTURE = CHECKOUT / "tests/fixtures/format-1"
AGENT = "agents/a1.transcript.jsonl"


@pytest.fixture(autouse=True)
def archive(box):
    shutil.copytree(FIXTURE, box.root)
    box.rng.seed(1)  # new lines must not repeat the fixture's ids


def unmasked(box, name):
    """A source that the copy could have been made from."""
    secret = box.secret().encode()
    return box.copy(name).replace(box.planted[secret], secret).replace(b"~", bytes(box.home))


def test_list_show_and_verify_open_it_and_change_nothing(box):
    (row,) = box.json("list")
    expected = {
        "session_id": SESSION,
        "agent": "claude",
        "host": "example",
        "user": "alice",
        "title": "Tidy the garden",
        "cwd": "~/project",
        "started_at": "2026-09-21T14:13:21.000Z",
        "updated_at": "2026-09-21T14:13:29.000Z",
        "bytes": len(box.copy()),
        "redactions": 7,
    }
    assert {field: row[field] for field in expected} == expected
    assert len(row["root_commit"]) == 40
    assert box.afterlog("show", "6b49", "--raw").encode() == box.copy()
    box.assert_sound()
    assert tree(box.root) == tree(FIXTURE)


def test_a_sweep_with_no_sources_leaves_it_as_it_is(box):
    box.afterlog("sweep")
    assert tree(box.root) == tree(FIXTURE)


def test_capture_extends_it(box):
    before = {name: box.copy(name) for name in (RESPONSES, AGENT, "_claude_Stop.jsonl")}
    versions, turn = box.versions(), box.turns()
    source = write(box.source(), unmasked(box, TRANSCRIPT) + turn)
    write(box.side("subagents/agent-a1.jsonl"), unmasked(box, AGENT) + turn)
    box.capture("SessionStart")
    append(source, last := box.turns())
    box.capture()
    box.assert_current()
    assert box.copy(RESPONSES) == before[RESPONSES] + replies(box.masked(turn + last))
    assert box.copy(AGENT) == before[AGENT] + box.masked(turn)
    assert len(records(box.copy("_claude_Stop.jsonl").removeprefix(before["_claude_Stop.jsonl"]))) == 1
    assert len(records(box.copy("session_starts_all.jsonl", "data"))) == 2
    assert box.versions() == versions
    assert box.manifest()["redactions"] == 13
    box.assert_sound()


def test_fields_that_we_do_not_know_are_kept(box):
    write(box.path("session.json"), jsonl({**box.manifest(), "added_later": [1]}))
    write(box.source(), unmasked(box, TRANSCRIPT) + box.turns())
    box.capture()
    assert box.manifest()["added_later"] == [1]


@pytest.mark.parametrize("intent", [b"", b'{"plan":"of another shape"}'], ids=["at rest", "in mid-write"])
def test_a_newer_format_is_refused_and_left_alone(box, intent):
    box.wire()
    write(box.path("session.json"), jsonl({"format": 2, "files": "of another shape"}))
    if intent:
        write(box.path(".staging/intent"), intent)
    before = tree(box.root / SESSION)
    for session in (SESSION, "other"):
        write(box.source(session), box.turns())

    for event in ("UserPromptSubmit", "Stop"):
        assert "upgrade afterlog" in box.hook(event)
    commands = (["sweep", "--all"], ["list"], ["show", SESSION, "--raw"], ["verify"], ["status"])
    for command in (*commands, ["capture", box.source()]):
        done = box.run("bin/afterlog", *command, code=1)
        assert b"upgrade afterlog" in done.stdout + done.stderr, command
    assert tree(box.root / SESSION) == before
    assert [row["session_id"] for row in box.json("list", code=1)] == ["other"]
