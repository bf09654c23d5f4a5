"""afterlog rescrub and afterlog forget."""

import json
import shutil
import signal

import pytest

from sandbox import SESSION, STUBBORN_RULES, STUBBORN_TEXT, append, jsonl, records, tree, write

VALUE = "correct horse café"
MARKER = b"[REDACTED:known-value]"


def everywhere(box, text, session=SESSION):
    """Puts text in every kind of file and name that the archive has."""

    def save(path, content):
        write(path, content.replace(json.dumps(text)[1:-1].encode(), text.encode()))

    save(box.source(session), box.line("assistant", f"old {text}"))
    box.capture("SessionStart", session, source=text)
    save(box.source(session), box.line("user", f"title {text}") + box.line("assistant", f"new {text}"))
    save(box.side("subagents/agent-a1.jsonl", session), box.line("user", text))
    write(box.side(f"tool-results/{text}/out.txt", session), f"see {text}\n")
    write(box.side(f"{text}.bin", session), b"\0\1\2\xff" * 99)
    box.capture("PreToolUse", session, tool_name="Write", tool_input={"file_path": f"/{text}", "content": text})
    box.capture("Stop", session, last_assistant_message=text)


def holders(box, text="correct horse"):
    named = [str(path) for path in box.root.rglob("*") if text in path.name]
    return named + [name for name, content in tree(box.root).items() if text.encode() in content]


def rescrub(box, *arguments, values=VALUE + "\n", code=0):
    return box.run("bin/afterlog", "rescrub", *arguments, stdin=values.encode(), code=code)


def test_a_value_leaves_every_file_and_name_and_capture_goes_on(box):
    everywhere(box, VALUE)
    before = tree(box.root)
    assert len(holders(box)) > 15
    assert b"Nothing was written" in rescrub(box, "--dry-run").stdout
    assert tree(box.root) == before
    done = rescrub(box, values=f"\ufeff{VALUE}\r\n\r\n")
    assert holders(box) == [] and b"correct horse" not in done.stdout + done.stderr
    assert box.copy() == before[f"{SESSION}/_transcript_final.jsonl"].replace(VALUE.encode(), MARKER)
    assert [row["rule"] for row in box.json("secrets")] == ["known-value"]
    box.assert_sound()
    assert b"Changed 0 files" in rescrub(box).stdout

    scrubbed, more = box.copy(), box.turns()
    append(box.source(), more)
    box.side(f"{VALUE}.bin").unlink()
    box.capture("SessionEnd")
    assert box.copy() == scrubbed + box.masked(more)
    assert holders(box) == []
    box.assert_sound()


