"""Codex's compressed and archived rollouts, and its ways to count tokens."""

import json
import os
import random

import pytest
import zstandard

from afterlog.base.zstd import Unpacked
from fakes import expand
from sandbox import SESSION, jsonl, records, tree, write


def rollout(box, session=SESSION, folder="sessions/2026/12/25", suffix=""):
    return box.home / ".codex" / folder / f"rollout-2026-12-25T09-11-42-{session}.jsonl{suffix}"


def record(kind, minute=0, **payload):
    return jsonl({"timestamp": f"2026-12-25T09:{minute:02}:00.000Z", "type": kind, "payload": payload})


def said(text):
    return record("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])


def usage(tokens):
    return {"output_tokens": tokens, "reasoning_output_tokens": tokens // 10}


def total(tokens, minute, last=None):
    info = {"total_token_usage": usage(tokens), **({"last_token_usage": usage(last)} if last else {})}
    return record("event_msg", minute, type="token_count", info=info)


def outputs(box, **sessions):
    for session, content in sessions.items():
        write(rollout(box, session), content)
    box.afterlog("sweep", "--all")
    return {row["key"]: row["output_tokens"] for row in box.json("usage", "--by", "session")}


def test_a_rollout_stays_one_copy_as_it_is_compressed_and_archived(box):
    content = said(box.secret())
    plain, packed = write(rollout(box), content), rollout(box, suffix=".zst")
    box.afterlog("sweep", "--all")
    content += said(box.secret())
    write(plain, content)
    write(packed, zstandard.compress(content)[:20])  # still being written
    box.afterlog("sweep")
    write(packed, zstandard.compress(content))
    plain.unlink()
    box.afterlog("sweep")
    packed.unlink()
    late = said("in a second frame")
    write(
        rollout(box, folder="archived_sessions", suffix=".zst"), zstandard.compress(content) + zstandard.compress(late)
    )
    assert (
        box.run(
            "hooks/capture", "--wait", "--agent=codex", stdin=box.payload("Stop", transcript_path=str(plain))
        ).stderr
        == b""
    )
    assert (box.copy(), box.versions(), len(box.json("list"))) == (box.masked(content + late), [], 1)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda packed: packed[:-4], "cut short"),
        (lambda packed: b"plain " + packed, "not valid Zstandard"),
        (lambda packed: packed + zstandard.compress(bytes(64 << 20)), "raise AFTERLOG_SWEEP_MAX_BYTES"),
    ],
)
def test_bad_compressed_data_is_refused_aloud(box, spoil, reason):
    write(rollout(box, suffix=".zst"), spoil(zstandard.compress(said(box.secret()))))
    done = box.run("bin/afterlog", "sweep", "--all", code=1, env={"AFTERLOG_SWEEP_MAX_BYTES": "1M"})
    assert reason in done.stderr.decode() and not box.path().exists()


@pytest.mark.parametrize("spoil", [lambda packed: packed * 2, lambda packed: packed[:-3]], ids=["too large", "cut"])
def test_a_refused_rollout_is_not_unpacked_again(box, spoil):
    content = said("many words " * 20) * 10_000
    packed = write(rollout(box, suffix=".zst"), spoil(zstandard.compress(content)))
    limit = {"AFTERLOG_SWEEP_MAX_BYTES": "4M"}
    (first,) = box.json("sweep", "--all", code=1, env=limit)
    # Only the note can give this reason.
    (note,) = (box.state / "unpacking").glob("*.json")
    write(note, jsonl(json.loads(note.read_bytes()) | {"fault": "as noted"}))
    assert first["refused"] and box.json("sweep", "--all", code=1, env=limit)[0]["refused"] == ["as noted"]
    write(packed, zstandard.compress(content))
    box.afterlog("sweep", "--all", env=limit)
    assert box.copy() == content


