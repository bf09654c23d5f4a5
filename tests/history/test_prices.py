"""The estimates of afterlog usage, and its rows."""

import json
import random
from datetime import datetime

import genai_prices
import pytest

from afterlog.history.prices import Prices
from drivers import DRIVERS
from sandbox import SESSION, jsonl, write

SONNET = "claude-sonnet-4-5-20250929"


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Gives the path of the user's prices, for a test in this process."""
    for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    return tmp_path / "XDG_CONFIG_HOME/afterlog/prices.json"


def reply(name, model=SONNET, at="2026-12-01T10:00:00.000Z", cwd="/srv/one", **usage):
    message = {"id": name, "model": model, "usage": usage or {"output_tokens": 1_000_000}}
    return jsonl({"type": "assistant", "message": message, "timestamp": at, "cwd": cwd})


def test_each_call_costs_what_the_library_says(own):
    """These have tiers, prices that changed on a day, and prices by the time of day."""
    models = [SONNET, "claude-opus-4-6", "gpt-5.4", "gemini-2.5-pro", "deepseek-chat"]
    rng = random.Random(1)
    for prices in (Prices(set(models)), Prices(set(models))):  # the second is from the cache
        for model in models * 20:
            at = f"2026-{rng.randint(1, 12):02}-13T{rng.randrange(24):02}:30:00.000Z"
            given, output, written, read = (rng.choice((0, 7, 100_000, 200_000)) for _ in range(4))
            hour = written // 2 if model.startswith("claude") else 0
            counts = {"input_tokens": given + written + read, "output_tokens": output, "cache_read_tokens": read}
            usage = genai_prices.Usage(**counts, cache_write_tokens=written, cache_write_1h_tokens=hour)
            theirs = genai_prices.calc_price(usage, model, genai_request_timestamp=datetime.fromisoformat(at))
            assert prices.of(at, model, [given, output, written, read, hour, 0]) == pytest.approx(
                float(theirs.total_price)
            )


def test_a_resellers_name_for_a_model_is_known(own):
    models = {"us.anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic/claude-opus-4.5", "gateway/gpt-5.4"}
    prices = Prices(models | {"unknown"})
    assert all(prices.of("2026", model, [1, 1, 0, 0, 0, 0]) for model in models)
    assert prices.of("2026", "unknown", [1, 1, 0, 0, 0, 0]) is None


def test_the_users_prices_go_on_top(own):
    tiered = {"base": 1, "tiers": [{"start": 2_000_000, "price": 2}]}
    ours = {"claude-*": {"output_mtok": 1}, "*": {"input_mtok": 0}, "ours": {"input_mtok": tiered, "output_mtok": 0}}
    write(own, "\ufeff" + json.dumps(ours))
    prices = Prices({SONNET, "ours", "other"})
    assert prices.of("2026", SONNET, [100_000, 1_000_000, 0, 0, 0, 0]) == pytest.approx(0.3 + 1)
    assert [prices.of("2026", "ours", [1_000_000, 0, 0, read, 0, 0]) for read in (1_000_000, 2_000_000)] == [2, 6]
    assert prices.of("2026", "other", [1, 1, 0, 0, 0, 0]) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{", "line 1"),
        ('{"m": 3}', "an object for each model"),
        ('{"m": {"input": 3}}', "'input' is none of input_mtok"),
        ('{"m": {"input_mtok": "3"}}', "must be a number"),
        ('{"m": {"input_mtok": NaN}}', "must be a number"),
        ('{"m": {"input_mtok": {"base": 1, "tiers": [2]}}}', "must be a number"),
    ],
)
def test_a_fault_in_the_users_prices_is_named(own, text, reason):
    write(own, text)
    with pytest.raises(Exception, match=f"prices.json: .*{reason}"):
        Prices(set())


def test_a_partial_sum_is_never_a_total(box):
    hour = {"cache_creation_input_tokens": 100_000, "cache_creation": {"ephemeral_1h_input_tokens": 60_000}}
    searched = {"output_tokens": 0, "server_tool_use": {"web_search_requests": 3}}
    write(box.source("a"), reply("x", **hour) + reply("long", input_tokens=1_000_000) + reply("s", **searched))
    write(box.source("b"), reply("y", "homemade", "2026-12-07T10:00:00.000Z", "/srv/two"))
    box.afterlog("sweep", "--all")
    dollars = 0.04 * 3.75 + 0.06 * 6 + 6 + 0.03
    by_week = {row["key"]: row["estimated_cost_usd"] for row in box.json("usage", "--by", "week")}
    assert by_week == {"2026-11-30": pytest.approx(dollars), "2026-12-07": None}
    (total,) = box.json("usage", "--by", "total")
    assert (total["cost_usd"], total["estimated_cost_usd"], total["unpriced_models"]) == (None, None, ["homemade"])
    assert total["priced_cost_usd"] == pytest.approx(dollars)
    shown = box.afterlog("usage").splitlines()
    assert [line.split()[-1] for line in shown[:4]] == ["COST", "~$6.54", "?", ">$6.54"] and "homemade" in shown[6]

    for keys in (["--by", "month,project"], ["--by", "month", "--by", "project"]):
        rows = [(row["key"], row["month"], row["project"]) for row in box.json("usage", *keys)]
        assert rows == [("2026-12 /srv/one", "2026-12", "/srv/one"), ("2026-12 /srv/two", "2026-12", "/srv/two")]
    assert box.afterlog("usage", "--by", "repo", "--jq", ".key").split() == ["/srv/one", "/srv/two"]
    assert "total" in box.afterlog("usage", "--by", "session,repo,day")
    box.afterlog("usage", "--by", "day,hour", code=2)


def test_every_agent_is_priced_and_a_repositorys_directories_are_one_project(box):
    box.run("/usr/bin/env", "git", "init", "-q", box.project)
    identity = ("-c", "user.name=a", "-c", "user.email=a@b")
    box.run("/usr/bin/env", "git", "-C", box.project, *identity, "commit", "--allow-empty", "-m.")
    for number, driver in enumerate(DRIVERS.values()):
        (agent := driver(box, f"{number}{SESSION[1:]}")).begin(agent.turn("Hello", "Hi."))
        (box.project / "deeper").mkdir()
        box.project /= "deeper"
    box.afterlog("sweep", "--all")
    write(box.config / "prices.json", json.dumps({"mock-*": {"input_mtok": 1e6, "output_mtok": 1e7}}))
    rows = [(row["key"], row["estimated_cost_usd"]) for row in box.json("usage", "--by", "project")]
    assert rows == [("~/project", 100 * len(DRIVERS))]
