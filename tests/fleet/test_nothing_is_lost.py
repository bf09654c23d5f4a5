"""No sync deletes or shortens anything, but an owner's rescrub and forget reach everywhere."""

import json
import shutil

import pytest
from hosts import data, mentions, roll_back

from sandbox import SESSION, STUBBORN_RULES, STUBBORN_TEXT, TRANSCRIPT, tree, write

VALUE = "a-phrase-that-no-rule-knows-and-is-longer-than-its-marker"


def test_a_rewritten_copy_travels_with_its_version(a, b, folder):
    write(a.side("subagents/agent-1.meta.json"), '{"done": false}')
    for number in range(3):
        write(a.source(), a.turns(3 - number))
        a.capture()
        if number != 1:
            a.push(folder)
            b.pull(folder)
        write(a.side("subagents/agent-1.meta.json"), '{"done": true}')
    assert len(a.versions()) == 2
    b.assert_mirrors(a)


def test_a_rolled_back_host_is_refused_until_it_has_pulled(a, b, folder, tmp_path):
    a.work()
    shutil.copytree(a.root, tmp_path / "saved")
    a.work()
    a.capture("SessionStart", source="resume")
    a.push(folder)
    full, pushed = data(a.root / SESSION), tree(folder.path)
    roll_back(a.root, tmp_path / "saved")
    assert "the remote has more of it" in a.push(folder, code=1)
    assert tree(folder.path) == pushed
    a.pull(folder)
    assert data(a.root / SESSION) == full
    a.work()
    a.assert_current()
    a.assert_sound()
    a.push(folder)
    b.pull(folder)
    b.assert_mirrors(a)
    assert a.versions() == []


def test_a_host_that_lost_everything_and_went_on_loses_neither_history(a, b, folder):
    a.work(text="the first life")
    a.capture("SessionStart", source="startup")
    a.push(folder)
    b.pull(folder)
    for top in (a.root, a.state, a.claude):
        shutil.rmtree(top)
    a.work(text="the second life")
    a.capture("SessionStart", source="resume")
    a.push(folder, code=1)
    a.pull(folder)
    a.assert_sound()
    a.push(folder)
    b.pull(folder)
    b.assert_mirrors(a)
    assert TRANSCRIPT in mentions(b.pulled(a), "the second life")
    assert "versions/_transcript_final.1.jsonl" in mentions(b.pulled(a), "the first life")
    assert (b.pulled(a) / "_claude_Stop.jsonl").read_text().count(" life") == 2
    assert (b.pulled(a, "data") / "session_starts_all.jsonl").read_text().count("\n") == 2


def test_a_rebuilt_machine_gets_its_history_back_as_its_own(host, a, remote):
    a.work(text=VALUE)
    a.work("gone")
    a.capture("SessionStart", source="startup")
    a.afterlog("forget", "--yes", "gone")
    a.push(remote)
    before = tree(a.root)
    assert "0 updated" in a.pull(remote)
    assert tree(a.root) == before

    rebuilt = host("a")
    assert "0 sessions" in rebuilt.push(remote)
    rebuilt.pull(remote)
    assert data(rebuilt.root / SESSION) == data(a.root / SESSION)
    assert data(rebuilt.root / "data").keys() == data(a.root / "data").keys()
    assert not (rebuilt.root / ".fleet").exists()
    rebuilt.afterlog("sweep")
    rebuilt.assert_sound()
    assert "0 updated" in rebuilt.push(remote)
    rebuilt.rescrub(VALUE)
    rebuilt.push(remote)
    assert mentions(remote.copy(), VALUE) == []


def test_a_session_removed_by_hand_is_removed_nowhere_else(a, b, folder):
    for name in ("here", "there"):
        a.work(name)
        a.capture("SessionStart", name, source="startup")
    a.push(folder)
    b.pull(folder)
    pushed, pulled = tree(folder.path), tree(b.root)
    shutil.rmtree(a.root / "here")
    shutil.rmtree(a.root / "data")
    shutil.rmtree(folder.path / "a/alice/there")
    b.pull(folder)
    assert tree(b.root) == pulled
    a.push(folder)
    assert tree(folder.path) == pushed


