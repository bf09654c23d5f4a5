"""Folders that other hooks made: no line lost or doubled, and all of it redacted."""

import json

import pytest

from sandbox import RESPONSES, SESSION, TRANSCRIPT, age, append, jsonl, records, replies, tree, write

CURSOR = f".{TRANSCRIPT}.offset"
OFFSETS = {
    "none": None,
    "one number": "{size}\n",
    "two numbers": "{size} {size}\n",
    "too small": "10 {size}\n",
    "too large": "999999 {size}",
    "no number": "\0garbage",
}


def foreign(box, content):
    write(box.path(), content)
    write(box.path(RESPONSES), replies(content))


def assert_taken_over(box, content):
    assert box.copy() == box.masked(content)
    assert box.copy(RESPONSES) == replies(box.masked(content))
    assert box.versions() == []
    box.assert_sound()


@pytest.mark.parametrize("offset", OFFSETS)
def test_no_foreign_offset_is_trusted(box, offset):
    old = box.turns(2)
    foreign(box, old)
    if OFFSETS[offset]:
        for name in (CURSOR, f".{RESPONSES}.offset"):
            write(box.path(name), OFFSETS[offset].format(size=len(old)))
    source = write(box.source(), old + box.turns())
    box.capture()
    box.assert_current()
    append(source, box.turns())
    box.capture()
    assert_taken_over(box, source.read_bytes())
    assert box.manifest()["redactions"] == 8


@pytest.mark.parametrize("cut", [None, 50, 25, -5], ids=["newline", "after the secret", "in the secret", "before it"])
def test_a_copy_that_ends_in_mid_line(box, cut):
    old = box.turns(2)
    write(box.path(), old[: old.rfind(b"ghp_") + cut if cut else -1])
    source = write(box.source(), old + box.turns())
    box.capture()
    assert_taken_over(box, source.read_bytes())


def test_a_copy_that_holds_more_than_its_source(box):
    box.wire()
    start, rest = box.turns(), box.turns()
    foreign(box, start + rest)
    write(box.source(), start)
    box.capture()
    assert_taken_over(box, start + rest)
    box.afterlog("status")


def test_a_copy_that_differs_from_its_source_is_kept_redacted(box):
    old = box.turns(2)
    foreign(box, old)
    source = write(box.source(), box.turns())
    box.capture()
    box.assert_current()
    assert box.versions() == [box.masked(old)]
    assert box.copy(RESPONSES) == replies(box.masked(old + source.read_bytes()))


def test_responses_written_out_with_other_spacing_are_not_doubled(box):
    source = write(box.source(), box.turns(2))
    write(box.path(RESPONSES), "".join(json.dumps(reply) + "\n" for reply in records(replies(source.read_bytes()))))
    box.capture()
    assert_taken_over(box, source.read_bytes())


def test_where_the_source_is_gone_the_copy_is_redacted_and_stays_current(box):
    old, agent = box.turns(2), box.turns()
    foreign(box, old)
    write(box.path(CURSOR), f"{len(old)} {len(old)}\n")
    write(box.path("agents/a1.transcript.jsonl"), agent)
    write(box.path("plans/plan.md"), f"use {box.secret()}")
    assert [row["session_id"] for row in box.json("list")] == [SESSION]
    box.afterlog("sweep")
    assert_taken_over(box, old)
    assert box.copy("agents/a1.transcript.jsonl") == box.masked(agent)
    (row,) = box.json("list")
    assert (row["cwd"], row["redactions"]) == ("~/project", 6)  # a plan repeats the transcript
    assert box.copy("plans/plan.md") == b"use [REDACTED:github-token]"
    assert row["title"] == box.masked(records(old)[0]["message"]["content"].encode()).decode()


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_nothing_is_written_through_a_link_to_the_source(box, link):
    source, agent = write(box.source(), box.turns()), write(box.side("subagents/agent-a1.jsonl"), box.turns())
    result = write(box.side("tool-results/a.txt"), box.secret())
    box.path("agents").mkdir(parents=True)
    getattr(box.path(), link)(source)
    getattr(box.path("agents/a1.transcript.jsonl"), link)(agent)
    box.path("tool-results").symlink_to(result.parent)
    for _ in range(2):
        append(source, box.turns())
        before = tree(box.claude)
        box.capture()
        assert tree(box.claude) == before
    assert_taken_over(box, source.read_bytes())
    assert box.copy("agents/a1.transcript.jsonl") == box.masked(agent.read_bytes())
    assert box.copy("tool-results/a.txt") == box.masked(result.read_bytes())
    assert not any(path.is_symlink() for path in box.root.rglob("*"))


def test_a_hard_link_with_nothing_to_mask_is_replaced_too(box):
    source = write(box.source(), jsonl({"type": "user"}))
    box.path().parent.mkdir(parents=True)
    box.path().hardlink_to(source)
    box.capture()
    assert not box.path().samefile(source)


