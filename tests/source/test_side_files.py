"""Everything below the source's own folder."""

import gzip
import os
import sys

import pytest

from sandbox import RESPONSES, SESSION, TRANSCRIPT, append, jsonl, records, replies, tree, write

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 4


@pytest.fixture(autouse=True)
def transcript(box):
    return write(box.source(), box.turns())


def stored(box):
    return tree(box.root / SESSION)


def test_the_whole_tree_is_archived_and_redacted(box):
    meta = jsonl({"agentType": "Explore", "description": box.secret()})[:-1]
    run = "subagents/workflows/run-1"
    files = {
        "subagents/agent-a1.jsonl": box.turns(),
        "subagents/agent-a1.meta.json": meta,
        f"{run}/agent-a1.jsonl": box.turns(),
        f"{run}/agent-a1.meta.json": meta,
        f"{run}/journal.jsonl": box.turns(),
        "tool-results/toolu_1.txt": f"plain {box.secret()}\nin {box.project}, with no newline".encode(),
        "tool-results/empty.txt": b"",
        "session-memory/summary.md": f"# Notes\n\n{box.secret()}\n".encode(),
        "a/b/c/d/e/名前 with\nodd characters": box.secret().encode(),
    }
    renamed = {"subagents/agent-a1.jsonl": "agents/a1.transcript.jsonl"}
    renamed["subagents/agent-a1.meta.json"] = "agents/a1.meta.json"
    for name, content in files.items():
        write(box.side(name), content)
    box.capture("SubagentStop")
    expected = {renamed.get(name, name): box.masked(content) for name, content in files.items()}
    assert {name: box.copy(name) for name in expected} == expected
    assert box.manifest()["files"].keys() == {TRANSCRIPT, RESPONSES, *expected}
    assert box.copy(RESPONSES) == replies(box.copy())
    box.assert_sound()


def test_a_subagent_grows_by_lines_and_its_rewrite_is_kept(box):
    first, second, name = box.turns(), box.turns(), "agents/a1.transcript.jsonl"
    agent = write(box.side("subagents/agent-a1.jsonl"), first + second[:100])
    box.capture()
    assert box.copy(name) == box.masked(first)
    assert int(box.copy("agents/.a1.transcript.jsonl.offset").split()[0]) == len(first)
    append(agent, second[100:])
    box.capture()
    write(agent, box.turns())
    box.capture()
    assert box.copy(name) == box.masked(agent.read_bytes())
    assert box.versions() == [box.masked(first + second)]


def test_a_whole_file_is_never_replaced_by_less(box):
    name = "session-memory/summary.md"
    for content, copy, versions in [
        (b"one\n", b"one\n", []),
        (b"one\ntwo\n", b"one\ntwo\n", []),
        (b"", b"one\ntwo\n", []),
        (b"three\n", b"three\n", [b"one\ntwo\n"]),
    ]:
        write(box.side(name), content)
        box.capture()
        assert (box.copy(name), box.versions()) == (copy, versions)
    box.side(name).unlink()
    box.capture("SessionEnd")
    assert box.copy(name) == b"three\n"


def test_a_file_caught_in_mid_secret_is_completed(box):
    secret = box.secret()
    content = f"first\nthe token is {secret} and more\n".encode()
    for cut in (content.index(secret.encode()) + 20, len(content)):
        write(box.side("tool-results/a.txt"), content[:cut])
        box.capture()
    assert box.copy("tool-results/a.txt") == box.masked(content)


def test_more_files_than_one_commit_holds(box):
    files = {f"tool-results/{number}.txt": box.secret().encode() for number in range(230)}
    for name, content in files.items():
        write(box.side(name), content)
    box.capture()
    assert all(box.copy(name) == box.masked(content) for name, content in files.items())
    assert box.manifest()["redactions"] == 232


def test_an_image_is_kept_whole_and_so_is_the_one_it_replaces(box):
    for image in (PNG, PNG[:-10] + b"other"):
        write(box.side("tool-results/shot.png"), image)
        box.capture()
        assert box.copy("tool-results/shot.png") == image
    assert box.versions() == [PNG]
    box.assert_sound()


def test_what_cannot_be_scanned_is_named_and_left(box):
    box.wire()
    secret = box.secret().encode()
    files = {
        "tool-results/blob.bin": b"\0\1\2\xff" * 100 + secret,
        "tool-results/packed.txt": gzip.compress(secret),
        "tool-results/packed.jsonl": gzip.compress(secret + b"\n"),
        "tool-results/named-like.png": b"\0\1\2\xff" * 100,
        "tool-results/telling.png": PNG + b" " + secret + b" ",
    }
    for name, content in files.items():
        write(box.side(name), content)
    os.mkfifo(box.side("tool-results/fifo"))
    box.capture()
    assert box.manifest()["left_out"].keys() == {*files, "tool-results/fifo"}
    assert not any(name.startswith("tool-results/") for name in stored(box))
    box.assert_current()
    box.afterlog("status")


