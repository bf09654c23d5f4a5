"""afterlog purge, on files in the shapes that the real clients write. tests/e2e has those clients resume."""

import fcntl
import json
import os
import subprocess

import pytest
import zstandard
from homes import BESIDE, OTHER, database, holders, query, unpacked

from drivers import DRIVERS, Claude, Codex, Gemini
from fakes import expand
from sandbox import SESSION, STUBBORN_RULES, STUBBORN_TEXT, age, append, jsonl, records, tree, write

MARKER = "[REDACTED:github-token]"


def purge(box, *arguments, code=0, stdin=b""):
    done = box.run("bin/afterlog", "purge", *arguments, stdin=stdin, code=code)
    assert not any(secret in done.stdout + done.stderr for secret in box.planted)
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize("agent", DRIVERS)
def test_every_copy_is_masked_and_capture_goes_on(box, agent):
    driver, secret = DRIVERS[agent](box), box.secret()
    driver.begin(driver.turn(f"Use {secret} in {box.project}", "Done"))
    files = [driver.source, *BESIDE[agent](box, secret)]
    for path in files:
        path.chmod(0o640)
        age(path, 9)
    stats, whole = [(path.stat().st_mode, path.stat().st_mtime_ns) for path in files], driver.source.read_bytes()
    before = {path: path.read_bytes() for path in files}

    plan = purge(box, "--dry-run")
    assert all(path.name in plan for path in files)
    assert "nothing was changed" in purge(box, code=1)
    assert {path: path.read_bytes() for path in files} == before
    assert not box.path().exists()

    assert f"Masked {len(files)} files" in purge(box, "--yes")
    assert holders(box, secret) == []
    assert [(path.stat().st_mode, path.stat().st_mtime_ns) for path in files] == stats
    assert records(driver.source.read_bytes()) == records(whole.replace(secret.encode(), MARKER.encode()))
    for path in (path for path in files[1:] if path.suffix != ".sqlite"):
        assert path.read_bytes() == before[path].replace(secret.encode(), MARKER.encode())

    driver.go_on(more := driver.turn("Go on", "Done again"))
    driver.capture("SessionEnd")
    assert box.copy() == box.masked(whole + more)
    assert box.versions() == []
    box.assert_sound()
    assert "None of the agents'" in purge(box, "--yes")


def test_only_the_chosen_secret_is_masked_in_every_session_and_form(box):
    first, second, kept = Claude(box), Claude(box, OTHER), box.secret()
    password = expand("{alnum:12}7", box.rng) + '"/' + expand("{alnum:30}", box.rng)
    rows = [[expand("{alnum:64}", box.rng) for _ in range(3)] for _ in range(2)]
    keys = ["\n".join(["-----BEGIN PRIVATE " + "KEY-----", *body, "-----END PRIVATE " + "KEY-----\n"]) for body in rows]
    token = expand("{alnum:48}", box.rng)
    first.begin(first.turn(f"DB_PASSWORD='{password}'\nAPI_TOKEN={token}\n{kept}", "".join(keys)))
    second.begin(second.turn(f"try {password} or {token}", f"cut at {token[:30]}…"))
    pasted = write(box.claude / "paste-cache/1.txt", "".join(reversed(keys)))
    box.afterlog("sweep", "--all")
    findings = box.manifest()["files"]["_transcript_final.jsonl"]["findings"]
    chosen = [finding["fingerprint"] for finding in findings if finding["rule"] != "github-token"][:3]

    purge(box, "--yes", chosen[0][:8], "--secret", chosen[1][:8], "--secret", chosen[2])

    agents = b"".join(tree(box.claude).values()).decode()
    assert [text for text in (password[-20:], token[:20], *rows[0]) if text in agents] == []
    assert kept in agents
    assert all(row in pasted.read_text() and row in first.source.read_text() for row in rows[1])
    assert password[-20:].encode() not in box.copy(session=OTHER)
    box.afterlog("sweep")
    assert box.versions() + box.versions(OTHER) == []


