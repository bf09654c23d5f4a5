"""A value that is found anywhere in a session is masked throughout it. The fixture checks that none is on a disk."""

import json
import shutil

import pytest

from drivers import DRIVERS, Codex
from fakes import expand
from sandbox import RESPONSES, SESSION, append, jsonl, records, tree, write

OTHER = "0f0f0f0f-0d68-4bf4-80f2-be60d5f253c0"


@pytest.fixture
def value(box):
    """One that only a name beside it gives away."""
    made = expand("{lower:9}{digits:9}", box.rng)
    box.planted[made.encode()] = b"[REDACTED:password]"
    return made


def named(box, value):
    return box.line("user", f"DB_PASSWORD={value}")


def test_later_turns_and_events_lose_it_at_once(box, value):
    write(box.source(), named(box, value))
    box.capture()
    append(box.source(), box.line("assistant", f"It is `{value}`."))
    box.capture(last_assistant_message=f"It is {value}")
    box.assert_current()
    box.assert_no_secret()


@pytest.mark.parametrize("by", ["the session's end", "a sweep"])
def test_all_that_was_stored_before_loses_it(box, value, by):
    box.capture("SessionStart", source="startup", session_title=f"about {value}")
    box.capture("UserPromptSubmit", prompt=f"try {value}")
    title = f"{'word ' * 23}{value}"  # it is cut within or beside the value
    write(box.source(), box.line("user", title) + box.line("assistant", f"{value} it is"))
    write(box.side("subagents/agent-a1.jsonl"), box.line("user", f"use {value}"))
    write(box.side(f"tool-results/{value}.txt"), f"login with {value}\n")
    box.capture()
    append(box.source(), named(box, value))
    box.capture()
    assert value.encode() in box.copy(RESPONSES)
    faults = box.json("verify", code=1)
    assert {"data", SESSION} == {fault["session_id"] for fault in faults}
    assert "is still in earlier lines" in box.afterlog("status", code=1)

    if by == "a sweep":
        box.afterlog("sweep")
    else:
        box.capture("SessionEnd")
    box.assert_no_secret()
    box.assert_current()
    box.assert_sound()
    assert len(box.json("secrets")) == 1
    append(box.source(), box.line("user", "and on"))
    box.capture()
    box.assert_current()
    assert box.versions() == []


def test_one_sweep_or_capture_masks_it_before_and_after(box, value):
    content = box.line("user", f"try {value}") + named(box, value) + box.line("assistant", f"`{value}`")
    write(box.source(), content)
    box.afterlog("sweep", "--all")
    box.afterlog("capture", write(box.top / f"{OTHER}.jsonl", content))
    assert box.copy() == box.copy(session=OTHER) == box.masked(content)


def test_an_earlier_place_is_found_under_escapes_and_cleaned_once(box, value):
    write(box.source(), box.line("user", f"{value[:7]}\x1b[0m{value[7:]}") + named(box, value))
    box.capture("SessionEnd")
    assert value[7:].encode() not in box.copy()
    before = tree(box.root)
    box.afterlog("sweep")
    assert tree(box.root) == before


def test_no_new_pattern_reaches_the_earlier_lines_that_way(box, value):
    write(box.source(), box.line("user", f"try {value}") + named(box, value))
    box.capture()
    write(box.project / ".afterlog/pii.json", jsonl({"patterns": {"greedy": {"regex": "try"}}}))
    write(box.path("notes.gz"), b"\x1f\x8b\0\1")
    box.afterlog("sweep")
    box.assert_current()


def test_a_password_that_is_the_projects_name_leaves_its_directory_alone(box):
    box.project = box.home / "shop2024app"
    write(box.source(), box.line("user", "POSTGRES_PASSWORD=" + box.project.name) + box.turns())
    box.capture("SessionEnd")
    assert {record["cwd"] for record in records(box.copy())} == {box.manifest()["cwd"]} == {"~/shop2024app"}


def test_status_says_when_values_cannot_be_remembered(box):
    box.wire()
    write(box.state / "values", "in the way")
    assert "values cannot be written" in box.afterlog("status", code=1)


@pytest.mark.parametrize("name", DRIVERS)
def test_it_holds_for_every_agent(box, value, name):
    agent = DRIVERS[name](box)
    agent.begin()
    for prompt in (f"try {value}", f"DB_PASSWORD={value}", f"again {value}"):
        agent.go_on(agent.turn(prompt, "done"))
        agent.capture()
    box.afterlog("sweep")
    said = [row["text"] for row in box.json("show", SESSION) if row["speaker"] == "user"]
    assert said == [text + "[REDACTED:password]" for text in ("try ", "DB_PASSWORD=", "again ")]


def test_a_value_from_the_environment_is_known_to_a_later_sweep(box):
    known = box.known_value()
    write(box.source(), box.line("user", f"one {known}"))
    box.capture(env={"DB_PASSWORD": known})
    append(box.source(), box.line("user", f"two {known}"))
    box.afterlog("sweep")
    box.assert_current()


