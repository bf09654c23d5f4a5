"""What the archive promises, for every agent in the registry and through the programs."""

import shutil

import pytest

from afterlog import agents
from database_drivers import EVERY_DRIVER, DatabaseDriver
from drivers import OUTPUT_TOKENS
from sandbox import RESPONSES, SESSION, age, records, tree

VALUE = "correct horse battery"
MARKER = "[REDACTED:known-value]"
TITLE = "Tidy the garden"
IN_DATABASES = [name for name, driver in EVERY_DRIVER.items() if issubclass(driver, DatabaseDriver)]
IN_FILES = [name for name in EVERY_DRIVER if name not in IN_DATABASES]


@pytest.fixture(params=agents.NAMES)
def agent(request, box):
    assert request.param in EVERY_DRIVER, f"there is no driver for {request.param}"
    return EVERY_DRIVER[request.param](box)


def only(names):
    return pytest.mark.parametrize("agent", names, indirect=True)


def turn(agent, prompt="Go on", word="done"):
    """With a secret, so that a copy never has its source's bytes or size."""
    return agent.turn(prompt, f"{word} with {agent.box.secret()}")


def begin(agent):
    """Two turns, captured. Gives each one's lines."""
    turns = turn(agent, TITLE, "raked"), turn(agent, f"Use {VALUE}", "burnt")
    agent.begin(*turns)
    agent.capture()
    return turns


def said(box, speaker):
    return [message["text"] for message in box.json("show", SESSION) if message["speaker"] == speaker]


def assert_replies(box, *words):
    """Each is in the file of responses once, in order, and its tokens count once."""
    lines = box.copy(RESPONSES).decode().splitlines()
    assert len(lines) == len(words) and all(f"{word} with" in line for word, line in zip(words, lines, strict=True))
    assert box.json("usage", "--by", "total")[0]["output_tokens"] == OUTPUT_TOKENS * len(words)


def holders(box):
    return [name for top in (box.root, box.state) for name, data in tree(top).items() if VALUE.encode() in data]


def rescrub(box):
    """And has the value forgotten, as on another machine: the records' ids alone must keep it out."""
    box.run("bin/afterlog", "rescrub", stdin=VALUE.encode())
    shutil.rmtree(box.state / "given")
    assert holders(box) == []


def test_growth(box, agent):
    begin(agent)
    for word, take_in in (("hooked", agent.capture), ("swept", lambda: box.afterlog("sweep"))):
        agent.go_on(turn(agent, word=word))
        take_in()
        agent.assert_current()
    last = turn(agent, word="halved")
    for half in (last[:-9], last[-9:]) if agent.name in IN_FILES else [last]:
        agent.go_on(half)
        agent.capture()
    agent.capture("SessionEnd")

    agent.assert_current()
    assert box.versions() == []
    assert_replies(box, "raked", "burnt", "hooked", "swept", "halved")
    assert said(box, "user") == [TITLE, f"Use {VALUE}", "Go on", "Go on", "Go on"]
    (row,) = box.json("list")
    assert (row["agent"], row["title"], row["cwd"], row["redactions"]) == (agent.name, TITLE, "~/project", 5)
    box.assert_sound()


@only(IN_DATABASES)
def test_rows_that_are_replaced_stay_in_the_copy(box, agent):
    first, _ = begin(agent)
    earlier = box.copy()
    agent.begin(first, turn(agent, word="dried"))
    agent.capture()
    agent.assert_current()
    assert box.copy().startswith(earlier) and box.versions() == []
    assert_replies(box, "raked", "burnt", "dried")
    box.assert_sound()


@only(IN_FILES)
@pytest.mark.parametrize("change", [-1, 0, 1], ids=["shrunk", "same size", "longer"])
def test_a_rewrite_keeps_the_earlier_copy(box, agent, change):
    first, _ = begin(agent)
    earlier, size = box.copy(), agent.source.stat().st_size
    agent.begin(first, turn(agent, "x" * (len(f"Use {VALUE}") + 9 * change), "dried"))
    assert agent.source.stat().st_size == size + 9 * change
    agent.capture()
    agent.assert_current()
    assert box.versions() == [earlier]

    agent.go_on(turn(agent))
    agent.capture("SessionEnd")
    agent.assert_current()
    assert box.versions() == [earlier]
    assert_replies(box, "raked", "burnt", "dried", "done")
    box.assert_sound()


def test_a_source_that_is_cut_short_changes_nothing(box, agent):
    first, _ = begin(agent)
    whole = box.copy()
    agent.begin(first)
    agent.capture("SessionEnd")
    assert (box.copy(), box.versions()) == (whole, [])


def test_a_rescrub_masks_the_value_and_growth_goes_on(box, agent):
    begin(agent)
    before = box.copy()
    rescrub(box)
    agent.go_on(more := turn(agent))
    agent.capture("SessionEnd")
    assert box.copy().startswith(cleaned := before.replace(VALUE.encode(), MARKER.encode()))
    assert agent.name in IN_DATABASES or box.copy() == cleaned + box.masked(more)
    assert (holders(box), box.versions()) == ([], [])
    assert_replies(box, "raked", "burnt", "done")
    box.assert_sound()