def test_a_given_value_leaves_the_archive_too_and_a_named_session_limits_the_rest(box):
    first, second, value, secret = Claude(box), Claude(box, OTHER), box.known_value(), box.secret()
    for driver in (first, second):
        driver.begin(driver.turn(f"it is {value}", secret))
    history = write(box.claude / "history.jsonl", jsonl({"display": f"{value} {secret}"}))
    first.capture()

    assert "no value was given" in purge(box, "--yes", "-", code=1)
    purge(box, "--yes", "-", stdin=f"\ufeff{value}\r\n".encode())
    assert holders(box, value) == []
    assert len(holders(box, secret)) == 3

    rows = box.json("purge", "--yes", SESSION[:4], code=1)
    assert {row["file"]: (row["done"], row["still_holds"], row["reason"]) for row in rows} == {
        str(history): (True, False, None),
        str(first.source): (True, False, None),
        str(second.source): (False, True, "it is another session's"),
    }


def test_credentials_settings_links_and_backups_are_never_edited(box):
    driver, secret, own = Claude(box), box.secret(), box.secret()
    driver.begin(driver.turn(secret, "Done"))
    backup = write(box.claude / f"file-history/{SESSION}/abc@v1", f"KEY={secret}\n")
    snapshots = box.home / ".gemini/history/project"
    write(snapshots / "config", secret)
    for words in (["init", "-q"], ["hash-object", "-w", "config"]):
        subprocess.run(["git", *words], cwd=snapshots, env=box.env, check=True, capture_output=True)
    (snapshots / "config").unlink()
    named = [
        write(box.claude / "settings.json", json.dumps({"permissions": {"allow": [f"Bash(gh {secret})"]}})),
        write(box.claude / "something-new/data", secret),
        write(box.claude / "paste-cache/wide.txt", secret.encode("utf-16")),
    ]
    (box.claude / "debug").mkdir()
    (box.claude / "debug/link").symlink_to(users := write(box.project / ".env", secret))
    unnamed = [
        write(box.claude / ".credentials.json", secret),
        write(box.home / ".codex/auth.json", secret),
        write(box.home / ".gemini/.env", secret),
        write(box.claude / "settings.local.json", json.dumps({"env": {"GH_TOKEN": own}})),
        write(box.claude / f"file-history/{SESSION}/harmless@v1", "hello\n"),
    ]
    before = {path: path.read_bytes() for path in (*named, *unnamed, users, backup)}

    rows = box.json("purge", "--yes", code=1)
    left = {*named, backup, snapshots / ".git", box.claude / "debug/link"}
    assert {row["file"] for row in rows if row["still_holds"]} == set(map(str, left))
    assert {path: path.read_bytes() for path in before} == before

    assert "deleted 2" in purge(box, "--yes", "--delete-backups", code=1)
    assert [path for path in before if not path.exists()] == [backup]
    assert list(snapshots.iterdir()) == []


def test_running_sessions_and_open_files_are_skipped(box):
    secret = box.secret()
    drivers = [Claude(box), Codex(box, OTHER), Gemini(box, "9e000000-0000-4000-8000-000000000003")]
    gemini = write(box.top / "gemini", "read line\n")
    with subprocess.Popen(["sh", gemini], cwd=box.project, stdin=subprocess.PIPE):
        for driver in drivers:
            driver.begin(driver.turn(secret, "Done"))
        alive = write(box.claude / "sessions/1.json", jsonl({"pid": os.getpid(), "sessionId": SESSION}))
        write(box.claude / "shell-snapshots/snapshot.sh", secret)
        history = write(box.claude / "history.jsonl", jsonl({"display": secret}))
        threads = database(
            box.home / ".codex/state_5.sqlite",
            "CREATE TABLE threads (id, title)",
            f"INSERT INTO threads VALUES ('{OTHER}', '{secret}'), ('gone', '{secret}')",
        )
        lock = write(box.home / f".codex/thread-writer-locks/{OTHER}.lock", "")
        with lock.open() as held, write(box.home / ".codex/log/tui.log", secret).open("a"):
            fcntl.flock(held, fcntl.LOCK_EX)
            rows = box.json("purge", "--yes", code=1)

    reasons = {row["file"]: row["reason"] for row in rows if row["still_holds"]}
    assert all("its session is running" in reasons[str(driver.source)] for driver in drivers)
    assert reasons[str(box.home / ".codex/log/tui.log")] == f"process {os.getpid()} is writing to it"
    assert len(reasons) == 6 and str(history) not in reasons
    assert query(threads, "SELECT title FROM threads") == [(secret,), (MARKER,)]
    alive.unlink()
    purge(box, "--yes")
    assert holders(box, secret) == []


