"""afterlog restore."""

import re
import shutil
import time

import pytest

from sandbox import CHECKOUT, SESSION, age, append, jsonl, records, tree, write

BASIC = "c5ee3743-2074-44e1-acc2-e05ba6d9b236"


def place(box, cwd=None, session=SESSION):
    return box.source(session, re.sub("[^A-Za-z0-9]", "-", str(cwd or box.project)))


def archive(box, content):
    age(write(box.source(), content), 90)
    box.capture("SessionEnd")
    box.source().unlink()


def assistant(uuid, parent, *parts):
    message = {"id": "m", "content": list(parts), "usage": {"output_tokens": 5}}
    return jsonl({"parentUuid": parent, "type": "assistant", "uuid": uuid, "message": message})


def thinking(text):
    return {"type": "thinking", "thinking": text, "signature": "c2ln"}


def test_the_whole_session_goes_back_fresh_and_private(box):
    box.take_in("basic")
    done = box.run("bin/afterlog", "restore", "c5e")
    assert done.stdout.decode() == f"cd {box.project} && claude --resume {BASIC}\n"
    assert b"REDACTED" in done.stderr
    folder = place(box, session=BASIC).parent
    assert (
        tree(folder).keys() == tree(CHECKOUT / "tests/samples/basic/home/.claude/projects/-home-alice-project").keys()
    )
    for name in tree(folder):
        assert time.time() - (folder / name).stat().st_mtime < 3600
        assert (folder / name).stat().st_mode & 0o777 == 0o600
    before = {
        name: content for name, content in tree(box.root).items() if not re.search(r"(^|/)\.|session.json|trace", name)
    }
    box.afterlog("sweep", BASIC)
    assert before.items() <= tree(box.root).items()
    assert box.versions(BASIC) == []


def test_changed_thinking_is_left_out_and_capture_goes_on(box):
    text = {"type": "text", "text": "answer"}
    archive(
        box,
        assistant("a", None, thinking("in ~5 minutes"))
        + assistant("b", "a", thinking(f"use {box.secret()}"))
        + assistant("c", "b", thinking(f"in {box.home}/x"))
        + assistant("d", "c", thinking(f"in {box.home}"), text)
        + jsonl({"type": "summary", "leafUuid": "c"}),
    )
    copy = box.copy()
    box.afterlog("restore", "6b")
    first, second, summary = records(place(box).read_bytes())
    assert first == records(copy)[0]
    assert (second["uuid"], second["parentUuid"], second["message"]["content"], summary["leafUuid"]) == (
        "d",
        "a",
        [text],
        "a",
    )

    more = box.turns()
    append(place(box), more)
    box.capture("SessionEnd")
    assert (box.copy(), box.versions()) == (copy + box.masked(more), [])
    assert box.json("usage", "--by", "total")[0]["output_tokens"] == 5
    box.assert_sound()


def test_a_last_line_with_no_newline_is_not_glued_to_the_next(box):
    first, more = box.turns(), box.turns()
    archive(box, first[:-1])
    box.afterlog("restore", "6b")
    append(place(box), more)
    box.capture("SessionEnd")
    assert box.copy() == place(box).read_bytes().replace(more, box.masked(more)) == box.masked(first + more)


@pytest.mark.parametrize("slug", ["-elsewhere", None])
def test_a_live_file_is_never_overwritten(box, slug):
    archive(box, box.turns())
    write(box.source(slug=slug) if slug else place(box), "live\n")
    before = tree(box.claude)
    assert b"is there already" in box.run("bin/afterlog", "restore", "6b", code=1).stderr
    assert tree(box.claude) == before


def test_on_another_machine_at_another_path(box):
    archive(box, first := box.turns())
    shutil.rmtree(box.state)
    moved = box.top / "café it's"
    assert b"not a directory" in box.run("bin/afterlog", "restore", "6b", "--cwd", moved, code=1).stderr
    moved.mkdir()
    (report,) = box.json("restore", "6b", "--cwd", moved)
    assert report["path"] == str(place(box, moved))
    assert box.run("/bin/sh", "-c", "claude() { pwd; }; " + report["resume"]).stdout.decode() == f"{moved}\n"
    append(place(box, moved), more := box.turns())
    box.afterlog("sweep")
    assert (box.copy(), box.versions()) == (box.masked(first + more), [])


def test_an_earlier_version_can_be_resumed_and_nothing_is_lost(box):
    old, new, more = box.turns(), box.turns(), box.turns()
    archive(box, old)
    archive(box, new)
    box.afterlog("restore", "6b", "--version", "1")
    assert place(box).read_bytes() == box.masked(old)
    append(place(box), more)
    box.capture("SessionEnd")
    assert (box.copy(), box.versions()) == (box.masked(old + more), [box.masked(old), box.masked(new)])


def test_all_to_a_directory_leaves_the_agent_and_the_archive_alone(box):
    box.take_in("interactive")
    before = tree(box.root)
    assert b"--to" in box.run("bin/afterlog", "restore", "--all", code=2).stderr
    assert box.afterlog("restore", "--all", "--to", "out") == "Wrote 3 sessions to out.\n"
    assert len(list(box.top.glob("out/projects/*/*.jsonl"))) == 3
    assert len(list(box.top.glob("out/projects/*/*/subagents/model-calls/calls.jsonl.record"))) == 1
    assert tree(box.root) == before and not box.claude.exists()
