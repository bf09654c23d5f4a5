"""A subagent belongs to its session in every form, also in an archive that an earlier release wrote."""

import json
import re
import shutil

import pytest

from sandbox import CHECKOUT, TRANSCRIPT, append, jsonl, tree, write
from shapes import (
    CODEX,
    GEMINI,
    HELPER,
    assistant,
    calling,
    codex_says,
    document,
    entry,
    finding,
    item,
    progress,
    result,
    rollout,
    sidechain,
    spawned_by,
    spent,
    titles,
    user,
)

MAIN = jsonl(
    user("look into billing", gitBranch="fix-login"),
    calling("t1", "Task", 1, prompt="read the ledger"),
    result("t1", "It balances.", 6, toolUseResult={"agentId": "1a2b"}),
)
WORK = [user("read the ledger", 2), assistant("forty herons", 3)]
FLAT, SET_ASIDE = "agent-1a2b", "s.orphaned-1790000000000-ab12"


def write_flat(box):
    write(box.source("s"), MAIN)
    write(box.source(FLAT), sidechain("s", "1a2b", *WORK))
    write(box.source("agent-5e6f"), sidechain("s", "5e6f", user("Warmup", 4), assistant("Ready.", 5)))
    write(box.source(SET_ASIDE), jsonl(user("about the ibis", 7)))


def store_apart(box):
    """Leaves what the first release did: a folder for each file, and manifests that name no reader."""
    write_flat(box)
    for source in box.source().parent.iterdir():
        box.afterlog("capture", str(source))
        manifest = box.manifest(source.stem)
        old = {name: value for name, value in manifest.items() if name not in ("reader", "branches")}
        write(box.path("session.json", source.stem), json.dumps(old | {"title": "/model"}))


def assert_one_session(box):
    assert [(row["session_id"], row["title"], row["branch"]) for row in box.json("list")] == [
        ("s", "look into billing", "fix-login")
    ]
    order = "fix-login.*Subagent 1a2b.*forty herons.*It balances.*Subagent 5e6f.*about the ibis"
    assert re.search(order, box.afterlog("show", "s"), re.DOTALL)
    assert [hit["session_id"] for hit in box.json("grep", "herons|ibis")] == ["s", "s"]
    assert [hit["session_id"] for hit in box.json("search", "herons")] == ["s"]
    assert spent(box) == {"s": (30, 15)}


def assert_all_forgotten(box):
    assert not any(word in content for content in tree(box.root).values() for word in (b"herons", b"ibis", b"Warmup"))


def test_files_that_lie_beside_a_session_are_stored_with_it(box):
    write_flat(box)
    write(box.source("s").with_name("s.jsonl.superseded-1790000000000"), jsonl(user("about the stoat", 8)))
    box.capture("Stop", "s")
    assert box.copy(TRANSCRIPT, "s") == MAIN and finding(box, "herons") == []  # a turn does not look for them
    box.capture("SessionEnd", "s")
    assert_one_session(box)
    assert finding(box, "stoat") == ["s"] and box.path("agents/1a2b.transcript.jsonl", "s").exists()
    assert [(row["session_id"], row["files"]) for row in box.json("sweep", "--all")] == [("s", 0)]

    box.source("s").unlink()
    box.afterlog("sweep", "--all")
    assert box.copy(TRANSCRIPT, "s") == MAIN
    box.afterlog("forget", "-y", "s")
    box.afterlog("sweep", "--all")
    assert_all_forgotten(box)


@pytest.mark.parametrize("place", [".", ".fleet/other/alice"])
def test_folders_of_the_first_release_are_read_as_one_session_with_no_source(box, place):
    store_apart(box)
    shutil.rmtree(box.claude)
    shutil.move(box.root, box.top / "moved")
    shutil.copytree(box.top / "moved", box.root / place)
    before = tree(box.root)
    assert_one_session(box)
    alone = box.run("bin/afterlog", "show", FLAT)
    assert b"forty herons" in alone.stdout and b"billing" not in alone.stdout and b"session s" in alone.stderr
    assert [row["speaker"] for row in box.json("show", FLAT)] == ["user", "assistant"]
    assert tree(box.root) == before


def test_such_a_folder_keeps_its_source_and_its_rescrub_and_goes_with_its_session(box):
    store_apart(box)
    box.afterlog("forget", "-y", "agent-5e6f")
    append(box.source(FLAT), sidechain("s", "1a2b", assistant("and one egret", 9)))
    box.capture("SessionEnd", "s")
    box.afterlog("sweep", "--all")
    assert b"egret" in box.copy(TRANSCRIPT, FLAT) and not box.path("agents", "s").exists()
    assert finding(box, "Warmup") == []
    box.run("bin/afterlog", "rescrub", "s", "-", stdin=b"forty herons")
    assert b"herons" not in box.copy(TRANSCRIPT, FLAT)
    box.afterlog("forget", "-y", "s")
    assert [folder.name for folder in box.root.iterdir()] == ["data"]
    box.afterlog("sweep", "--all")
    assert_all_forgotten(box)


def test_a_transcript_that_was_set_aside_may_hold_what_an_earlier_release_rescrubbed(box):
    box.wire()
    write(box.source("s"), MAIN)
    box.afterlog("sweep", "--all")
    write(box.path("session.json", "s"), json.dumps(box.manifest("s") | {"rescrubbed_values": ["0" * 24]}))
    write(box.source("s").with_name("s.jsonl.superseded-1"), jsonl(user("about the stoat", 8)))
    box.afterlog("sweep")
    assert "what a rescrub masked may be back" in box.afterlog("status", code=1)