def test_a_rescrubbed_value_stays_out_when_the_source_is_rewritten(box, agent):
    _, with_value = begin(agent)
    rescrub(box)
    agent.begin(turn(agent, "Start again"), with_value)
    agent.capture("SessionEnd")
    assert holders(box) == []
    assert said(box, "user")[:2] == ["Start again" if agent.name in IN_FILES else TITLE, f"Use {MARKER}"]
    assert "Start again" in said(box, "user")


@pytest.mark.parametrize("days", [1, -1], ids=["older", "newer"])
def test_a_rescrubbed_value_stays_out_when_a_second_source_has_it(box, agent, days):
    _, with_value = begin(agent)
    rescrub(box)
    age(agent.source, 2)
    agent.source = agent.second_source()
    agent.begin(turn(agent, "Elsewhere"), with_value)
    age(agent.source, 2 + days)
    box.afterlog("sweep")
    assert holders(box) == []
    assert sum(b"Elsewhere" in copy for copy in (box.copy(), *box.versions())) == 1
    assert any(TITLE.encode() in copy for copy in (box.copy(), *box.versions()))


@pytest.mark.parametrize("is_gone", [False, True], ids=["with the source", "with no source"])
@pytest.mark.parametrize("by", ["a hook", "a sweep"])
def test_a_lost_manifest_is_rebuilt(box, agent, by, is_gone):
    begin(agent)
    (before,), files, copy = box.json("list"), box.manifest()["files"], box.copy()
    box.path("session.json").unlink()
    if is_gone:
        agent.delete()
    if by == "a hook":
        agent.hook("SessionEnd")
    else:
        box.afterlog("sweep")

    kept = ("agent", "title", "cwd", "started_at", "updated_at", "bytes", "redactions")
    (after,) = box.json("list")
    assert {field: after[field] for field in kept} == {field: before[field] for field in kept}
    assert (box.manifest()["files"], box.copy(), box.versions()) == (files, copy, [])
    assert_replies(box, "raked", "burnt")
    box.assert_sound()


@only(IN_FILES)
@pytest.mark.parametrize("by", ["a hook", "a sweep"])
def test_growth_goes_on_after_a_restore(box, agent, by):
    begin(agent)
    copy = box.copy()
    agent.delete()
    agent.source = box.top / box.json("restore", SESSION)[0]["path"]
    assert len(records(agent.source.read_bytes())) >= len(records(copy))
    assert f"Use {VALUE}".encode() in agent.source.read_bytes()

    agent.go_on(more := turn(agent))
    if by == "a hook":
        agent.capture("SessionEnd")
    else:
        box.afterlog("sweep")
    assert (box.copy(), box.versions()) == (copy + box.masked(more), [])
    assert_replies(box, "raked", "burnt", "done")
    box.assert_sound()


@only(["pi", *IN_DATABASES])
def test_every_verb_knows_its_sessions(box, agent):
    """The other agents have this from the tests of each verb."""
    secret, prompt = box.secret(), agent.prompt("Mend the walrus pool")
    work = agent.run("cat key", secret), agent.edit("pool.py", "one", "two"), agent.run("make", "no rule", True)
    agent.begin(prompt, *work, agent.reply("It is **mended**."))
    assert [row["session_id"] for row in box.json("status", code=1)[0]["incomplete"]] == [SESSION]
    box.afterlog("sweep", "--all")

    assert box.json("status", code=None)[0]["incomplete"] == []
    for query in (["search", "walrus"], ["grep", "cat key"], ["list", "--file", "pool.py"], ["secrets"]):
        assert [row["session_id"] for row in box.json(*query)] == [SESSION]
    assert [row["speaker"] for row in box.json("show", SESSION)] == ["user", *["call", "result"] * 3, "assistant"]
    assert box.afterlog("show", SESSION).count("failed") == 1
    box.afterlog("share", SESSION, "-o", "page.html")
    assert "<strong>mended</strong>" in (box.top / "page.html").read_text()
    assert f"&& {agent.name} --" in box.afterlog("resume", SESSION, "--print")

    copy = box.copy()
    assert "Masked 1 file" in box.afterlog("purge", "--yes")
    assert not any(secret.encode() in data for data in tree(box.home).values())
    box.afterlog("sweep", SESSION)
    assert (box.copy(), box.versions()) == (copy, [])


@only(IN_FILES)
@pytest.mark.parametrize("padded", [b"\0\0\0%b\n", b"%b\0\0\0\n"], ids=["before", "after"])
def test_a_record_with_nuls_around_it_still_counts(box, agent, padded):
    first, second = turn(agent, TITLE, "raked"), turn(agent, word="burnt")
    agent.begin(first, b"".join(padded % line for line in second.splitlines()))
    agent.capture()
    assert said(box, "user") == [TITLE, "Go on"]
    assert_replies(box, "raked", "burnt")
    assert b"\0" not in box.copy(RESPONSES)
