"""restore and Codex's databases, imitated. tests/e2e/others.bats has the real Codex resume and fork."""

import sqlite3
from contextlib import closing

from drivers import Codex
from sandbox import jsonl, records, write

# The time in this id is 14:13:19.970, and that in the header 14:13:20.000.
SESSION = "01a0c450-6be2-7000-8000-000000000000"


def lost_session(box):
    codex = Codex(box, SESSION)
    codex.begin(codex.turn("Hello", "Hi"))
    codex.capture()
    codex.source.unlink()
    return codex.source


def query(path, script="", question="SELECT 1"):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
        return database.execute(question).fetchall()


def test_only_that_sessions_rows_change_and_an_export_changes_none(box):
    source = lost_session(box)
    write(box.home / ".codex/config.toml", 'sqlite_home = "~/state [1]"')
    state, history = (
        write(box.home / "state [1]" / name, "") for name in ("state_5.sqlite", "thread_history_1.sqlite")
    )
    rows = f"VALUES ('{SESSION}', '/old', 1, 5), ('other', '/old', 1, 5)"
    query(state, f"CREATE TABLE threads (id, rollout_path, archived, archived_at); INSERT INTO threads {rows}")
    table = "thread_history_projection_state"
    query(history, f"CREATE TABLE {table} (thread_id, a, b, c); INSERT INTO {table} {rows}")

    box.afterlog("restore", SESSION, "--to", "out", env={"CODEX_SQLITE_HOME": str(state.parent)})
    assert len(query(history, question=f"SELECT * FROM {table}")) == 2
    box.afterlog("restore", SESSION)

    assert source.exists()
    assert query(state, question="SELECT * FROM threads") == [(SESSION, str(source), 0, None), ("other", "/old", 1, 5)]
    assert query(history, question=f"SELECT thread_id FROM {table}") == [("other",)]


def test_a_database_that_cannot_be_changed_is_named_and_the_file_still_restored(box):
    source = lost_session(box)
    write(box.home / ".codex/state_5.sqlite", "not a database, and long enough to be known for none")
    assert b"state_5.sqlite could not be brought up to date" in box.run("bin/afterlog", "restore", SESSION).stderr
    assert source.exists()


def test_a_fork_that_codex_still_has_keeps_its_place_in_the_parent_or_is_named(box):
    source = lost_session(box)
    for fork, offset in (("f1", 4000), ("f2", 10)):
        base = {"thread_id": SESSION, "end_ordinal_exclusive": 2, "end_byte_offset": offset}
        header = {"type": "session_meta", "payload": {"id": fork, "history_base": base}}
        write(source.with_name(source.name.replace(SESSION, fork)), jsonl(header))

    said = box.run("bin/afterlog", "restore", SESSION).stderr.decode()

    assert [line["ordinal"] for line in records(source.read_bytes()[:4000])] == [0, 1]
    assert source.read_bytes()[3999:4001] == b"\n{"
    assert "fork f2 no longer fits" in said and "fork f1" not in said
