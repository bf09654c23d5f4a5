"""Sessions in SQLite: how they are read, and what their rows say."""

import json
import sqlite3
from contextlib import closing

import pytest

from afterlog.agents.records import WENT_BACK
from database_drivers import BEGAN, Hermes, OpenCode
from drivers import OUTPUT_TOKENS
from sandbox import SESSION, records, tree, write

OTHER = "0f0f0f0f-0d68-4bf4-80f2-be60d5f253c0"


@pytest.fixture(params=[OpenCode, Hermes])
def agent(request, box):
    driver = request.param(box)
    driver.begin(driver.turn("Hello", "Hi."))
    return driver


def said(box, session=SESSION):
    return [message["text"] for message in box.json("show", session)]


def test_reading_leaves_the_agents_folder_as_it_was(box, agent):
    before = tree(agent.source.parent)
    box.afterlog("sweep", "--all")
    assert tree(agent.source.parent) == before
    assert said(box) == ["Hello", "Hi."]


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_what_is_committed_is_read_while_the_agent_writes_more(box, agent, journal):
    with closing(sqlite3.connect(agent.source, isolation_level=None, timeout=0)) as database:
        database.execute(f"PRAGMA journal_mode = {journal}")
        for statement, text in (("COMMIT", "Committed"), ("SELECT 1", "Not yet")):
            database.execute("BEGIN IMMEDIATE")
            for entry in records(agent.prompt(text)):
                agent.insert(database, entry["table"], entry["row"])
            database.execute(statement)
        assert journal == "DELETE" or b"Committed" not in agent.source.read_bytes()
        agent.capture()
        database.execute("COMMIT")
    assert said(box) == ["Hello", "Hi.", "Committed"]


def test_an_unchanged_session_is_not_read_when_another_changes(box, agent):
    box.afterlog("sweep", "--all")
    other = type(agent)(box, OTHER, 100)
    other.begin(other.turn("Another", "Yes."))
    assert [report["session_id"] for report in box.json("sweep", "--all")] == [OTHER]


@pytest.mark.parametrize("change", ["RENAME TO renamed", "RENAME COLUMN session_id TO owner"])
def test_an_unknown_schema_is_refused_until_it_is_known_again(box, agent, change):
    whole, table = agent.source.read_bytes(), list(agent.owners)[1]
    with agent.database() as database:
        database.execute(f"ALTER TABLE {table} {change}")
    swept = box.run("bin/afterlog", "sweep", "--all", code=1).stderr.decode()
    for text in (swept, box.afterlog("status", code=1), agent.hook()):
        assert "schema that afterlog does not know" in " ".join(text.split()) and table in text

    agent.source.write_bytes(whole)
    box.afterlog("sweep", "--all")
    assert said(box) == ["Hello", "Hi."]
    assert box.json("status", code=None)[0]["refusals"] == []


def test_a_damaged_database_costs_the_other_agents_nothing(box, agent):
    agent.source.write_bytes(b"not a database" * 100)
    write(box.source(OTHER), box.turns())
    assert b"SQLite says" in box.run("bin/afterlog", "sweep", "--all", code=1).stderr
    box.assert_current(OTHER)


def test_a_session_over_the_limit_is_refused_with_the_remedy(box, agent):
    agent.go_on(agent.prompt("x" * 20_000))
    assert "too large" in agent.hook(env={"AFTERLOG_MAX_BYTES": "10000"})


def test_status_judges_a_long_session_without_reading_all_of_it(box, agent):
    agent.go_on(*(agent.turn("More", "word " * 60_000) for _ in range(4)))
    agent.capture()
    agent.assert_current()
    assert box.json("status", code=None)[0]["incomplete"] == []
    agent.go_on(agent.turn("Last", "Yes."))
    assert len(box.json("status", code=None)[0]["incomplete"]) == 1


@pytest.mark.parametrize("cell", [b"\xff\0", "[" * 5000, 1e999], ids=["blob", "deep", "infinite"])
def test_an_odd_cell_costs_no_other_row(box, agent, cell):
    agent.go_on(agent.turn("Last", "Yes."))
    with agent.database() as database:
        for table, owner in agent.owners.items():
            for _, column, *_, is_key in database.execute(f"PRAGMA table_info({table})").fetchall():
                if not is_key and column != owner:
                    database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = 1", [cell])
    box.afterlog("sweep", "--all")
    assert said(box)[-2:] == ["Last", "Yes."]
    for line in box.copy().splitlines():
        json.loads(line, parse_constant=pytest.fail)
    box.afterlog("verify")


def test_an_excluded_project_is_not_captured(box, agent):
    box.afterlog("sweep", "--all", env={"AFTERLOG_EXCLUDE": str(box.project)})
    assert not box.path().exists()


def test_credentials_are_neither_copied_nor_purged(box):
    agent, secret = OpenCode(box), box.secret()
    agent.begin(agent.turn(f"Use {secret}", "Hi."))
    with agent.database() as database:
        agent.insert(database, "credential", {"id": "walrus", "value": secret})
    box.afterlog("purge", "--yes")
    assert b"walrus" not in b"".join(tree(box.root).values())
    with agent.database() as database:
        assert database.execute("SELECT value FROM credential").fetchall() == [(secret,)]
        assert secret not in str(database.execute("SELECT data FROM part").fetchall())