def test_parts_that_outlived_a_forget_are_hidden_and_then_removed(box):
    store_apart(box)
    shutil.rmtree(box.root / "s")
    write(box.root / "data/tombstones/s", "{}\n")
    assert titles(box) == {} and finding(box, "herons") == []
    box.afterlog("sweep")
    assert_all_forgotten(box)


def test_a_subagent_within_its_sessions_transcript(box):
    relayed = [progress("1a2b", record) for record in WORK]
    inline = sidechain("s", None, user("count the otters", 7), assistant("nine", 8))
    first, second, third = MAIN.splitlines(keepends=True)
    write(box.source("s"), first + second + jsonl(*relayed) + third + inline)
    for _ in ("from progress alone", "and with a file too"):
        box.afterlog("sweep", "--all")
        rows = box.json("show", "s")
        assert [row["text"] for row in rows].count("forty herons") == 1 == len(box.json("grep", "herons"))
        assert [row["text"] for row in rows if row["speaker"] == "user" and not row["subagent"]] == [
            "look into billing"
        ]
        assert spent(box) == {"s": (30, 15)}
        write(box.side("subagents/agent-1a2b.jsonl", "s"), sidechain("s", "1a2b", *WORK).replace(b'"a3"', b'"b3"'))


def test_a_subagent_of_codex(box):
    asked, done = codex_says("delegate the tests"), codex_says("All done.", minute=9, role="assistant")
    spawn = item(2, type="function_call", name="spawn_agent", call_id="c", arguments='{"message":"run them"}')
    spawned = item(3, type="function_call_output", call_id="c", output=json.dumps({"agent_id": HELPER}))
    rollout(box, asked, spawn, spawned, done)
    own = codex_says("run them", minute=4), codex_says("two lemur tests fail", minute=5, role="assistant")
    own += (codex_says("delegate the tests", minute=6),)  # the same words, after the history
    rollout(box, codex_says("delegate the tests", minute=3), *own, session=HELPER, **spawned_by(CODEX))
    rollout(box, codex_says("another way"), session="fork", forked_from_id=CODEX)
    box.afterlog("sweep", "--all")
    assert titles(box) == {CODEX: "delegate the tests", "fork": "another way"}
    said = [(row["speaker"], row["text"]) for row in box.json("show", CODEX[:8]) if row["speaker"] != "result"]
    assert said == [
        ("user", "delegate the tests"),
        ("call", "run them"),
        ("notice", "run them"),
        ("assistant", "two lemur tests fail"),
        ("notice", "delegate the tests"),
        ("assistant", "All done."),
    ]
    assert finding(box, "lemur") == [CODEX]

    rollout(box, *own, session="late", **spawned_by(CODEX))
    rollout(box, *own, session="later", **spawned_by("late"))
    box.afterlog("forget", "-y", CODEX)
    box.afterlog("sweep", "--all")
    assert sorted(folder.name for folder in box.root.iterdir()) == ["data", "fork"]


def test_subagents_of_gemini_as_documents(box):
    document(box, "session-2026-03-01T10-00-aaaaaaaa.json", "ask the helper", "asked", kind="main")
    document(box, f"{GEMINI}/k3x9qa.json", "look up flags", "the flag is --puffin", 5, "k3x9qa", kind="subagent")
    document(box, "session-2026-03-01T10-09-aaaaaaaa.json", "look again", "also --auk", 9, kind="subagent")
    box.afterlog("sweep", "--all")
    assert (titles(box), spent(box)) == ({GEMINI: "ask the helper"}, {GEMINI: (300, 21)})
    assert finding(box, "puffin") == finding(box, "auk") == [GEMINI]
    assert re.search("asked.*Subagent k3x9qa.*puffin.*Subagent.*auk", box.afterlog("show", GEMINI), re.DOTALL)


def test_grep_finds_all_that_show_prints_and_what_was_rewound(box):
    command = user("<command-name>/model</command-name>\n<command-args>opus</command-args>", 7)
    queued = {"type": "queue-operation", "operation": "enqueue", "content": "leave the walrus alone"}
    title = {"type": "custom-title", "customTitle": "Spring cleaning"}
    write(box.source("s"), MAIN + jsonl(command, user("<bash-input>id</bash-input>", 8), queued, title))
    chat = jsonl({"sessionId": GEMINI, "projectHash": "0"}, entry("q", "user", "kept"), entry("x", "user", "undone"))
    write(box.home / ".gemini/tmp/p/chats/session-1.jsonl", chat + jsonl({"$rewindTo": "x"}))
    box.afterlog("sweep", "--all")
    shown = box.afterlog("show", "s")
    for words in ("/model opus", "! id", "leave the walrus alone", "Spring cleaning", "Task"):
        assert words in shown and finding(box, words) == ["s"]
    assert finding(box, "undone") == [GEMINI] and "undone" not in box.afterlog("show", GEMINI)


def test_a_change_to_a_parser_reaches_what_was_stored_and_cached(box):
    write(box.source("s"), jsonl(user("Hail: one"), user("two", 1), assistant("ok", 2)))
    box.afterlog("sweep", "--all")
    assert (titles(box), spent(box)) == ({"s": "Hail: one"}, {"s": (10, 5)})
    changed = box.top / "changed"
    for name in ("bin", "lib"):
        shutil.copytree(CHECKOUT / name, changed / name)
    (changed / ".venv").symlink_to(CHECKOUT / ".venv")
    edits = {"records.py": ('"Tool loaded."', '"Hail: "'), "tokens.py": ('("input_tokens",', '("output_tokens",')}
    for name, (old, new) in edits.items():
        path = changed / "lib/afterlog/agents/claude" / name
        path.write_text(path.read_text().replace(old, new))
    box.programs.unlink()
    box.programs.symlink_to(changed)
    assert (titles(box), spent(box)) == ({"s": "two"}, {"s": (5, 5)})