def test_a_session_that_cannot_be_archived_is_left_and_a_forgotten_one_is_not_brought_back(box):
    refused, forgotten, secret = Claude(box), Claude(box, OTHER), box.secret()
    refused.begin(refused.turn(secret, "x" * 5000))
    forgotten.begin(forgotten.turn(secret, "Done"))
    os.link(forgotten.source, box.project / "linked")
    box.afterlog("forget", "--yes", OTHER)

    done = box.run("bin/afterlog", "purge", "--yes", code=1, env={"AFTERLOG_SWEEP_MAX_BYTES": "4000"})

    assert b"could not be archived" in done.stdout
    assert b"hard link" in done.stderr
    assert holders(box, secret) == [f".claude/projects/-project/{SESSION}.jsonl", "project/linked"]
    assert not (box.root / OTHER).exists()


def test_a_file_that_a_rule_refuses_is_named_and_left(box):
    write(box.config / "pii.json", json.dumps(STUBBORN_RULES))
    history = write(box.claude / "history.jsonl", line := jsonl({"display": STUBBORN_TEXT}))
    assert "history.jsonl: could not be searched: line 1: rule stubborn" in purge(box, "--yes", code=1)
    assert history.read_bytes() == line


def test_a_value_that_is_part_of_the_format_or_a_second_purge_changes_nothing(box):
    driver = Claude(box)
    driver.begin(driver.turn(box.secret(), "Done"))
    before = driver.source.read_bytes()
    with write(box.state / "purge.lock", "").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another purge is at work" in purge(box, "--yes", code=1)
    assert "masking would break a record" in purge(box, "--yes", "-", stdin=b"content", code=1)
    assert driver.source.read_bytes() == before


def test_changed_thinking_gives_way_to_a_note(box):
    driver, secret = Claude(box), box.secret()
    thoughts = [{"type": "thinking", "thinking": text, "signature": "c2ln"} for text in (f"use {secret}", "harmless")]
    driver.begin(driver.prompt("Hello"), *(driver._record("assistant", [part], id="msg_1") for part in thoughts))
    before = records(driver.source.read_bytes())

    purge(box, "--yes")

    after = records(driver.source.read_bytes())
    assert [part["type"] for part in after[1]["message"].pop("content")] == ["text"]
    del before[1]["message"]["content"]
    assert after == before
    driver.go_on(driver.prompt("Go on"))
    driver.capture("SessionEnd")
    assert f"use {MARKER}".encode() in box.copy()
    assert (len(records(box.copy())), box.versions()) == (4, [])