@pytest.mark.parametrize("name", [TRANSCRIPT, "session.json", "../data/terminal_bindings.jsonl"])
@pytest.mark.parametrize("damage", [None, lambda content: content[:9], lambda content: content[::-1]])
def test_a_push_mends_the_remote(a, folder, name, damage):
    a.work()
    a.capture("SessionStart", source="startup")
    a.push(folder)
    pushed, path = tree(folder.path), folder.file(name)
    write(path, damage(path.read_bytes())) if damage else path.unlink()
    a.push(folder)
    assert tree(folder.path) == pushed


def test_without_its_manifest_a_longer_copy_is_still_not_replaced(a, folder):
    a.work()
    write(folder.file(), a.copy() * 2)
    assert "no manifest there" in a.push(folder, code=1)
    assert folder.file().read_bytes() == a.copy() * 2


def test_an_older_or_emptied_remote_takes_nothing_back(a, b, folder, tmp_path):
    older = tmp_path / "older"
    a.work(text=VALUE)
    a.work("gone")
    a.capture("SessionStart", source="startup", note=VALUE)
    a.push(older)
    a.work()
    a.rescrub(VALUE)
    a.afterlog("forget", "--yes", "gone")
    a.push(folder)
    b.pull(folder)
    pulled = tree(b.root)
    assert "is older than the one here" in b.pull(older)
    a.pull(older)
    assert mentions(a.root, VALUE) == []
    shutil.rmtree(folder.path / "a")
    assert "nothing has been pushed there" in b.pull(folder, code=1)
    assert tree(b.root) == pulled
    for each in (folder.path, older):
        a.push(each)
        assert data(each / "a/alice" / SESSION) == data(a.root / SESSION)
        assert mentions(each, VALUE) == []


def test_a_pulled_copy_is_not_replaced_by_another_history(host, a, b, folder, tmp_path):
    a.work()
    a.push(folder)
    b.pull(folder)
    namesake = host("a")
    for _ in range(2):
        namesake.work()
    namesake.push(tmp_path / "other")
    assert "lacks some of what was pulled before" in b.pull(tmp_path / "other", code=1)
    b.assert_mirrors(a)


def test_rescrub_reaches_a_host_that_was_away(a, b, remote):
    write(a.side(f"tool-results/{VALUE}/{VALUE}.txt"), f"see {VALUE}")
    a.work(text=f"use {VALUE}")
    a.capture("SessionStart", source="startup", note=VALUE)
    a.push(remote)
    b.pull(remote)
    assert len(mentions(b.root, VALUE)) > 6
    assert "their owners' to clean" in b.rescrub(VALUE)
    assert b"pulled from another host" in b.run("bin/afterlog", "rescrub", SESSION, code=1).stderr
    b.assert_mirrors(a)

    shutil.rmtree(a.side(""))
    a.rescrub(VALUE)
    a.push(remote)
    assert mentions(remote.copy(), VALUE) == []
    a.work()
    a.capture("SessionStart", source="resume")
    a.push(remote)
    b.pull(remote)
    assert mentions(b.root, VALUE) == mentions(b.state, VALUE) == []
    b.assert_mirrors(a)
    b.assert_mirrors(a, "data")
    b.assert_sound()


def test_a_withheld_line_replaces_the_one_that_was_pushed(a, b, folder):
    a.work(text=STUBBORN_TEXT)
    a.capture("SessionStart", source="startup", note=STUBBORN_TEXT)
    a.push(folder)
    b.pull(folder)
    write(a.config / "pii.json", json.dumps(STUBBORN_RULES))
    a.run("bin/afterlog", "rescrub", "--withhold")
    a.push(folder)
    b.pull(folder)
    assert mentions(folder.path, "STUBBORN") == mentions(b.root, "STUBBORN") == []


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_rolled_back_host_does_not_undo_its_rescrub(a, folder, tmp_path, goes_on):
    a.work(text=VALUE)
    a.capture("SessionStart", source="startup", note=VALUE)
    shutil.copytree(a.root, tmp_path / "saved")
    a.rescrub(VALUE)
    a.push(folder)
    roll_back(a.root, tmp_path / "saved")
    assert "holds a secret: known-value" in a.push(folder, code=1)
    shutil.rmtree(a.state / "given")  # the state folder is rolled back too
    if goes_on:
        a.work(text="later")
    assert "has had a rescrub" in a.push(folder, code=1)
    a.pull(folder)
    if goes_on:
        assert "may be back" in a.push(folder, code=1)
        assert mentions(folder.path, VALUE) == []
        a.rescrub(VALUE)
    a.push(folder)
    assert mentions(folder.path, VALUE) == mentions(a.root, VALUE) == []
    assert folder.file().read_bytes() == a.copy()
    assert (b"later" in a.copy()) == goes_on


