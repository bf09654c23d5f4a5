"""A source that is no longer an extension of what was consumed: the earlier copy survives."""

import os
import shutil

import pytest

from sandbox import RESPONSES, age, append, jsonl, replies, tree, write

REWRITES = {
    "to metadata": lambda box, old: jsonl({"type": "ai-title", "aiTitle": "All that is left"}),
    "to one new turn": lambda box, old: box.turns(),
    "records emptied": lambda box, old: b"".join(box.line(kind, "") for kind in ("user", "assistant") * 3),
    "first turn dropped": lambda box, old: old.split(b"\n", 2)[2],
    "same size": lambda box, old: old.replace(b"goes on", b"GOES ON", 1),
    "longer": lambda box, old: old.replace(b"goes on", b"GOES ON", 1) + box.turns(),
}


def rewrite(path, content):
    """In place, and with the old mtime: only the bytes tell."""
    moment = path.stat().st_mtime_ns
    path.write_bytes(content)
    os.utime(path, ns=(moment, moment))


@pytest.mark.parametrize("change", REWRITES)
def test_a_rewrite_keeps_the_earlier_copy(box, change):
    old = box.turns(3)
    source = write(box.source(), old)
    box.capture()
    rewrite(source, REWRITES[change](box, old))
    box.capture()
    box.assert_current()
    append(source, box.turns())
    box.capture()
    box.assert_current()
    assert box.versions() == [box.masked(old)]
    box.assert_sound()


@pytest.mark.parametrize("grows", [False, True])
@pytest.mark.parametrize("finder", ["SessionEnd", "sweep"])
def test_a_rewrite_far_from_the_end_is_noticed_by_the_last_event_or_a_sweep(box, finder, grows):
    old = box.turns() + box.bulk(9)
    source = write(box.source(), old)
    box.afterlog("sweep", "--all")
    rewrite(source, old.replace(b"goes on", b"GOES ON", 1) + box.turns(grows))
    box.capture()
    box.afterlog("sweep") if finder == "sweep" else box.capture(finder)
    box.assert_current()
    (version,) = box.versions()
    assert version.startswith(box.masked(old))


@pytest.mark.parametrize("keep", [0, 1, 100, "two lines"])
def test_a_mere_prefix_changes_nothing(box, keep):
    box.wire()
    old = box.turns(3)
    source = write(box.source(), old)
    box.capture()
    rewrite(source, b"".join(old.splitlines(keepends=True)[:2]) if keep == "two lines" else old[:keep])
    box.hook("SessionEnd")
    assert box.json("status")[0]["incomplete"] == []
    assert (box.copy(), box.versions()) == (box.masked(old), [])
    rewrite(source, old + box.turns())
    box.capture()
    box.assert_current()
    assert box.versions() == []


def test_a_prefix_that_goes_another_way_is_a_rewrite(box):
    start, dropped = box.turns(), box.turns(2)
    source = write(box.source(), start + dropped)
    box.capture()
    rewrite(source, start)
    box.capture()
    append(source, box.turns())
    box.capture()
    box.assert_current()
    assert box.versions() == [box.masked(start + dropped)]


def test_responses_keep_what_the_source_dropped_once(box):
    first, second, third, fourth = (box.turns() for _ in range(4))
    source = write(box.source(), first + second)
    for content in (second + third, third, first + third + fourth):
        box.capture()
        rewrite(source, content)
    box.capture()
    assert box.copy(RESPONSES) == replies(box.masked(first + second + third + fourth))


def test_a_source_that_flips_between_two_contents_is_kept_once_each(box):
    contents = [box.turns(), box.turns()]
    for content in contents * 3:
        write(box.source(), content)
        box.capture()
    assert box.versions() == [box.masked(content) for content in contents]


def test_what_was_masked_does_not_come_back_with_a_rewrite(box):
    password = box.known_value()
    kept = box.line("assistant", f"it is {password}")
    source = write(box.source(), box.turns() + kept)
    box.capture(env={"DB_PASSWORD": password})
    assert password.encode() not in box.copy()
    rewrite(source, box.turns() + kept)
    box.afterlog("sweep")
    box.assert_current()
    assert box.copy(RESPONSES).count(b"it is") == 1


def test_what_was_masked_does_not_come_back_with_an_older_source(box):
    password = box.known_value()
    shared = box.line("assistant", f"it is {password}")
    write(box.source(), shared + box.turns())
    box.capture(env={"DB_PASSWORD": password})
    older = write(box.source(slug="-second"), box.turns() + shared)
    age(older, 1)
    box.afterlog("sweep")
    assert box.versions() == [box.masked(older.read_bytes())]