def test_utf16_text_is_scanned(box):
    text = f"the token is {box.secret()}\n"
    for name in ("windows.txt", "windows.jsonl"):
        write(box.side(name), text.encode("utf-16"))
        box.capture()
        assert box.copy(name) == box.masked(text.encode())
    box.afterlog("status")


def test_a_fork_s_links_to_its_parent_are_followed(box):
    result = write(box.side("tool-results/a.txt", "parent"), box.secret())
    agent = write(box.side("subagents/agent-a1.jsonl", "parent"), box.turns())
    box.side("subagents").mkdir(parents=True)
    box.side("tool-results").symlink_to(result.parent)
    box.side("subagents/agent-a1.jsonl").symlink_to(os.path.relpath(agent, box.side("subagents")))
    box.capture()
    assert box.copy("tool-results/a.txt") == box.masked(result.read_bytes())
    assert box.copy("agents/a1.transcript.jsonl") == box.masked(agent.read_bytes())
    assert not any(path.is_symlink() for path in box.root.rglob("*"))


def test_links_that_lead_out_or_in_a_circle_are_left(box):
    box.wire()
    private = write(box.home / "diary/entry.txt", "dear diary")
    links = {"file": private, "folder": private.parent, "up": "..", "here": ".", "self": "self", "dangling": "gone"}
    box.side("").mkdir()
    for name, target in links.items():
        box.side(name).symlink_to(target)
    box.capture()
    assert box.manifest()["files"].keys() == {TRANSCRIPT, RESPONSES}
    assert box.manifest()["left_out"].keys() >= {"file", "folder", "up", "here"}
    box.afterlog("status")


def test_names_that_collide_with_ours_take_the_place_of_nothing(box):
    names = [
        *(TRANSCRIPT, RESPONSES, f".{TRANSCRIPT}.offset", "session.json", "Trace.log", ".lock", ".books.json"),
        *("_claude_Stop.jsonl", "last_claude_SessionEnd.jsonl", "_terminal_binding.jsonl", ".staging/intent"),
        *("agents/a1.transcript.jsonl", "subagents/agent-a1.jsonl", "versions/_transcript_final.1.jsonl"),
        *("source/session.json", "log.jsonl", ".log.jsonl.offset", ".log.jsonl.offset_"),
        *("more.jsonl", ".more.jsonl.offset/inside"),
    ]
    contents = [jsonl({"planted": name}) for name in names]
    for name, content in zip(names, contents, strict=True):
        write(box.side(name), content)
    for _ in range(2):
        box.capture()
    box.assert_current()
    assert [content for content in contents if list(stored(box).values()).count(content) != 1] == []
    assert box.copy("agents/a1.transcript.jsonl") == jsonl({"planted": "subagents/agent-a1.jsonl"})
    assert [event["hook_event_name"] for event in records(box.copy("_claude_Stop.jsonl"))] == ["Stop"] * 2
    assert box.versions() == []
    box.assert_sound()


def test_names_with_secrets_are_masked_and_stay_distinct(box):
    sources = [write(box.side(f"tool-results/{box.secret()}.jsonl"), box.turns()) for _ in range(2)]
    sources += [write(box.side(f"{box.secret()}/same.jsonl"), box.turns()) for _ in range(2)]
    for _ in range(2):
        box.capture()
        copies = [content for name, content in stored(box).items() if "REDACTED" in name and name.endswith(".jsonl")]
        assert sorted(copies) == sorted(box.masked(source.read_bytes()) for source in sources)
        for source in sources:
            append(source, box.turns())


def test_the_longest_names_and_those_that_are_not_utf8(box):
    names = ["n" * 249 + ".jsonl", "n" * 248 + "m.jsonl", "é" * 97 + ".jsonl"]
    if sys.platform != "darwin":  # APFS has no such names
        names.append(os.fsdecode(b"latin-\xe9.jsonl"))
    names.append("é" * 120 + "/" + "é" * 90 + ".jsonl")
    kept = []
    for _ in range(2):
        kept += [box.masked(write(box.side(name), box.turns()).read_bytes()) for name in names]
        box.capture()
    assert [content for content in kept if content not in stored(box).values()] == []
    box.assert_sound()


def test_one_refused_file_does_not_stop_the_others(box):
    write(box.side("tool-results/a.txt"), "words " * 1000)
    write(box.side("tool-results/b.txt"), "small")
    assert "too large" in box.hook(env={"AFTERLOG_MAX_BYTES": "2K"})
    box.assert_current()
    assert box.copy("tool-results/b.txt") == b"small"
    assert not box.path("tool-results/a.txt").exists()


def test_only_a_json_file_is_refined_without_a_version(box):
    """Push can tell no other kind from a loss."""
    write(box.source(), box.turns())
    for content in ('{"a":1}', '{"a":1,"b":2}'):
        for name in ("t.json", "t.txt"):
            write(box.side(f"tool-results/{name}"), content)
        box.capture()
    assert list(tree(box.path("versions"))) == ["tool-results__t.1.txt"]