def test_a_rescrub_does_not_excuse_a_shorter_copy(a, folder, tmp_path):
    a.work(text=VALUE)
    shutil.copytree(a.root, tmp_path / "saved")
    a.work(text="later")
    a.push(folder)
    roll_back(a.root, tmp_path / "saved")
    a.rescrub(VALUE)
    assert "the remote has more of it" in a.push(folder, code=1)
    a.pull(folder)
    assert "may be back" in a.push(folder, code=1)
    a.rescrub(VALUE)
    a.push(folder)
    assert mentions(folder.path, VALUE) == [] != mentions(folder.path, "later")


def test_forget_reaches_the_remote_and_spares_other_owners(host, a, b, remote, tmp_path):
    c = host("c")
    for each, session in ((a, "both"), (a, "kept"), (b, "both")):
        each.work(session)
        each.capture("SessionStart", session, source="startup")
    for each in (a, b):
        each.push(remote)
    for each in (a, c):
        each.pull(remote)
    shutil.copytree(a.root, tmp_path / "saved")

    a.afterlog("forget", "--yes", "both")
    assert mentions(a.root, "both") == ["data/tombstones/both"]
    assert "1 forgotten" in a.push(remote)
    assert mentions(remote.copy() / "a", "both") == ["alice/data/tombstones/both"]
    b.work("both")
    b.capture("SessionStart", "both", source="resume")
    b.push(remote)
    for each in (a, b, c):
        each.pull(remote)
    assert mentions(a.root, "both") == ["data/tombstones/both"]
    assert mentions(c.root / ".fleet/a", "both") == ["alice/data/tombstones/both"]
    assert b.listed() == c.listed() == [("both", "b"), ("kept", "a")]
    c.assert_mirrors(b, "both")

    roll_back(a.root, tmp_path / "saved")
    assert "it was forgotten" in a.push(remote, code=1)
    assert mentions(remote.copy() / "a", "both") == ["alice/data/tombstones/both"]


def test_a_rescrub_does_not_excuse_a_longer_copy_that_went_another_way(a, b, folder, tmp_path):
    a.work(text=VALUE)
    shutil.copytree(a.root, tmp_path / "saved")
    source = a.source().read_bytes()
    a.work(text="the first way")
    a.push(folder)
    b.pull(folder)
    roll_back(a.root, tmp_path / "saved")
    write(a.source(), source)
    for _ in range(2):
        a.work(text="the second way")
    a.rescrub(VALUE)
    assert "the remote has more of it" in a.push(folder, code=1)
    a.pull(folder)
    a.rescrub(VALUE)
    a.push(folder)
    b.pull(folder)
    b.assert_mirrors(a)
    assert {"versions/_transcript_final.1.jsonl", "_claude_Stop.jsonl"} <= {*mentions(b.pulled(a), "the first way")}
    assert TRANSCRIPT in mentions(b.pulled(a), "the second way")
    assert mentions(folder.path, VALUE) == mentions(b.root, VALUE) == []


def test_values_given_again_on_a_rebuilt_machine_free_the_push(a, folder):
    a.work(text=VALUE)
    a.rescrub(VALUE)
    a.push(folder)
    for top in (a.root, a.state):
        shutil.rmtree(top)
    a.work(text="later")
    a.pull(folder)
    assert "may be back" in a.push(folder, code=1)
    a.rescrub(VALUE)
    a.push(folder)
    assert mentions(folder.path, VALUE) == [] != mentions(folder.path, "later")


def test_a_push_whose_files_vanish_on_the_way_says_so_and_the_next_mends_it(a, folder):
    a.work()
    counting = (a.top / "bin/rclone").read_text()
    theft = f'[ "$1" != move ] || rm -f "{folder}"/a/alice/.incoming/*/{TRANSCRIPT}\nexec '
    write(a.top / "bin/rclone", counting.replace("exec ", theft))
    assert "did not all arrive" in a.push(folder, code=1)
    write(a.top / "bin/rclone", counting)
    a.push(folder)
    assert folder.file().read_bytes() == a.copy()


