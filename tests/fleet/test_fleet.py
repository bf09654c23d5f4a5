"""Several hosts and one remote: what travels, and what can be done with it afterwards."""

import json
import os
import pty
import re
import shutil
import stat
from contextlib import suppress
from pathlib import Path

import duckdb
import pytest
from hosts import data, mentions

from sandbox import CHECKOUT, SESSION, TRANSCRIPT, append, jsonl, records, tree, write
from shapes import CODEX, HELPER, codex_says, finding, rollout, spawned_by


def reply(name, output):
    usage = {"input_tokens": 1, "output_tokens": output, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 3}
    message = {"id": name, "model": "m", "usage": usage}
    return jsonl({"type": "assistant", "message": message, "timestamp": f"2026-12-01T10:00:{output:02}.000Z"})


def test_a_subagent_with_a_folder_of_its_own_travels_and_goes_with_its_session(host, remote):
    a, b = host("a"), host("b")
    rollout(a, codex_says("delegate the tests"))
    rollout(a, codex_says("two lemur tests fail", role="assistant"), session=HELPER, **spawned_by(CODEX))
    a.afterlog("sweep", "--all")
    a.push(remote)
    b.pull(remote)
    assert b.listed() == [(CODEX, "a")] and finding(b, "lemur") == [CODEX] and "lemur" in b.afterlog("show", HELPER)
    a.afterlog("forget", "-y", CODEX)
    a.push(remote)
    b.pull(remote)
    assert not any(b.pulled(a, session).exists() for session in (CODEX, HELPER))


def test_three_hosts_push_at_once_and_each_sees_all(host, remote):
    fleet = [host(name) for name in "abc"]
    for each in fleet:
        each.capture("SessionStart", f"of-{each.name}", source="startup")
        each.work(f"of-{each.name}", f"said on {each.name}")
    pushes = [each.start("bin/afterlog", "push", str(remote)) for each in fleet for _ in range(2)]
    said = [process.communicate(timeout=120) for process in pushes]
    assert [process.returncode for process in pushes] == [0] * 6, said
    assert sum(b"1 updated" in stdout for stdout, _ in said) == 3

    for each in fleet:
        for process in [each.start("bin/afterlog", "pull", str(remote)) for _ in range(2)]:
            said = process.communicate(timeout=120)
            assert process.returncode == 0, said
        assert each.listed() == [("of-a", "a"), ("of-b", "b"), ("of-c", "c")]
        assert sorted(os.listdir(each.root / ".fleet")) == sorted({*"abc"} - {each.name})
    a, b, c = fleet
    a.assert_mirrors(b, "of-b")
    assert a.listed("--host", "c") == [("of-c", "c")]
    assert {(row["session_id"], row["host"]) for row in a.json("grep", "said on", "--host", "b")} == {("of-b", "b")}
    assert a.afterlog("grep", "said on c").startswith("of-c  c  ")
    assert sorted(row["host"] for row in a.json("panes", "--all")) == ["a", "b", "c"]
    assert [row["session_id"] for row in a.json("panes", "--all", "--host", "c")] == ["of-c"]
    assert "3 sessions checked: all sound" in a.afterlog("verify")

    before = remote.names()
    assert "0 updated" in a.push(remote)
    assert remote.names() == before


def test_the_remote_has_plain_files_and_no_bookkeeping(a, b, folder):
    write(a.side("tool-results/long one.txt"), "output")
    a.work()
    a.capture("SessionStart", source="startup")
    a.push(folder)
    expected = {f"{SESSION}/{name}": content for name, content in data(a.root / SESSION).items()}
    expected |= {f"data/{name}": content for name, content in data(a.root / "data").items()}
    found = tree(folder.path / "a/alice")
    assert found.keys() - expected.keys() == {f"{SESSION}/session.json", "data/session.json"}
    assert {name: found[name] for name in expected} == expected
    b.pull(folder)
    assert [row["sessions"] for row in b.json("secrets")] == [[SESSION]] * 2


