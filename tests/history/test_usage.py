"""afterlog usage and afterlog secrets."""

import shutil
from pathlib import Path

import pytest

from sandbox import SESSION, jsonl, write

FIELDS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def reply(name, output=10, day=1, model="m", hour=10):
    usage = dict(zip(FIELDS, (1, output, 2, 3), strict=True))
    message = {"id": name, "model": model, "usage": usage}
    return jsonl({"type": "assistant", "message": message, "timestamp": f"2026-12-0{day}T{hour}:00:00.000Z"})


def cost(total, start=1):
    return jsonl(
        {"type": "cost-state", "startTime": start, "totalCostUSD": total, "modelUsage": {"m": {"costUSD": total}}}
    )


def table(box, by, field="output_tokens", *options, env=None):
    return {row["key"]: row[field] for row in box.json("usage", "--by", by, *options, env=env)}


def take(box, **sessions):
    for name, content in sessions.items():
        write(box.source(name), content)
    box.afterlog("sweep", "--all")


@pytest.mark.parametrize(("sample", "calls", "dollars"), [("basic", 9, 0.0153), ("interactive", 17, 0.0306)])
def test_the_real_clients_totals(box, sample, calls, dollars):
    """Every reply of the mock costs the same. Between them these have subagents, a compaction and a branch."""
    box.take_in(sample)
    expected = dict(zip(FIELDS, (100 * calls, 50 * calls, 20 * calls, 1000 * calls), strict=True))
    (row,) = box.json("usage", "--by", "total")
    assert row.items() >= {"key": "total", **expected, "cost_usd": dollars}.items()


def test_a_reply_on_several_lines_counts_once_at_its_final_value(box):
    take(box, a=reply("x", 9) + reply("x", 9) + reply("x", 159) + reply("made-up", model="<synthetic>"))
    assert [tuple(row.values())[:6] for row in box.json("usage", "--by", "total")] == [("total", 1, 159, 2, 3, None)]


def test_a_fork_is_charged_only_for_its_own_work(box):
    shared = reply("x") + cost(1) + reply("y", day=2)
    take(
        box,
        parent=shared + cost(3) + reply("later", day=5) + cost(4),
        fork=shared.replace(cost(1), b"") + reply("z", 7, day=3) + cost(3.5) + reply("z2", 0, day=9) + cost(3.5),
        sibling=shared.replace(cost(1), b"") + reply("w", 5, day=4) + reply("w2", 0, day=9) + cost(3.75),
    )
    assert table(box, "session") == {"parent": 30, "fork": 7, "sibling": 5}
    assert table(box, "session", "cost_usd") == {"parent": 4, "fork": 0.5, "sibling": 0.75}
    assert table(box, "day", "cost_usd", "--until", "2026-12-03") == {
        "2026-12-01": 1,
        "2026-12-02": 2,
        "2026-12-03": 0.5,
    }


def test_what_the_parent_spends_after_a_fork_is_not_taken_for_inherited(box):
    compaction = jsonl({"type": "system", "subtype": "compact_boundary", "timestamp": "2026-12-04T10:00:00.000Z"})
    fork = reply("x") + reply("y", day=2) + reply("z", day=9) + cost(2)
    take(box, parent=reply("x") + cost(1) + compaction + cost(2), fork=fork)
    assert table(box, "session", "cost_usd") == {"parent": 2, "fork": 1}


def test_a_reply_that_a_rewrite_dropped_still_counts_once(box):
    take(box, a=reply("x") + reply("dropped", 5))
    take(box, a=reply("x") + reply("y", 1))
    box.path("_responses_progressive.jsonl", "a").unlink()
    assert table(box, "total") == {"total": 16}


def test_rows_by_local_day_model_team_and_repository(box):
    take(box, a=reply("x", 1, hour=23) + reply("y", 2, day=2, model="n"))
    write(box.source("b"), reply("z", 4))
    box.run("/usr/bin/env", "git", "init", "-q", box.project)
    box.run(
        "/usr/bin/env",
        "git",
        "-C",
        box.project,
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@b",
        "commit",
        "--allow-empty",
        "-m.",
    )
    box.capture("Stop", "b", env={"MIADI_TEAM": "T1"})
    assert table(box, "day") == {"2026-12-01": 5, "2026-12-02": 2}
    assert table(box, "day", env={"TZ": "JST-9"}) == {"2026-12-01": 4, "2026-12-02": 3}
    assert table(box, "model") == {"m": 5, "n": 2}
    assert table(box, "team") == {"T1": 4, "unassigned": 3}
    assert table(box, "repo") == {box.manifest("b")["root_commit"]: 4, None: 3}
    assert "█" in box.on_terminal("usage") and "█" not in box.afterlog("usage")


def test_the_cache_follows_the_files_and_is_disposable(box):
    cache = Path(box.env["XDG_CACHE_HOME"]) / "afterlog/usage"
    take(box, a=reply("x"), b=reply("y"))
    assert table(box, "total") == {"total": 20}
    take(box, a=reply("x") + reply("z", 1))
    assert table(box, "total") == {"total": 21}
    shutil.rmtree(box.root / "b")
    assert table(box, "total") == {"total": 11}
    cache.write_bytes(cache.read_bytes()[:-9] + b"corrupted")
    assert table(box, "total") == {"total": 11}


def test_each_credential_is_listed_once_with_where_and_when(box):
    often, once, in_event = box.secret(), box.secret(), box.secret()

    def said(text, day):
        return jsonl({"type": "user", "message": {"content": text}, "timestamp": f"2026-12-0{day}T10:00:00.000Z"})

    take(box, a=said("hi", 1) + said(often, 2) + said(once, 3) + said(f"API_KEY={often}", 4), b=said(often, 5))
    take(box, a=said("rewritten", 6))
    box.capture("UserPromptSubmit", prompt=in_event)
    rows = box.json("secrets")
    assert [
        (row["sessions"], row["first_seen"][:10], row["last_seen"][:10]) for row in rows if row["sessions"] != [SESSION]
    ] == [
        (["a", "b"], "2026-12-02", "2026-12-05"),
        (["a"], "2026-12-03", "2026-12-03"),
    ]
    assert len({row["fingerprint"] for row in rows}) == 3
    assert {(row["rule"], "github" in row["advice"].lower()) for row in rows} == {("github-token", True)}
    assert "ghp_" not in box.afterlog("secrets")


def test_identity_is_nothing_to_rotate(box):
    write(box.source(), box.line("user", "from a@example.com at 203.0.113.9"))
    box.capture(env={"AFTERLOG_MASK": "email,ip"})
    assert box.manifest()["redactions"] == 2
    assert box.json("secrets") == []