@pytest.mark.parametrize("stray", ["one", f"one/{TRANSCRIPT}/inner"])
def test_something_in_the_way_on_the_remote_holds_up_one_session_only(a, folder, stray):
    for name in ("one", "two"):
        a.work(name)
    write(folder.path / "a/alice" / stray, "not ours")
    assert "is in the way" in a.push(folder, code=1)
    assert folder.file(session="two").exists()
    a.afterlog("forget", "--yes", "two")
    a.push(folder, code=1)
    assert not folder.file(session="two").exists()


def test_a_rescrub_leaves_other_files_on_the_remote(a, folder):
    a.work(text=VALUE)
    a.push(folder)
    notes = write(folder.file("NOTES.md"), "mine")
    a.rescrub(VALUE)
    a.push(folder)
    assert notes.exists()


def test_a_tombstone_under_this_host_s_name_is_reported(host, a, folder):
    a.work()
    a.push(folder)
    namesake = host("a")
    namesake.pull(folder)
    a.afterlog("forget", "--yes", SESSION)
    a.push(folder)
    assert f"run: afterlog forget {SESSION}" in namesake.pull(folder, code=1)


def test_each_host_s_branch_of_a_session_can_be_read_and_restored(a, b, folder):
    a.work(text="shared")
    a.push(folder)
    b.pull(folder)
    write(b.source(), a.copy())
    b.work(text="branch of b")
    a.work(text="branch of a")
    b.push(folder)
    a.pull(folder)
    assert {(hit["host"], hit["excerpt"]) for hit in a.json("grep", "branch")} == {(h, f"branch of {h}") for h in "ab"}
    for name in "ab":
        assert [hit["excerpt"] for hit in a.json("grep", "branch", "--host", name)] == [f"branch of {name}"]
        assert a.json("show", SESSION, "--host", name)[-1]["text"] == f"branch of {name}"
        a.afterlog("restore", SESSION, "--host", name, "--to", name)
        assert mentions(a.top / name, f"branch of {name}")
    assert b"--host gives that of b" in a.run("bin/afterlog", "show", SESSION).stderr


def test_forget_and_rescrub_reach_what_was_pushed_under_an_earlier_name(a, b, folder):
    a.work(text=VALUE)
    a.work("private", text="a private matter")
    a.push(folder)
    b.work("private", text="another host's")
    b.push(folder)
    a.rescrub(VALUE)
    a.afterlog("forget", "--yes", "private")
    a.work("later", text="after the change")
    a.push(folder, env={"AFTERLOG_HOST": "dhcp-10-1-2-3"})
    assert mentions(folder.path, VALUE) == mentions(folder.path, "a private matter") == []
    assert mentions(folder.path, "another host's") != []
    assert mentions(folder.path / a.name, "later") == []
    b.pull(folder)
    b.assert_sound()


@pytest.mark.parametrize("was_pushed", [False, True], ids=["before the rescrub is pushed", "after"])
def test_a_lost_manifest_does_not_undo_a_rescrub(a, folder, was_pushed):
    a.work(text="it is wibble-wobble")
    a.push(folder)
    a.rescrub("wibble-wobble")
    if was_pushed:
        a.push(folder)
    a.path("session.json").unlink()
    a.afterlog("sweep")
    a.pull(folder)
    a.work()
    a.push(folder)
    assert mentions(a.root, "wibble") == mentions(folder.path, "wibble") == []


def test_a_session_that_is_refused_leaves_the_scratch_folder_before_the_others_are_sent(a, folder):
    a.work(text="about ACME-123456")
    a.work("other")
    write(a.config / "pii.json", json.dumps({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    spy = f'#!/bin/sh\ngrep -rl ACME-123456 "{a.state}" >>"{a.top}/seen"\nexec "$REAL_RCLONE" "$@"\n'
    write(a.top / "bin/rclone", spy)
    assert "1 updated" in a.push(folder, code=1)
    assert (a.top / "seen").read_text() == ""