def test_a_newer_rule_does_not_double_a_reply(box):
    kept = box.line("assistant", "ticket ACME-111111")
    source = write(box.source(), box.turns() + kept)
    box.capture()
    write(box.config / "pii.json", jsonl({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    rewrite(source, kept)
    box.capture()
    assert box.copy(RESPONSES).count(b"ticket") == 1


def test_a_source_replaced_by_a_longer_copy_of_itself_just_grows(box):
    source = write(box.source(), box.turns())
    box.capture()
    write(box.top / "new", source.read_bytes() + box.turns()).replace(source)
    box.capture()
    box.assert_current()
    assert box.versions() == []


def test_a_moved_source_is_found_by_its_id(box):
    source = write(box.source(), box.turns())
    write(box.side("subagents/agent-a1.jsonl"), box.turns())
    box.capture()
    moved = box.source(slug="-worktree")
    source.parent.rename(moved.parent)
    append(moved, box.turns())
    box.capture()
    box.assert_current(source=moved)
    assert box.versions() == []


@pytest.mark.parametrize("path", ["", "/no/such/worktree/session.jsonl"])
def test_a_wrong_or_empty_path_in_the_payload(box, path):
    write(box.source(), box.turns())
    box.capture(transcript_path=path)
    box.assert_current()


def test_a_deleted_source_leaves_the_copy(box):
    source = write(box.source(), box.turns())
    box.capture()
    before = box.copy()
    source.unlink()
    assert "no transcript" in box.hook("SessionEnd")
    box.afterlog("sweep")
    assert box.copy() == before


def test_a_stale_path_whose_sibling_has_gone_on(box):
    stale = write(box.source(), box.turns())
    age(stale, 1)
    box.capture()
    sibling = write(box.source(slug="-worktree"), stale.read_bytes() + box.turns())
    box.capture()
    box.assert_current(source=sibling)
    assert box.versions() == []


def test_of_several_sources_the_newest_is_the_copy_and_each_other_is_kept_once(box):
    sources = [write(box.source(slug=slug), box.turns()) for slug in ("-project", "-second", "-third")]
    for days, source in zip((3, 2, 1), sources, strict=True):
        age(source, days)
    for _ in range(2):
        box.capture()
        append(sources[2], box.turns())
        box.afterlog("sweep")
    box.assert_current(source=sources[2])
    assert sorted(box.versions()) == sorted(box.masked(source.read_bytes()) for source in sources[:2])
    box.assert_sound()


def test_when_another_source_becomes_the_newest_the_copy_is_kept_once(box):
    first, second = (write(box.source(slug=slug), box.turns()) for slug in ("-project", "-second"))
    age(second, 1)
    box.capture()
    age(first, 2)
    append(second, box.turns())
    box.capture()
    box.assert_current(source=second)
    assert box.versions().count(box.masked(first.read_bytes())) == 1


def test_an_older_source_that_goes_further_than_the_newest_loses_no_line(box):
    start, more = box.turns(), box.turns()
    age(write(box.source(slug="-second"), start + more), 1)
    write(box.source(), start)
    box.capture()
    assert box.masked(start + more) in (box.copy(), *box.versions())


@pytest.mark.parametrize("grows", [False, True])
def test_with_a_lost_key_nothing_is_doubled_or_unmasked(box, grows):
    password = box.known_value()
    source = write(box.source(), box.turns() + box.line("assistant", f"it is {password}"))
    write(box.side("subagents/agent-a1.jsonl"), box.turns())
    write(box.side("tool-results/a.txt"), f"it is {password}\n")
    box.capture(env={"DB_PASSWORD": password})
    names = tree(box.root).keys()
    shutil.rmtree(box.state)
    append(source, box.turns(grows))
    box.afterlog("sweep")
    box.assert_current()
    assert box.copy(RESPONSES) == replies(box.copy())
    assert tree(box.root).keys() == names
    append(source, box.turns())
    box.capture()
    box.assert_current()
    box.assert_sound()


def test_with_a_lost_key_a_rewrite_is_still_noticed(box):
    old = box.turns(2)
    source = write(box.source(), old)
    box.capture()
    (box.state / "key").unlink()
    rewrite(source, REWRITES["same size"](box, old))
    box.capture()
    box.assert_current()
    assert box.versions() == [box.masked(old)]


def test_an_item_that_fails_halfway_leaves_nothing_of_itself(box):
    write(box.source(), box.turns())
    box.capture()
    before = box.copy(), box.manifest()["files"]
    (replies := box.path("_responses_progressive.jsonl")).unlink()
    replies.mkdir()  # met only when the version and the new copy have been staged
    write(box.source(), box.turns())
    write(box.side("tool-results/a.txt"), "text")
    assert "a folder in the archive has its name" in box.hook()
    files = box.manifest()["files"]
    assert files.pop("tool-results/a.txt") and (box.copy(), files) == before and box.versions() == []
    replies.rmdir()
    box.capture()
    assert box.versions() == [before[0]]
    box.assert_sound()