@pytest.mark.parametrize("states_its_size", [True, False])
def test_status_judges_a_large_compressed_rollout_without_unpacking_it(box, states_its_size):
    def compress(content):
        """Cuts it short, which only unpacking all of it would show."""
        packed = zstandard.ZstdCompressor(write_content_size=states_its_size).compress(content)
        return write(rollout(box, suffix=".zst"), packed[:-3])

    def incomplete(**env):
        return [session["state"] for session in box.json("status", code=None, env=env)[0]["incomplete"]]

    content = record("session_meta", id=SESSION, cwd=str(box.project)) + said("many words " * 20) * 10_000
    compress(content)
    assert (incomplete(), incomplete(AFTERLOG_EXCLUDE=str(box.project))) == (["no copy"], [])
    written = (plain := write(rollout(box), content)).stat().st_mtime_ns
    box.afterlog("sweep", "--all")
    plain.unlink()
    packed = compress(content)
    if not states_its_size:
        os.utime(packed, ns=(written, written))
    assert incomplete() == []
    compress(content + said("more"))
    assert incomplete() == ["behind"]


def test_unpacked_bytes_can_be_read_in_any_order(tmp_path):
    rng = random.Random(8)
    content = b"".join(rng.randbytes(50) * rng.randrange(2000) for _ in range(40))
    with Unpacked(str(write(tmp_path / "f", zstandard.compress(content))), len(content)) as file:
        assert file.size == len(content)
        for offset, count in ((rng.randrange(len(content) + 9), rng.randrange(1 << 18)) for _ in range(60)):
            assert file.read(offset, count) == content[offset : offset + count]


def test_arguments_are_decoded_and_encrypted_reasoning_stays_whole(box):
    password = expand("{alnum:20}", box.rng)
    sealed = "gAAAAB" + expand("{alnum:60}-AKIA{upper:16}-{alnum:40}", box.rng)
    arguments = json.dumps({"cmd": 'echo "one"\nexport X=1', "env": {"password": password}})
    call = record("response_item", type="function_call", name="shell", call_id="c", arguments=arguments)
    thought = record("response_item", type="reasoning", summary=[], encrypted_content=sealed)
    write(rollout(box), call + thought)
    box.afterlog("sweep", "--all")
    assert box.copy().endswith(thought)
    assert json.loads(records(box.copy())[0]["payload"]["arguments"])["env"] == {"password": "[REDACTED:password]"}
    assert [hit["excerpt"] for hit in box.json("grep", '^echo "one"$')] == ['echo "one"']


PARENT = record("session_meta", id="parent") + total(40, 1) + total(100, 2) + total(100, 2)
NAMINGS = [
    {"forked_from_id": "parent"},
    {"parent_thread_id": "parent"},
    {"source": {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}},
]
REPLAY = record("session_meta", 10, id="parent") + total(40, 10) + total(100, 10)


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("history", [REPLAY, b""])
def test_siblings_count_their_own_work_and_not_their_parent_s(box, naming, history):
    fork = record("session_meta", 10, **naming) + history + total(150, 11)
    expected = {"parent": 150, "one": 50, "two": 50} if "forked_from_id" in naming else {"parent": 250}  # subagents
    assert outputs(box, parent=PARENT + total(150, 20), one=fork, two=fork) == expected


def test_a_lost_parent_s_work_counts_once(box):
    fork = record("session_meta", 10, **NAMINGS[0]) + REPLAY + total(150, 11)
    assert outputs(box, one=fork, two=fork) == {"one": 150, "two": 50}


def test_a_lost_fork_between_two_sessions_doubles_nothing(box):
    last = record("session_meta", 10, forked_from_id="lost") + REPLAY + total(150, 10) + total(170, 11)
    assert outputs(box, parent=PARENT, last=last) == {"parent": 100, "last": 70}


def test_a_fork_of_a_fork_and_a_subagent_that_starts_from_nothing(box):
    child = record("session_meta", 10, **NAMINGS[0]) + REPLAY + total(150, 11)
    grandchild = record("session_meta", 12, forked_from_id="child") + REPLAY + total(150, 12) + total(157, 13)
    helper = record("session_meta", 10, **NAMINGS[2]) + total(120, 11, last=120)
    expected = {"parent": 100 + 120, "child": 50, "grandchild": 7}
    assert outputs(box, parent=PARENT, child=child, grandchild=grandchild, helper=helper) == expected