def test_todays_rules_reach_old_copies(box):
    everywhere(box, "ACME-123456")
    write(box.config / "pii.json", jsonl({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    box.afterlog("verify", code=1)
    rescrub(box, values="")
    assert holders(box, "ACME-1") == []
    box.assert_sound()


def test_naming_a_session_leaves_the_others(box):
    everywhere(box, VALUE, "one")
    everywhere(box, VALUE, "two")
    other = tree(box.root / "two")
    rescrub(box, "one")
    assert tree(box.root / "two") == other
    assert [line["source"] for line in records(box.copy("session_starts_all.jsonl", "data"))] == [
        MARKER.decode(),
        VALUE,
    ]


def test_a_rewrite_does_not_bring_a_value_back(box):
    note = jsonl({"type": "last-prompt", "lastPrompt": VALUE})
    write(box.source(), box.turns() + note)
    box.wire()
    box.capture()
    rescrub(box)
    write(box.source(), box.turns() + note)
    box.capture("SessionEnd")
    assert holders(box) == []
    box.afterlog("status")


def test_a_value_that_is_not_remembered_does_not_come_back_unnoticed(box):
    record, note = box.line("user", f"use {VALUE}"), jsonl({"type": "last-prompt", "lastPrompt": VALUE})
    write(box.source(), record + note)
    box.wire()
    box.capture()
    rescrub(box)
    shutil.rmtree(box.state / "given")  # as if it had been given on another machine
    box.afterlog("status")
    write(box.source(), box.turns() + note + record)
    box.capture("SessionEnd")
    assert b"use " + MARKER in box.copy()
    assert "what a rescrub masked may be back" in box.afterlog("status", code=1)
    rescrub(box)
    assert holders(box) == []
    box.afterlog("status")


def test_a_line_that_cannot_be_masked_leaves_its_file_until_it_is_withheld(box):
    write(box.source(), box.line("user", "first") + box.line("user", STUBBORN_TEXT))
    box.capture()
    before = box.copy()
    write(box.config / "pii.json", jsonl(STUBBORN_RULES))
    assert b"line 2: rule stubborn" in rescrub(box, values="", code=1).stderr
    assert box.copy() == before
    rescrub(box, "--withhold", values="")
    assert [record["type"] for record in records(box.copy())] == ["user", "system"]


def test_another_hooks_folder_is_scrubbed_too(box):
    write(box.path(), box.line("user", f"{VALUE} {box.secret()}"))
    rescrub(box)
    assert holders(box) == []
    box.assert_sound()


def test_a_short_value_is_refused(box):
    assert b"value 2 has under" in rescrub(box, values=f"{VALUE}\ntype\n", code=2).stderr


@pytest.mark.parametrize("row", [f"{SESSION} claude", SESSION[:8]])
def test_the_rest_of_a_loops_list_is_refused_in_any_form(box, row):
    write(box.source(), box.turns())
    box.capture()
    assert b"holds the id of the session" in rescrub(box, values=f"{row}\n", code=2).stderr


def test_what_all_key_files_share_is_not_taken_for_a_value(box):
    header = "-----BEGIN {} KEY-----".format("EC PRIVATE")
    write(box.source(), box.line("user", f"{header} is how they begin, correct horse"))
    box.capture()
    rescrub(box, values=f"{header}\rcorrect horse\r")
    assert header.encode() + b" is how they begin, " + MARKER in box.copy()


def test_a_broken_filter_stops_forget_before_it_acts(box):
    write(box.source(), box.turns())
    box.capture()
    box.afterlog("forget", "--yes", "--jq", ".[", SESSION, code=2)
    box.assert_current()


@pytest.mark.parametrize("rename", range(1, 7))
def test_a_killed_rescrub_leaves_whole_files(box, rename):
    write(box.source(), box.line("user", "hi") + box.line("assistant", "correct horse battery"))
    box.capture()
    old = box.copy()
    box.wrapper = ["strace", "-o", "/dev/null", "-e", f"inject=rename,renameat,renameat2:signal=KILL:when={rename}"]
    rescrub(box, values="correct horse battery", code=-signal.SIGKILL)
    box.wrapper = []
    assert box.afterlog("show", "6b", "--raw").encode() in (old, old.replace(b"correct horse battery", MARKER))
    assert {fault["rule"] for fault in box.json("verify", code=None)} <= {"known-value"}  # the value is remembered
    rescrub(box, values="correct horse battery")
    assert holders(box) == []


@pytest.mark.parametrize("verb", [["rescrub"], ["forget", "--yes", SESSION]], ids=["rescrub", "forget"])
def test_what_a_killed_first_capture_had_staged_is_removed(box, verb):
    write(box.source(), box.line("user", "correct horse battery"))
    write(box.path(".lock"), "")
    write(box.path(".staging/1"), box.source().read_bytes())
    write(box.root / "other/.lock", "")
    not_ours = write(box.root / "other/.staging/notes.txt", "kept")
    box.run("bin/afterlog", *verb, stdin=b"correct horse battery")
    assert holders(box) == [] and not_ours.exists()


def test_forget_asks_first(box):
    everywhere(box, "hello")
    for answer in (b"", b"n\n"):
        assert b"nothing was changed" in box.run("bin/afterlog", "forget", "6b", stdin=answer, code=1).stderr
    assert box.path().exists()
    assert b"The agent still has" in box.run("bin/afterlog", "forget", "6b", stdin=b"y\n").stdout
    assert not (box.root / SESSION).exists()


def test_nothing_brings_a_forgotten_session_back(box):
    everywhere(box, "hello")
    everywhere(box, SESSION, "other")
    box.wire()
    on_its_way = box.run(
        "/bin/sh",
        "-c",
        f"cd {box.programs}/bin; ./payload-parse | ./guarded-read | ./redact",
        stdin=box.payload("Notification"),
    )
    other = tree(box.root / "other")
    box.afterlog("forget", "6b", "--yes")

    box.run("bin/store", stdin=on_its_way.stdout)
    append(box.source(), box.turns())
    for event in ("SessionStart", "PreToolUse", "SessionEnd"):
        assert "forgotten" in box.hook(event)
    box.afterlog("sweep", "--all")
    assert b"forgotten" in box.run("bin/afterlog", "capture", box.source(), code=1).stderr

    assert sorted(path.name for path in box.root.iterdir()) == ["data", "other"]
    assert tree(box.root / "other") == other
    for ledger in ("session_starts_all.jsonl", "terminal_bindings.jsonl"):
        assert [line["session_id"] for line in records(box.copy(ledger, "data"))] == ["other"]
    box.afterlog("status")
    box.assert_sound()

    box.path(f"tombstones/{SESSION}", "data").unlink()
    box.afterlog("sweep", "--all")
    box.assert_current()


def test_forget_leaves_a_folder_that_is_no_session(box):
    write(box.root / "notes/keep.txt", "mine")
    assert b"does not hold a session" in box.run("bin/afterlog", "forget", "notes", "--yes", code=1).stderr
    assert (box.root / "notes/keep.txt").exists()


@pytest.mark.parametrize("filler", ["word " * 22, "x" * 112])
def test_a_title_that_was_cut_within_the_value_is_made_again(box, filler):
    write(box.source(), box.line("user", f"{filler}correct horse battery staple"))
    box.capture()
    assert "correct" in box.manifest()["title"]
    rescrub(box, values="correct horse battery staple\n")
    append(box.source(), box.turns())
    box.capture()
    assert holders(box, "correct") == []


def test_only_the_same_value_settles_the_reminder_after_a_rewrite(box):
    box.wire()
    write(box.source(), box.turns())
    for ending in ("settled by the value", "settled by --clear"):
        write(box.side("session-memory/summary.md"), f"first {VALUE}, {ending}\n")
        box.capture()
        rescrub(box)
        shutil.rmtree(box.state / "given")  # as if it had been given on another machine
        write(box.side("session-memory/summary.md"), f"second {VALUE}, {ending}\n")
        box.capture()
        rescrub(box, values="something else\n")
        assert "give it the values again" in box.afterlog("status", code=1)
        rescrub(box) if "value" in ending else box.afterlog("status", "--clear")
        box.afterlog("status")


def test_a_value_leaves_the_remembered_directories(box):
    write(box.source(), box.turns())
    box.capture(cwd=f"/srv/{VALUE}")
    assert any(VALUE.encode() in content for content in tree(box.state).values())
    rescrub(box)
    assert not any(VALUE.encode() in content for content in tree(box.state).values())


def test_what_a_take_over_masks_is_reported(box):
    write(box.path(), box.turns())
    assert [report["redactions"] for report in records(rescrub(box, "--json", values="").stdout)] == [2]


@pytest.mark.parametrize("verb", ["show", "restore"])
def test_a_forgotten_session_is_said_to_be_so(box, verb):
    write(box.source(), box.turns())
    box.capture()
    box.afterlog("forget", "--yes", SESSION)
    assert b"was forgotten" in box.run("bin/afterlog", verb, SESSION[:4], code=1).stderr


def test_a_dry_run_takes_another_hooks_damaged_transcript_for_text(box):
    secret = box.secret()
    write(box.path(), box.line("user", secret) + b"\0\0\0\xff\xfe\n" + box.line("user", "more"))
    assert [(change["redactions"], change["fault"]) for change in box.json("rescrub", "--dry-run")] == [(1, None)]
    box.afterlog("rescrub")