@pytest.mark.parametrize("name", [RESPONSES, CURSOR, "session.json", "trace.log", "_claude_Stop.jsonl", ".staging"])
def test_nothing_is_written_through_a_link_in_the_place_of_our_own_file(box, name):
    write(box.source(), box.turns())
    elsewhere = write(box.top / "elsewhere", "untouched\n")
    box.path().parent.mkdir(parents=True)
    box.path(name).symlink_to(elsewhere)
    box.capture()
    assert elsewhere.read_text() == "untouched\n"
    assert_taken_over(box, box.source().read_bytes())


def test_a_link_whose_source_is_gone_stops_nothing(box):
    box.path().parent.mkdir(parents=True)
    box.path().symlink_to(box.source())
    box.afterlog("sweep")
    assert box.json("list") == []
    box.assert_sound()


def test_ledgers_are_redacted_and_then_extended(box):
    write(box.source(), box.turns())
    old = {
        name: jsonl({"note": box.secret(), "cwd": str(box.project)}) * 2
        for name in ("_claude_Stop.jsonl", "_claude_user_inputs.jsonl", "last_claude_PostToolUse.json", "trace.log")
    }
    for name, content in old.items():
        write(box.path(name), content)
    box.capture("UserPromptSubmit", prompt="before the takeover")
    box.capture("Stop")
    for name, content in old.items():
        assert box.copy(name).startswith(box.masked(content))
    assert [len(records(box.copy(name))) for name in list(old)[:3]] == [3, 3, 2]


def test_a_torn_ledger_line_does_not_swallow_ours(box):
    write(box.source(), box.turns())
    write(box.path("_claude_Stop.jsonl"), b'{"torn":')
    box.capture()
    torn, ours = box.copy("_claude_Stop.jsonl").splitlines()
    assert (torn, json.loads(ours)["hook_event_name"]) == (b'{"torn":', "Stop")


def test_the_shared_ledgers_are_redacted_and_other_things_in_the_root_are_left(box):
    ledgers = [box.path(name, "data") for name in ("session_starts_all.jsonl", "terminal_bindings.jsonl")]
    old = jsonl({"note": box.secret()})
    for ledger in ledgers:
        write(ledger, old)
    others = [write(box.root / name, str(box.project)) for name in ("scripts/count.sh", "data/other.jsonl", "README")]
    box.afterlog("sweep")
    assert [ledger.read_bytes() for ledger in ledgers] == [box.masked(old)] * 2
    assert all(other.read_text() == str(box.project) for other in others)
    assert list(tree(box.root / "scripts")) == ["count.sh"]


@pytest.mark.parametrize("name", [TRANSCRIPT, "_claude_Stop.jsonl", "agents/a1.transcript.jsonl"])
def test_what_another_hook_appends_later_is_redacted_by_the_next_sweep(box, name):
    write(box.source(), box.turns())
    write(box.side("subagents/agent-a1.jsonl"), box.turns())
    box.capture()
    box.afterlog("sweep")
    before, added = box.copy(name), box.turns()
    append(box.path(name), added)
    if name != TRANSCRIPT:  # a sweep looks further only at a session that has gone on
        append(box.source(), box.turns())
    box.afterlog("sweep")
    assert box.copy(name) == before + box.masked(added)


@pytest.mark.parametrize("names", [[RESPONSES], [TRANSCRIPT], [RESPONSES, TRANSCRIPT]])
def test_another_hook_that_still_copies_each_turn_doubles_nothing(box, names):
    source = write(box.source(), box.turns())
    for _ in range(2):
        box.capture()
        append(source, turn := box.turns())
        for name in names:
            append(box.path(name), replies(turn) if name == RESPONSES else turn)
    box.capture()
    assert_taken_over(box, source.read_bytes())


def test_another_tool_s_manifest_is_kept_aside(box):
    write(box.source(), box.turns())
    theirs = write(box.path("session.json"), jsonl({"theirs": box.secret()})).read_bytes()
    box.capture()
    assert box.copy("source/session.json") == box.masked(theirs)
    assert box.manifest()["format"] == 1


def test_a_foreign_file_that_cannot_be_scanned_is_named_and_left(box):
    box.wire()
    foreign(box, box.turns())
    write(box.path("blob.bin"), b"\0\1\2\xff" * 100)
    box.afterlog("sweep")
    assert box.copy("blob.bin") == b"\0\1\2\xff" * 100
    assert list(box.manifest()["left_out"]) == ["blob.bin"]
    box.afterlog("status")


def test_a_copy_with_no_times_of_its_own_keeps_its_age(box):
    foreign(box, jsonl({"type": "user"}))
    age(box.path(), 400)
    (before,) = box.json("list")
    box.afterlog("sweep")
    assert box.json("list")[0]["updated_at"] == before["updated_at"]