def test_a_session_that_a_newer_client_resumed_counts_both_forms_once(box):
    newer = record("token_usage_record", 5, response_id="r", usage=usage(30)) + total(130, 5)
    assert outputs(box, parent=PARENT + newer + total(9, 6, last=9)) == {"parent": 139}


def test_a_subagent_s_rollout_never_takes_its_parent_s_place(box):
    parent, child = write(rollout(box), said("parent")), write(rollout(box, "child"), said("child"))
    for event, field in (("PreCompact", "transcript_path"), ("SubagentStop", "agent_transcript_path")):
        payload = box.payload(event, **{"transcript_path": str(parent), field: str(child)})
        box.run("hooks/capture", "--wait", "--agent=codex", stdin=payload)
    assert (box.copy(), box.versions(), box.copy(session="child")) == (said("parent"), [], said("child"))


def numbered(*lines, start=0):
    return jsonl(*({**json.loads(line), "ordinal": number} for number, line in enumerate(lines, start)))


def test_an_edited_prompt_continues_the_session_and_restore_takes_that_branch(box):
    first = numbered(record("session_meta", id=SESSION), said("kept"), said("abandoned"))
    base = {"thread_id": SESSION, "end_ordinal_exclusive": 2, "end_byte_offset": 1}
    second = numbered(record("session_meta", id=SESSION, history_base=base), said(box.secret()), start=2)
    write(rollout(box), first)
    box.afterlog("sweep", "--all")
    later = write(rollout(box, f"{SESSION}_{SESSION[:-1]}1", "sessions/2026/12/26", ".zst"), zstandard.compress(second))
    assert box.json("status", code=1)[0]["incomplete"][0]["state"] == "behind"
    box.run("hooks/capture", "--wait", "--agent=codex", stdin=box.payload("Stop", transcript_path=str(later)))
    assert box.json("status")[0]["live_sessions"] == 1
    assert (box.copy(), box.versions()) == (box.masked(first + second), [])

    box.afterlog("restore", SESSION, "--to", "out")
    (restored,) = tree(box.top / "out").values()
    assert [line["ordinal"] for line in records(restored)] == [0, 1, 2, 3] and b"abandoned" not in restored


@pytest.mark.parametrize("which", ["fork", "--all"])
def test_an_exported_fork_points_at_the_end_of_its_exported_parent(box, which):
    parent = write(rollout(box, "parent"), numbered(record("session_meta", id="parent"), said(box.secret())))
    base = {"thread_id": "parent", "end_ordinal_exclusive": 2, "end_byte_offset": parent.stat().st_size}
    write(rollout(box, "fork"), numbered(record("session_meta", 5, history_base=base), start=2))
    box.afterlog("sweep", "--all")
    box.afterlog("restore", which, "--to", "out")
    exported_parent, fork = tree(box.top / "out").values()
    assert json.loads(fork)["payload"]["history_base"]["end_byte_offset"] == len(exported_parent)


def test_an_early_rollout_is_excluded_by_the_directory_in_its_context(box):
    context = f"<environment_context>\n  <cwd>{box.project}</cwd>\n</environment_context>"
    write(rollout(box), jsonl({"id": SESSION}, json.loads(said(context))["payload"]))
    assert "1 excluded" in box.afterlog("sweep", "--all", env={"AFTERLOG_EXCLUDE": str(box.project)})


def test_a_binding_line_has_the_name_from_the_index(box):
    names = ({"id": SESSION, "thread_name": name} for name in ("first", "second"))
    write(box.home / ".codex/session_index.jsonl", jsonl(*names, {"id": "other", "thread_name": SESSION}))
    box.run("hooks/capture", "--wait", "--agent=codex", stdin=box.payload("SessionStart"))
    name = json.loads(box.copy("_terminal_binding.jsonl"))["name"]
    assert (name["name"], name["former"]) == ("second", ["first"])