def test_a_rollout_keeps_its_offsets_though_packed_or_continued(box):
    driver, secret, short = Codex(box), box.secret(), "x7" + expand("{alnum:5}", box.rng)
    driver.begin(driver.turn(f"DB_PASSWORD={short}", secret))
    first, later = driver.source.read_bytes(), driver.header() + driver.turn(secret, "Done")
    packed = write(driver.source.with_suffix(".jsonl.zst"), zstandard.compress(first))
    driver.source.unlink()
    continued = write(driver.source.with_name(f"{driver.source.stem}_{OTHER}.jsonl"), later.rstrip())

    purge(box, "--yes")

    assert holders(box, secret) + holders(box, short) == []
    for old, new in ((first, unpacked(packed.read_bytes())), (later.rstrip(), continued.read_bytes())):
        assert list(map(len, new.split(b"\n"))) == list(map(len, old.split(b"\n")))
        assert len(records(new)) == len(records(old))
    append(continued, b"\n" + driver.prompt("Go on"))
    box.afterlog("sweep")
    assert (len(records(box.copy())), box.versions()) == (9, [])
    assert "None of the agents'" in purge(box, "--dry-run")


def test_a_chat_that_is_one_document_and_a_second_transcript_make_no_version(box):
    gemini, claude, secret = Gemini(box, OTHER), Claude(box), box.secret()
    messages = [{"id": "1", "timestamp": "2026-09-21T14:13:20.000Z", "type": "user", "content": f"Use {secret}"}]
    chat = write(gemini.source.with_suffix(".json"), json.dumps({"sessionId": OTHER, "messages": messages}, indent=2))
    thinking = [{"type": "thinking", "thinking": secret, "signature": "c2ln"}]
    age(write(claude.second_source(), claude._record("assistant", thinking)), 1)
    claude.begin(claude.turn(secret, "Done"))
    box.afterlog("sweep", "--all")
    before = box.versions()

    purge(box, "--yes")

    assert holders(box, secret) == []
    document = json.loads(chat.read_bytes())
    document["messages"].append({**messages[0], "id": "2", "content": "Go on"})
    write(chat, json.dumps(document, indent=2))
    box.afterlog("sweep")
    assert (len(records(box.copy(session=OTHER))), box.versions(OTHER), box.versions()) == (3, [], before)


def test_databases_lose_it_from_rows_text_indexes_and_free_pages(box):
    secret, deleted, own = box.secret(), box.secret(), box.secret()
    home = box.home / ".codex"
    state = database(
        home / "state_5.sqlite",
        'CREATE TABLE "odd ""name" (a TEXT, b INT, body BLOB, PRIMARY KEY (a, b)) WITHOUT ROWID',
        f"""INSERT INTO "odd ""name" VALUES ('k', 1, CAST('{secret}' AS BLOB)), ('k', 2, x'00ff')""",
        "CREATE TABLE messages (id INTEGER PRIMARY KEY, text TEXT)",
        f"INSERT INTO messages VALUES (1, '{'padding ' * 2000}{secret} café')",
        "CREATE VIRTUAL TABLE by_reference USING fts5(text, content='messages', content_rowid='id')",
        "INSERT INTO by_reference(by_reference) VALUES ('rebuild')",
        "CREATE VIRTUAL TABLE with_rows USING fts5(text)",
        f"INSERT INTO with_rows VALUES ('hello {secret}')",
        "CREATE TABLE remote_control_enrollments (token TEXT)",
        f"INSERT INTO remote_control_enrollments VALUES ('{own}')",
    )
    logs = database(
        home / "logs_2.sqlite",
        "CREATE TABLE logs (body)",
        f"INSERT INTO logs VALUES ('ran {deleted} once')",
        "PRAGMA wal_checkpoint(TRUNCATE)",
        "DELETE FROM logs",
    )
    query(logs, "SELECT 1 FROM logs")
    write(home / "queue_1.sqlite", b"SQLite format 3\0 and no more")

    assert "queue_1.sqlite: could not be searched" in purge(box, "--yes", code=1)

    assert holders(box, secret) + holders(box, deleted) == []
    assert query(state, "PRAGMA integrity_check") == [("ok",)]
    assert query(state, 'SELECT body FROM "odd ""name"') == [(MARKER.encode(),), (b"\0\xff",)]
    assert query(state, "SELECT text FROM with_rows('hello')") == [(f"hello {MARKER}",)]
    assert query(state, "SELECT rowid FROM by_reference('café')") == [(1,)]
    assert query(state, "SELECT token FROM remote_control_enrollments") == [(own,)]
    (home / "queue_1.sqlite").unlink()
    assert "None of the agents'" in purge(box, "--yes")