def test_only_what_changed_moves_in_a_few_calls(a, b, remote):
    for number in range(12):
        write(a.source(f"s{number}"), a.turns())
    a.afterlog("sweep", "--all")
    a.push(remote)
    assert len(a.calls()) == 10
    b.pull(remote)
    assert len(b.calls()) == 5
    write(a.config / "pii.json", "broken, so that any scan would be refused")
    for each, verb in ((a, "push"), (b, "pull")):
        assert "12 sessions: 0 updated, 12 unchanged" in each.sync(verb, remote)
    assert a.calls() == ["backend", "lsf", "lsjson", "lsf"]  # the last looks for this machine's earlier names
    assert b.calls() == ["backend", "lsf", "lsjson"]
    (a.config / "pii.json").unlink()

    append(a.source("s3"), a.line("user", "more"))
    a.afterlog("sweep")
    report = {"host": "a", "user": "alice", "session_id": "s3", "outcome": "updated", "files": 1, "faults": []}
    for each, verb in ((a, "push"), (b, "pull")):
        assert records(each.sync(verb, remote, "--json").encode()) == [report | {"bytes": len(a.copy(session="s3"))}]
    b.assert_mirrors(a, "s3")

    shutil.rmtree(a.state)
    assert "0 updated" in a.push(remote)


def test_a_dry_run_changes_nothing(a, b, folder):
    a.work()
    a.capture("SessionStart", source="startup")
    assert f"a/alice/{SESSION}: " in a.push(folder, "--dry-run")
    assert not folder.path.exists()
    a.push(folder)
    assert "1 updated" in b.pull(folder, "--dry-run")
    assert not b.root.exists()
    b.pull(folder)
    a.afterlog("forget", "--yes", SESSION)
    before = tree(folder.path), tree(b.root)
    assert "1 forgotten" in a.push(folder, "--dry-run")
    assert tree(folder.path) == before[0]
    a.push(folder)
    assert "1 forgotten" in b.pull(folder, "--dry-run")
    assert tree(b.root) == before[1]


