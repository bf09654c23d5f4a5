"""The reading verbs on sessions that are cut, incomplete, or another tool's."""

import json
import shutil
from pathlib import Path

import pytest

from sandbox import SESSION, append, jsonl, records, tree, write


def cut_short(box):
    write(box.source(), box.turns(3))
    box.capture()
    box.path().write_bytes(box.copy()[:300])


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["show", SESSION], 1), (["grep", "says"], 2), (["restore", SESSION], 1), (["usage"], 1), (["rescrub"], 1)],
)
def test_a_copy_that_was_cut_is_named_and_left(box, arguments, code):
    cut_short(box)
    box.source().unlink()
    before = tree(box.root)
    assert b"was cut from" in box.run("bin/afterlog", *arguments, code=code).stderr
    assert tree(box.root) == before
    assert box.json("status", code=1)[0]["incomplete"][0]["state"] == "damaged"


def test_list_follows_each_file_that_a_cached_summary_was_made_from(box):
    cache = Path(box.env["XDG_CACHE_HOME"]) / "afterlog/summaries"
    write(box.source(), box.turns(3))
    box.afterlog("sweep", "--all")
    (first,) = box.json("list")
    assert SESSION.encode() in cache.read_bytes() and box.json("list") == [first]

    write(box.path("session.json"), json.dumps(box.manifest() | {"title": "Renamed"}))
    assert box.json("list") == [first | {"title": "Renamed"}]

    whole = box.copy()
    box.path().write_bytes(whole[:300])
    assert b"was cut from" in box.run("bin/afterlog", "list", code=1).stderr
    box.path().write_bytes(whole)
    assert box.json("list")[0]["team"] is None

    append(box.path("_terminal_binding.jsonl"), jsonl({"at": "9", "team": {"id": "another hook's"}}))
    assert box.json("list")[0]["team"] == "another hook's"
    assert b"another hook's" not in cache.read_bytes()


def test_the_cache_of_summaries_keeps_no_session_that_is_gone(box):
    cache = Path(box.env["XDG_CACHE_HOME"]) / "afterlog/summaries"
    for session in ("removed", "forgotten"):
        write(box.source(session), box.turns())
        box.capture(session=session)
    box.afterlog("list")
    assert b"/removed" in cache.read_bytes()
    shutil.rmtree(box.root / "removed")
    box.afterlog("list")
    assert b"/removed" not in cache.read_bytes()
    box.afterlog("forget", "--yes", "forgotten")
    assert not cache.exists()


def test_a_sweep_mends_a_cut_copy_from_its_source(box):
    cut_short(box)
    box.afterlog("sweep")
    box.assert_current()
    box.assert_sound()


def test_with_no_source_the_rest_is_readable_and_the_loss_stays_on_record(box):
    cut_short(box)
    box.source().unlink()
    box.afterlog("sweep")
    assert "user says" in box.afterlog("show", SESSION)
    assert "the rest is lost" in box.afterlog("verify", code=1)


def test_a_session_with_events_alone_is_counted_and_searched(box):
    box.capture("UserPromptSubmit", prompt="only in the ledger")
    assert box.json("usage", "--by", "session") == []
    assert [hit["speaker"] for hit in box.json("grep", "the ledger")] == ["user"]


def test_glued_and_torn_lines_are_shown_and_found(box):
    glued = box.line("user", "glued one")[:-1] + box.line("assistant", "glued two")
    write(box.source(), glued + box.line("user", "torn glued three")[:-90] + box.line("user", "glued four"))
    box.capture()
    assert [hit["speaker"] for hit in box.json("grep", "glued")] == ["user", "assistant", "notice"]
    assert "glued four" in box.afterlog("show", "--full", SESSION)


def test_secrets_gives_no_all_clear_for_findings_that_it_cannot_see(box):
    write(box.source(), box.turns())
    box.capture()
    write(box.path("session.json"), "{")
    assert b"not on record" in box.run("bin/afterlog", "secrets", code=1).stderr
    box.afterlog("sweep", SESSION)
    assert len(box.json("secrets")) == 2


def test_a_secret_in_a_file_with_no_times_spans_the_session(box):
    write(box.source(), box.line("user", "first") + box.line("assistant", "last"))
    write(box.side("tool-results/big.txt"), box.secret() + "\n")
    box.capture()
    (row,), manifest = box.json("secrets"), box.manifest()
    assert manifest["started_at"] == row["first_seen"] < row["last_seen"] == manifest["updated_at"]


def test_another_tool_s_copy_is_redacted_as_it_is_restored(box):
    raw = write(box.path(), box.turns()).read_bytes()
    (report,) = box.json("restore", SESSION)
    assert tree(box.claude) == {report["path"].removeprefix(f"{box.claude}/"): box.masked(raw)}
    box.path().unlink()


def test_an_export_holds_what_a_rewrite_dropped(box):
    kept, dropped = box.line("user", "kept"), box.line("assistant", "dropped")
    for content in (kept + dropped, kept + box.line("assistant", "in its place")):
        write(box.source(), content)
        box.capture("SessionEnd")
    box.afterlog("restore", "--all", "--to", "out")
    assert any(b"dropped" in content for name, content in tree(box.top / "out").items() if name.endswith(".jsonl"))
    box.afterlog("restore", SESSION, "--team", "any", code=2)


def test_odd_times_and_costs_spoil_no_total(box):
    reply = {"id": "m", "model": "m", "usage": {"input_tokens": 7}}
    write(
        box.source(),
        jsonl(
            {
                "type": "assistant",
                "timestamp": "2026-12-21T01:00:00+09:00",
                "costUSD": json.loads("NaN"),
                "message": reply,
            }
        ),
    )
    box.capture()
    (row,) = records(box.afterlog("usage", "--until", "2026-12-20", "--json").encode())
    assert (row["key"], row["input_tokens"], row["cost_usd"]) == ("2026-12-20", 7, None)


def test_grep_says_2_when_jq_fails(box):
    write(box.source(), box.turns())
    box.capture()
    box.afterlog("grep", "says", "--jq", "error(1)", code=2)
