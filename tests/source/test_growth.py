"""A transcript that grows: each pass adds the new lines, and the result is that of one pass."""

import random

import pytest

from afterlog.archive.segments import SEGMENT
from sandbox import RESPONSES, SESSION, TRANSCRIPT, append, jsonl, records, replies, tree, wait_for, write

CURSOR = f".{TRANSCRIPT}.offset"


def offsets(box):
    return [int(number) for number in box.copy(CURSOR).split()[:2]]


@pytest.mark.parametrize("event", ["Stop", "StopFailure", "SubagentStop", "PreCompact", "SessionEnd"])
def test_each_closing_event_brings_the_copy_up_to_date(box, event):
    source = write(box.source(), box.turns())
    box.capture()
    append(source, box.turns())
    box.capture(event)
    box.assert_current()
    assert offsets(box) == [source.stat().st_size, len(box.copy())]
    assert box.versions() == []


def test_only_new_lines_are_redacted(box):
    first = box.line("user", "ticket ACME-111111")
    source = write(box.source(), first)
    box.capture()
    write(box.config / "pii.json", jsonl({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    second = box.line("user", "ticket ACME-222222")
    append(source, second)
    box.capture("SessionEnd")
    assert box.copy() == box.masked(first + second.replace(b"ACME-222222", b"[REDACTED:acme]"))


def test_the_same_bytes_again_change_no_copy(box):
    source = write(box.source(), box.turns(2))
    box.capture()
    names = (TRANSCRIPT, RESPONSES, "session.json", "trace.log")
    before = [(box.copy(name), box.path(name).stat().st_mtime_ns) for name in names]
    box.capture()
    write(source, source.read_bytes())
    box.capture("SessionEnd")
    box.afterlog("sweep")
    assert [(box.copy(name), box.path(name).stat().st_mtime_ns) for name in names] == before


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_passes_equals_one(box, seed):
    rng = random.Random(seed)
    odd = [b"\n", b"not json\n", b"\x1e starts like a control line\n", box.line("user", "crlf")[:-1] + b"\r\n"]
    lines = [*box.turns(5).splitlines(keepends=True), *odd, jsonl({"type": "ai-title", "aiTitle": "A title"})]
    rng.shuffle(lines)
    content = b"".join(lines)
    ends = [index for index, byte in enumerate(content) if byte == 0x0A]
    edges = [end + rng.choice((-1, 0, 1)) for end in rng.sample(ends, 6)]
    source = write(box.source(), b"")
    for cut in sorted([*edges, *rng.sample(range(len(content)), 4), len(content)]):
        append(source, content[source.stat().st_size : max(cut, 0)])
        box.hook(rng.choice(["Stop", "SessionEnd"]))
    write(box.source("at-once"), content)
    box.capture(session="at-once")

    box.assert_current()
    assert box.copy(RESPONSES) == box.copy(RESPONSES, "at-once")
    stepwise, at_once = box.manifest(), box.manifest("at-once")
    for field in ("files", "redactions", "title", "started_at", "updated_at"):
        assert stepwise[field] == at_once[field]


def test_growth_across_the_edge_of_a_digest_segment(box):
    start = box.turns()
    filler = b'{"filler":"%b"}\n'
    source = write(box.source(), start + filler % (b" " * (SEGMENT - len(start) - len(filler) + 2)))
    assert source.stat().st_size == SEGMENT
    for addition in (b"", box.turns(), box.bulk(4), box.turns()):
        append(source, addition)
        box.capture()
    box.assert_current()
    assert box.versions() == []
    box.assert_sound()


def test_a_private_key_in_plain_lines_is_masked_across_passes(box):
    body = [(box.known_value() + box.known_value()).encode() + b"0123456789ABCDEF\n" for _ in range(3)]
    source = write(box.source(), box.turns() + b"-----BEGIN RSA " + b"PRIVATE KEY-----\n")
    for line in body:
        box.capture()
        append(source, line)
    box.capture()
    assert box.copy().count(b"\n") == 6
    box.assert_no_secret()


def test_a_half_written_line_waits_until_it_is_finished(box):
    start, secret = box.turns(), box.secret()
    last = box.line("assistant", f"use {secret}")
    cut = last.index(secret.encode()) + 25
    source = write(box.source(), start + last[:cut])
    for event in ("Stop", "SessionEnd"):
        box.capture(event)
        assert box.copy() == box.masked(start)
        assert offsets(box)[0] == len(start)
        box.assert_no_secret()
    append(source, last[cut:])
    box.capture()
    box.assert_current()
    assert box.versions() == []


def test_a_line_that_is_never_finished_is_no_fault(box):
    box.wire()
    start = box.turns()
    write(box.source(), start + box.turns()[:150])
    box.afterlog("sweep", "--all")
    assert box.copy() == box.masked(start)
    assert box.json("status")[0]["incomplete"] == []


def test_a_complete_last_line_is_taken_without_its_newline(box):
    source = write(box.source(), box.turns()[:-1])
    box.capture()
    box.assert_current()
    append(source, b"\n" + box.turns())
    box.capture()
    box.assert_current()
    assert box.copy(RESPONSES) == replies(box.copy())
    assert box.versions() == []


def test_a_record_glued_to_one_already_taken_is_kept(box):
    source = write(box.source(), box.turns()[:-1])
    box.capture()
    append(source, box.turns())
    box.capture()
    box.assert_current()


def test_spliced_records_are_scanned_and_kept(box):
    write(box.source(), box.line("user", "cut off here")[:70] + box.turns() + box.turns()[:-1] + box.turns())
    box.capture()
    box.assert_current()


def test_runs_of_nul_bytes_are_kept_and_reported(box):
    padded = b"\0" * 50 + box.line("assistant", box.secret())[:-1] + b"\0" * 50 + b"\n"
    write(box.source(), box.turns() + b"\0" * 600 + b"\n" + padded + box.turns())
    box.capture()
    box.assert_current()
    assert len(records(box.copy(RESPONSES))) == 3
    assert box.manifest()["files"][TRANSCRIPT]["nul_lines"] == 2
    assert "NUL" in (box.state / "afterlog.log").read_text()


def test_a_tail_of_nul_bytes_is_reported_and_what_follows_it_is_kept(box):
    start = box.turns()
    source = write(box.source(), start + b"\0" * 600)
    assert "NUL" in box.hook()
    assert box.copy() == box.masked(start)
    append(source, box.turns())
    box.capture()
    box.assert_current()


def test_a_transcript_that_begins_with_nul_bytes_is_kept(box):
    write(box.source(), b"\0" * 600 + box.turns(2))
    box.capture()
    box.assert_current()


def test_a_giant_line_is_masked_to_its_end(box):
    write(box.source(), box.line("user", "many words " * (2 << 20) + box.secret()) + box.turns())
    box.capture()
    box.assert_current()


def test_a_hook_refuses_too_many_new_bytes_whole_and_a_sweep_catches_up(box):
    limit = {"AFTERLOG_MAX_BYTES": "2K"}
    source = write(box.source(), b"")
    for _ in range(4):
        append(source, box.turns())
        box.capture(env=limit)
    before = box.copy()
    append(source, box.turns(4))
    assert "too large" in box.hook(env=limit)
    assert box.copy() == before
    box.afterlog("sweep", env=limit)
    box.assert_current()


@pytest.mark.parametrize("event", ["Stop", "SessionEnd"])
def test_late_lines_are_copied_with_no_further_event(box, event):
    source = write(box.source(), box.turns())
    box.capture()
    append(source, box.line("user", "one more thing"))
    box.capture(event, wait=False)
    wait_for(lambda: b"one more thing" in box.copy(), "the event's own pass")
    append(source, box.line("assistant", f"the late reply, with {box.secret()}"))
    late = write(box.side("subagents/agent-a1.jsonl"), box.turns())
    box.settle()
    box.assert_current()
    assert box.copy("agents/a1.transcript.jsonl") == box.masked(late.read_bytes())
    assert len(records(box.copy(f"_claude_{event}.jsonl"))) == 1 + (event == "Stop")


def test_a_transcript_first_written_after_stop_is_copied_and_the_event_is_kept(box):
    box.capture(wait=False)
    wait_for((box.state / "afterlog.log").exists, "the pass that finds nothing")
    write(box.source(), box.turns())
    box.settle()
    box.assert_current()
    assert len(records(box.copy("_claude_Stop.jsonl"))) == 1


def test_responses_are_the_assistant_records_whole_in_order_and_not_deduplicated(box):
    reply = box.line("assistant", box.secret())
    spaced = b'{"message": {"content": "spaced"}, "type": "assistant"}\n'
    nested = jsonl({"type": "progress", "data": {"type": "assistant"}}, {"data": {"type": "assistant"}, "type": "user"})
    quoted = box.line("user", '{"type":"assistant"}')
    source = write(box.source(), box.line("user", "hello") + reply + nested + reply)
    box.capture()
    append(source, quoted + spaced + reply)
    box.capture()
    assert box.copy(RESPONSES) == box.masked(reply + reply + spaced + reply)


@pytest.mark.parametrize("name", [RESPONSES, TRANSCRIPT, CURSOR, "session.json", ".books.json"])
def test_a_deleted_file_is_rebuilt(box, name):
    source = write(box.source(), box.turns(2))
    box.capture()
    box.path(name).unlink()
    append(source, box.turns())
    box.capture()
    box.assert_current()
    assert box.copy(RESPONSES) == replies(box.copy())
    assert box.manifest()["redactions"] == 6
    assert box.versions() == []
    box.assert_sound()


def test_equal_bytes_under_two_ids_are_two_records(box):
    content = box.turns()
    for session in (SESSION, "twin"):
        write(box.source(session), content)
        box.capture(session=session)
        box.assert_current(session)


def test_what_is_written_is_private(box):
    write(box.source(), box.turns() + box.bulk(3))
    write(box.side("tool-results/a.txt"), "text")
    box.capture()
    assert tree(box.root)
    for path in (box.root, *box.root.rglob("*"), box.state, *box.state.rglob("*")):
        assert path.stat().st_mode & 0o777 == (0o700 if path.is_dir() else 0o600), path