def test_progress_shows_on_a_terminal(a, folder):
    a.work()
    ours, theirs = pty.openpty()
    with a.start("bin/afterlog", "push", str(folder), env={"TERM": "xterm"}, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    assert b"Scanning" in shown and b"Sending" in shown


def test_a_session_goes_on_at_another_host_and_counts_once(a, b, folder):
    write(a.source(), a.turns() + reply("x", 10))
    a.capture()
    a.push(folder)
    b.pull(folder)
    write(b.config / "pii.json", json.dumps({"patterns": {"late": {"regex": "goes on"}}}))
    b.afterlog("restore", SESSION)
    (source,) = b.claude.glob(f"projects/*/{SESSION}.jsonl")
    assert source.read_bytes().count(b"goes on") == 2  # as it was pushed, and not put through other rules
    (b.config / "pii.json").unlink()
    append(source, reply("y", 20))
    b.capture(transcript_path=str(source))
    b.push(folder)
    a.pull(folder)
    for each in (a, b):
        assert each.listed() == [(SESSION, "b")]
        assert [row["output_tokens"] for row in each.json("usage", "--by", "total")] == [30]
        each.assert_sound()


def test_the_query_in_the_docs(a, b, folder, monkeypatch):
    write(a.side("subagents/agent-1.jsonl", "one"), reply("sub", 4))
    write(a.source("one"), a.turns() + reply("x", 1) + reply("x", 10) + b"not JSON\n" + reply("dropped", 5))
    a.capture(session="one")
    write(a.source("one"), a.turns() + reply("x", 10) + reply("y", 20))
    a.capture(session="one")
    write(a.source("two"), reply("only on a", 7))
    a.capture(session="two")
    write(b.source("one"), reply("x", 10) + reply("y", 20) + reply("z", 30))
    write(b.source("fork"), reply("x", 10) + reply("w", 40) + reply("none", 0).replace(b'"m"', b'"<synthetic>"'))
    b.afterlog("sweep", "--all")
    for each in (a, b):
        each.push(folder)
    write(folder.path / "a/alice/.incoming/cut-off" / TRANSCRIPT, reply("uncommitted", 50))
    (query,) = re.findall(r"```sql\n(.*?)```", (CHECKOUT / "docs/fleet.md").read_text(), re.DOTALL)
    monkeypatch.chdir(folder.path)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        assert database.execute(query).fetchall() == [("2026-12-01", "m", 7, 7, 116, 14, 21)]
    a.pull(folder)
    assert {row["key"]: row["output_tokens"] for row in a.json("usage", "--by", "host")} == {"a": 7, "b": 109}


@pytest.mark.parametrize(("mode", "files", "folders"), [(0o700, 0o600, 0o700), (0o2770, 0o660, 0o2770)])
def test_modes_follow_the_root_and_the_remote(a, b, folder, mode, files, folders):
    write(a.side("tool-results/x.txt"), "output")
    a.work()
    for top in (b.root, folder.path):
        top.mkdir()
        top.chmod(mode)
    a.push(folder)
    b.pull(folder)
    for top in (b.root, folder.path):
        assert {(p.is_dir(), stat.S_IMODE(p.stat().st_mode)) for p in top.rglob("*")} == {
            (False, files),
            (True, folders),
        }


def test_on_a_shared_root_only_this_users_sessions_go(a, folder):
    """Needs root, to give files away."""
    a.root.mkdir()
    a.root.chmod(0o2770)
    for name in ("mine", "theirs", "they-forgot"):
        a.work(name)
        a.capture("SessionStart", name, source="startup")
    a.afterlog("forget", "--yes", "they-forgot")
    for path in (a.root / "theirs", a.root / "data/tombstones/they-forgot"):
        os.chown(path, 4242, -1)
    a.push(folder)
    assert mentions(folder.path, "theirs") == mentions(folder.path, "they-forgot") == []
    assert "a/alice/data/session_starts_all.jsonl" in mentions(folder.path, "mine")


def test_verify_checks_pulled_copies_and_pull_mends_them(a, b, folder):
    a.work()
    a.capture("SessionStart", source="startup")
    a.push(folder)
    b.pull(folder)
    ledger = b.pulled(a) / "_claude_Stop.jsonl"
    write(ledger, ledger.read_bytes().replace(b"Stop", b"Spot"))
    os.truncate(b.pulled(a) / TRANSCRIPT, 10)
    os.truncate(b.pulled(a, "data") / "terminal_bindings.jsonl", 10)
    faults = b.json("verify", code=1)
    assert {(fault["pulled_from"], fault["file"]) for fault in faults} == {
        ("a/alice", name) for name in (ledger.name, TRANSCRIPT, "terminal_bindings.jsonl")
    }
    assert b"run: afterlog pull" in b.run("bin/afterlog", "list", code=1).stderr
    b.pull(folder)
    b.assert_mirrors(a)
    b.assert_mirrors(a, "data")
    b.assert_sound()


def test_search_covers_pulled_sessions_and_its_index_loses_what_a_pull_masks(a, b, folder):
    a.work(text="the word is zq7walrus42x")
    a.push(folder)
    b.pull(folder)
    assert [(row["session_id"], row["host"]) for row in b.json("search", "zq7walrus42x")] == [(SESSION, "a")]
    cache = Path(b.env["XDG_CACHE_HOME"])
    assert mentions(cache, "q7walrus42x")
    a.env["XDG_CACHE_HOME"] = str(a.top / "cache")
    a.rescrub("zq7walrus42x")
    a.push(folder)
    assert mentions(cache, "q7walrus42x")
    b.pull(folder)
    assert mentions(cache, "q7walrus42x") == []