def test_it_stays_within_its_session_and_goes_with_it(box):
    word = expand("{lower:9}{digits:9}", box.rng)
    write(box.source(), named(box, word))
    write(box.source(OTHER), box.line("user", f"build {word}"))
    box.afterlog("sweep", "--all")
    assert word.encode() in box.copy(session=OTHER)
    assert len(list((box.state / "values").glob("*.json"))) == 1
    box.afterlog("forget", "--yes", SESSION)
    assert list((box.state / "values").glob("*.json")) == []


def test_a_rescrubbed_value_is_masked_in_every_later_session_and_by_redact(box):
    known = box.known_value()
    write(box.source(), box.line("user", f"try {known}"))
    box.capture()
    box.run("bin/afterlog", "rescrub", stdin=known.encode())
    write(box.source(OTHER), box.line("user", f"again {known}."))
    box.capture(session=OTHER)
    box.assert_current(OTHER)
    assert box.run("bin/redact", stdin=known.encode()).stdout == b"[REDACTED:known-value]"
    assert box.run("bin/redact", "--no-context", stdin=known.encode()).stdout == known.encode()


def test_a_value_that_a_rescrub_finds_is_masked_in_the_files_before_it(box, value):
    rules = write(box.config / "pii.json", jsonl({"disable": ["password"]}))
    box.capture("UserPromptSubmit", prompt=f"try {value}")
    write(box.source(), box.line("user", f"try {value}") + named(box, value))
    box.capture()
    rules.unlink()
    box.afterlog("rescrub")
    box.assert_current()


def test_a_session_that_cannot_be_cleaned_is_named_until_it_is(box, value):
    write(box.source(), box.line("user", f"try {value}") + named(box, value))
    box.capture()
    box.wire()
    shutil.rmtree(box.claude / "projects")
    rules = write(box.config / "pii.json", "{")
    box.run("bin/afterlog", "sweep", code=1)
    assert "found later" in json.dumps(box.json("status", code=1))
    rules.unlink()
    box.afterlog("sweep")
    assert box.json("status")[0]["refusals"] == []


def test_rescrub_takes_a_sessions_id_for_a_value_only_when_told_to(box):
    write(box.source(), box.line("user", "compare with run-bravo"))
    write(box.source("run-bravo"), box.line("user", "hello"))
    box.afterlog("sweep", "--all")
    assert b"run-bravo" in box.run("bin/afterlog", "rescrub", SESSION, stdin=b"run-bravo\n", code=2).stderr
    assert b"run-bravo" in box.copy()
    box.run("bin/afterlog", "rescrub", SESSION, "-", stdin=b"run-bravo\n")
    assert b"run-bravo" not in box.copy()


class CodexSubagent(Codex):
    def header(self):
        (header,) = records(super().header())
        header["payload"]["source"] = {"subagent": {"thread_spawn": {"parent_thread_id": SESSION}}}
        return jsonl(header)


@pytest.mark.parametrize("named_by", ["the parent", "the subagent"])
@pytest.mark.parametrize("first", ["the parent", "the subagent"])
def test_a_subagent_with_a_folder_of_its_own_shares_its_values(box, value, named_by, first):
    agents = {"the parent": Codex(box), "the subagent": CodexSubagent(box, OTHER, count=100)}
    for who in sorted(agents, key=lambda who: who != first):
        agents[who].begin(agents[who].turn(f"DB_PASSWORD={value}" if who == named_by else f"try {value}", "done"))
        agents[who].capture()
        if who == named_by == first:
            box.afterlog("sweep")
    if named_by == first:
        box.assert_no_secret()
    else:
        assert b"holds a secret" in box.run("bin/afterlog", "share", SESSION, "-o", "-", code=1).stderr
        assert {fault["session_id"] for fault in box.json("verify", code=1)} >= {agents[first].session}
    box.afterlog("sweep")
    box.assert_no_secret()
    box.assert_sound()


def test_an_event_that_is_stored_after_the_cleaning_is_cleaned_too(box, value):
    write(box.source(), box.line("user", "hello"))
    box.capture()
    job = box.run("bin/payload-parse", stdin=box.payload("UserPromptSubmit", prompt=f"try {value}")).stdout
    *items, done_begins, done_ends = box.run("bin/guarded-read", stdin=job).stdout.splitlines(keepends=True)
    redact = box.start("bin/redact")
    redact.stdin.write(b"".join(items))
    redact.stdin.flush()
    early = [redact.stdout.readline() for _ in items]

    append(box.source(), named(box, value))
    box.capture("SessionEnd")
    box.run("bin/store", stdin=b"".join(early) + redact.communicate(done_begins + done_ends)[0])
    assert value.encode() in box.copy("_claude_user_inputs.jsonl")
    box.afterlog("sweep")
    box.assert_no_secret()
