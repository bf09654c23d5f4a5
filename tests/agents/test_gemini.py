"""Gemini CLI's two forms of chat, and the messages that it writes again."""

import json
import os
import shutil
from hashlib import sha256

import pytest

from sandbox import SESSION, age, jsonl, records, tree, write

HEADER = {"sessionId": SESSION, "projectHash": "0" * 64, "startTime": "2026-09-01T09:12:53.004Z"}
CONTEXT = {"id": "c", "type": "user", "content": [{"text": "<session_context>\nThe folder"}]}


def chat(box, name=f"2026-09-01T09-12-{SESSION[:8]}.jsonl", project="project"):
    return box.home / ".gemini/tmp" / project / "chats" / f"session-{name}"


def message(key, kind, content, output=None):
    tokens = {"tokens": {"input": 30, "cached": 20, "output": output, "thoughts": 1}} if output else {}
    return {"id": key, "timestamp": "2026-09-01T09:13:00.000Z", "type": kind, "content": content, **tokens}


def conversation(box):
    return [(m["speaker"], m["text"]) for m in box.json("show", SESSION)]


def output_tokens(box):
    return box.json("usage", "--by", "total")[0]["output_tokens"]


def test_the_last_version_of_a_message_stands_alone_or_in_a_batch(box):
    batch = {"$set": {"messages": [message("a", "gemini", "final", 5), message("b", "gemini", "batched", 20)]}}
    write(chat(box), jsonl(HEADER, message("u", "user", "ask"), message("a", "gemini", "draft", 9), batch))
    box.afterlog("sweep", "--all")
    assert conversation(box) == [("user", "ask"), ("assistant", "final"), ("assistant", "batched")]
    assert output_tokens(box) == 6 + 21
    assert len(box.json("grep", "draft")) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_older_form_grows_by_lines_and_is_one_session_with_its_successor(box, encoding):
    messages = [message("u", "user", f"café {box.secret()}"), message("a", "gemini", "one", 5)]
    older = chat(box, f"2026-09-01T09-12-{SESSION[:8]}.json", sha256(bytes(box.project)).hexdigest())
    write(box.home / ".gemini/projects.json", jsonl({"projects": {str(box.project): "project"}}))
    for count in (1, 2):
        document = {**HEADER, "lastUpdated": f"2026-09-0{count}T10:00:00.000Z", "messages": messages[:count]}
        write(older, json.dumps(document, indent=2, ensure_ascii=False).encode(encoding))
        box.afterlog("sweep", "--all")
    assert conversation(box) == [("user", "café [REDACTED:github-token]"), ("assistant", "one")]
    assert (box.manifest()["cwd"], box.versions()) == ("~/project", [])

    age(older, 1)
    write(chat(box), jsonl(HEADER, *messages, message("b", "gemini", "two", 7)))
    box.afterlog("sweep")
    assert (len(box.json("list")), len(conversation(box)), output_tokens(box)) == (1, 3, 14)


def test_a_half_written_document_is_refused_aloud(box):
    write(chat(box, "2026-09-01T09-12-6b49bd0a.json"), json.dumps({**HEADER, "messages": [box.secret()]})[:-2])
    assert b"not a whole JSON document" in box.run("bin/afterlog", "sweep", "--all", code=1).stderr


def test_the_empty_file_of_a_resume_is_passed_over(box):
    real = write(chat(box), jsonl(HEADER, CONTEXT, message("u", "user", "ask")))
    age(real, 1)
    passing = write(chat(box, f"2026-12-25T09-12-1-{SESSION[:8]}.jsonl"), jsonl(HEADER | {"kind": "main"}, CONTEXT))
    for event in ("SessionStart", "SessionEnd"):
        box.run("hooks/capture", "--wait", "--agent=gemini", stdin=box.payload(event, transcript_path=str(passing)))
    assert (box.copy(), box.versions()) == (real.read_bytes(), [])


def test_ids_that_begin_alike_are_two_sessions(box):
    twin = SESSION[:-1] + "f"
    write(chat(box), jsonl(HEADER, message("u", "user", "one")))
    write(
        chat(box, f"2026-09-01T09-12-1-{twin[:8]}.jsonl"),
        jsonl(HEADER | {"sessionId": twin}, message("v", "user", "two")),
    )
    box.afterlog("sweep", "--all")
    assert {(s["session_id"], s["title"]) for s in box.json("list")} == {(SESSION, "one"), (twin, "two")}


def test_subagents_and_long_outputs_are_kept_and_restored_fresh(box):
    project = write(chat(box), jsonl(HEADER, message("u", "user", "ask"))).parent.parent
    write(project / ".project_root", str(box.project))
    write(project / f"chats/{SESSION}/helper.jsonl", jsonl({"sessionId": "helper"}, message("h", "gemini", "sub", 3)))
    write(project / f"tool-outputs/session-{SESSION}/shell_1.txt", f"long {box.secret()}\n")
    before = {name: box.masked(content) for name, content in tree(project).items() if "/session-2026" not in name}
    box.afterlog("sweep", "--all")
    shutil.rmtree(project)
    assert (conversation(box)[-1], output_tokens(box), len(box.json("grep", "long"))) == (("assistant", "sub"), 4, 1)

    box.afterlog("restore", SESSION)
    assert records(chat(box).read_bytes())[-1]["$set"]["lastUpdated"] >= box.manifest()["captured_at"]
    restored = tree(project)
    assert len(restored) == 4 and restored.pop(".project_root") == bytes(box.project)
    assert all(restored[name].startswith(content) for name, content in before.items() if name in restored)
    assert before.keys() - restored.keys() == {".project_root"}


@pytest.mark.parametrize(("policy", "days"), [({}, 30), ({"maxAge": "2w"}, 14), ({"enabled": False}, None)])
def test_status_knows_when_gemini_deletes_a_chat(box, policy, days):
    write(box.home / ".gemini/settings.json", "// mine\n" + json.dumps({"general": {"sessionRetention": policy}}))
    os.utime(write(chat(box), jsonl(HEADER)), (0, 0))
    (session,) = box.json("status", code=1)[0]["incomplete"]
    assert session["deleted_at"] == (days and f"1970-01-{days + 1}T00:00:00.000Z")


@pytest.mark.parametrize("clue", ["a path in the chat", "an excluded folder above", None])
def test_the_project_of_a_hashed_folder_is_worked_out(box, clue):
    said = f"read {box.project}/src/a.py" if clue == "a path in the chat" else "hello"
    older = chat(box, "2026-09-01T09-12-6b49bd0a.json", sha256(bytes(box.project)).hexdigest())
    write(older, jsonl({**HEADER, "messages": [message("u", "user", said)]}))
    box.afterlog("sweep", "--all", env={"AFTERLOG_EXCLUDE": str(box.home) * (clue == "an excluded folder above")})
    if clue == "an excluded folder above":
        assert not box.path().exists()
    else:
        assert box.manifest()["cwd"] == (clue and "~/project")
        assert ("work tree" in box.manifest()["missing_context"]) == (clue is None)


def test_a_chat_with_no_header_is_kept_under_its_name(box):
    source = write(chat(box), jsonl(message("u", "user", box.secret())))
    box.afterlog("sweep", "--all")
    box.assert_current(source.stem, source)