def test_a_row_that_changes_adds_one_line_and_is_shown_as_it_was_last(box):
    agent = OpenCode(box)
    agent.begin(agent.prompt("Hello"), reply := agent.reply("Half"))
    agent.capture()
    for number, text in enumerate(("Half and whole", "Half"), 1):
        before, part = box.copy(), records(reply)[1]
        part["row"] |= {"data": {"type": "text", "text": text}, "time_updated": BEGAN * 1000 + 9000 + number}
        agent.go_on(json.dumps(part).encode())
        box.afterlog("sweep")
        assert box.copy().startswith(before) and len(records(box.copy())) == len(records(before)) + 1
        assert said(box) == ["Hello", text]
    assert box.versions() == []


def test_a_subagent_belongs_to_its_session_and_a_fork_is_not_counted_twice(box):
    parent, child, fork = OpenCode(box), OpenCode(box, OTHER, 50), OpenCode(box, "ses_fork")
    parent.begin(parent.turn("Hello", "Hi."))
    child.go_on(child.header(parent_id=SESSION), child.turn("Count them", "Three."))
    fork.go_on(fork.header(time_created=(BEGAN + 99) * 1000), fork.turn("Hello", "Hi."), fork.turn("More", "Yes."))
    parent.capture("SubagentStop", agent_id=OTHER, agent_transcript_path=f"#{OTHER}")
    assert "Three." in said(box)

    box.afterlog("sweep", "--all")
    used = {row["session"]: row["output_tokens"] for row in box.json("usage", "--by", "session")}
    assert used == {SESSION: 2 * OUTPUT_TOKENS, "ses_fork": OUTPUT_TOKENS}


def test_opencode_is_handed_a_document_and_its_failure_is_told(box):
    agent = OpenCode(box)
    agent.begin(agent.turn(f"Use {box.secret()}", "Hi."))
    agent.capture()
    agent.delete()
    box.env["PATH"] = f"{box.top}/bin:/usr/bin:/bin"
    assert b"not on PATH" in box.run("bin/afterlog", "restore", SESSION, code=1).stderr

    write(box.top / "bin/opencode", '#!/bin/sh\ncp "$2" "$1ed.json"\nexit 3\n').chmod(0o755)
    assert b"`opencode import` failed" in box.run("bin/afterlog", "restore", SESSION, code=1).stderr
    document = json.loads((box.project / "imported.json").read_text())
    assert document["info"]["id"] == SESSION
    assert [[p["text"] for p in m["parts"]] for m in document["messages"]] == [["Use [REDACTED:github-token]"], ["Hi."]]


def test_an_undone_turn_is_shown_as_such_and_is_not_restored(box, agent):
    agent.go_on(undone := agent.turn("Left", "Went left."))
    agent.capture()
    with agent.database() as database:
        if agent.name == "hermes":
            database.executescript("ALTER TABLE messages ADD active; UPDATE messages SET active = 0 WHERE id > 2")
        else:
            for entry in records(undone):
                database.execute(f"DELETE FROM {entry['table']} WHERE id = ?", [entry["row"]["id"]])
    agent.go_on(agent.turn("Right", "Went right."))
    agent.capture()
    assert said(box) == ["Hello", "Hi.", "Left", "Went left.", WENT_BACK, "Right", "Went right."]
    if agent.name == "opencode":
        document = (box.top / box.json("restore", SESSION, "--to", str(box.top))[0]["path"]).read_text()
        assert "Hello" in document and "Right" in document and "Left" not in document


def test_hermes_says_that_it_cannot_take_a_session_back(box):
    agent = Hermes(box)
    agent.begin(agent.turn("Hello", "Hi."))
    agent.capture()
    agent.delete()
    for verb in ("restore", SESSION), ("restore", "--all", "--to", str(box.top / "all")):
        assert b"take " in box.run("bin/afterlog", *verb, code=int(verb[1] == SESSION)).stderr


def test_hermes_is_resumed_in_the_profile_that_has_the_session(box):
    usual, other = Hermes(box), Hermes(box, OTHER)
    other.source = other.second_source()
    for agent in usual, other:
        agent.begin(agent.turn("Hello", "Hi."))
    write(box.home / ".hermes/active_profile", "work\n")
    box.afterlog("sweep", "--all")
    for session, profile in (SESSION, "default"), (OTHER, "work"):
        assert box.json("resume", session)[0]["resume"].endswith(f"hermes --profile {profile} --resume {session}")


def test_hermes_has_its_prompt_copied_once_and_its_totals_charged_by_the_day(box):
    agent = Hermes(box)
    for day in range(3):
        agent._count = day * 86400
        agent.go_on(agent.header(system_prompt="You are helpful.", input_tokens=day), agent.turn("Hello", f"Hi {day}."))
        agent.capture()
    assert box.copy().count(b"You are helpful.") == 1
    assert [row["output_tokens"] for row in box.json("usage", "--by", "day")] == [OUTPUT_TOKENS] * 3


def test_hermes_has_a_message_with_an_image_read_and_purged(box):
    agent, secret = Hermes(box), box.secret()
    agent.begin(
        agent.prompt("\0json:" + json.dumps([{"type": "text", "text": f"See {secret}"}, {"type": "image_url"}]))
    )
    box.afterlog("purge", "--yes")
    assert said(box) == ["See [REDACTED:github-token]"]
    assert secret.encode() not in agent.source.read_bytes()