def test_a_fingerprint_from_the_plan_can_be_chosen_or_dismissed_though_no_session_held_it(box):
    leaked, alarm, later = box.secret(), box.secret(), expand("{alnum:18}7", box.rng)
    files = [
        write(box.claude / "history.jsonl", jsonl({"display": f"DB_PASSWORD={later}"})),
        write(box.claude / "paste-cache/1.txt", leaked),
        write(box.claude / "paste-cache/2.txt", alarm),
    ]
    bare = write(box.claude / "debug/1.txt", f"tried {later}")
    digests = {row["file"]: row["fingerprints"][0][:8] for row in box.json("purge", "--dry-run")}
    password, _, dismissed = (digests[str(path)] for path in files)

    told = purge(box, "--yes", password)
    assert f"so note them now:\n  {password}  Password" in told
    assert (holders(box, later), bare.read_text()) == ([], "tried [REDACTED:password]")
    assert files[1].read_text() == leaked

    box.afterlog("secrets", "--not-secret", dismissed)
    purge(box, "--yes")
    assert [path.read_text() for path in files[1:]] == [MARKER, alarm]


def test_it_asks_before_it_changes_the_archive_alone(box):
    driver, value = Claude(box), box.known_value()
    driver.begin(driver.turn(f"it is {value}", "Done"))
    driver.capture()
    driver.source.unlink()

    assert "in the archive" in purge(box, "--dry-run", "-", stdin=value.encode())
    with box.start("bin/afterlog", "purge", "-", start_new_session=True) as process:  # with no terminal to answer at
        assert b"nothing was changed" in process.communicate(value.encode())[1]
    assert value.encode() in box.copy()

    purge(box, "--yes", "-", stdin=value.encode())
    assert holders(box, value) == []


def test_it_owns_up_to_a_short_value_and_to_a_file_s_name(box):
    driver, short, secret = Claude(box), expand("Z{lower:3}9!q", box.rng), box.secret()
    driver.begin(driver.turn(f"DB_PASSWORD={short}", f"I used {short} and {secret}"))
    named = write(box.claude / f"plans/{secret}.md", "a plan")

    told = purge(box, "--yes", code=1)
    assert "may be left where no rule sees them, until: afterlog purge --ask" in told
    assert f"plans/{MARKER}.md: its name holds a secret" in told

    named.unlink()
    assert "may be left" not in purge(box, "--yes", "-", stdin=short.encode())
    assert holders(box, short) == []


def test_misuse_changes_nothing_and_repeats_no_value(box):
    driver, secret = Claude(box), box.secret()
    driver.begin(driver.turn(secret, "Done"))

    assert "use --ask" in purge(box, "--yes", secret, code=1)
    assert secret.encode() not in box.run("bin/afterlog", "secrets", "--ask", secret, code=2).stderr
    purge(box, "--yes", "--jq", ".[", code=2)
    assert secret in driver.source.read_text()

    write(box.config / "pii.json", "{")
    assert "agents' 1 file holds" not in purge(box, "--yes", code=1)


def test_a_second_home_is_named_with_the_way_to_it(box):
    driver, secret, second = Claude(box), box.secret(), box.home / "work"
    driver.begin(driver.turn(secret, "Done"))
    moved = second / driver.source.relative_to(box.claude)
    box.claude.rename(second)
    box.capture(env={"CLAUDE_CONFIG_DIR": str(second)}, transcript_path=str(moved))

    assert "CLAUDE_CONFIG_DIR" in purge(box, "--yes", code=1)
    box.afterlog("purge", "--yes", env={"CLAUDE_CONFIG_DIR": str(second)})
    assert holders(box, secret) == []
