"""What push will not send, what pull will not take, and remotes that cannot be used."""

import json
import os
import secrets
import shutil

import pytest
from hosts import Remote, data, mentions

from sandbox import SESSION, TRANSCRIPT, append, tree, write

LEDGER = "_claude_Stop.jsonl"


def test_a_finding_holds_back_its_session_alone(a, folder):
    write(a.side("tool-results/ACME-111111.txt"), "output")
    a.work()
    a.work(text="ticket ACME-123456")
    a.work("clean")
    for session, note in ((SESSION, "ACME-654321"), ("clean", "")):
        a.capture("SessionStart", session, source="startup", note=note)
    write(a.config / "pii.json", json.dumps({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    said = a.push(folder, code=1)
    assert f"{SESSION}/{TRANSCRIPT}:3: refused: holds a secret: acme; run: afterlog rescrub {SESSION}" in said
    assert "its name holds a secret" in said and "data/session_starts_all.jsonl:1: " in said
    assert "1 updated, 0 unchanged, 1 refused" in said and "ACME-" not in said
    assert mentions(folder.path, "ACME-") == mentions(a.state, "ACME-") == []
    assert "a/alice/data/session_starts_all.jsonl" in mentions(folder.path, "clean")
    a.afterlog("rescrub")
    a.push(folder)
    assert data(folder.file("")) == data(a.root / SESSION)


@pytest.mark.parametrize("name", [TRANSCRIPT, LEDGER, "notes.txt", "../data/terminal_bindings.jsonl"])
def test_what_another_tool_wrote_waits_for_a_sweep(a, folder, name):
    a.work()
    a.capture("SessionStart", source="startup")
    append(a.path(name), json.dumps({"session_id": SESSION, "by": "another tool"}).encode() + b"\n")
    said = a.push(folder, code=1)
    assert "something else has written to it" in said and "run: afterlog sweep" in said
    assert mentions(folder.path, "another tool") == []
    a.afterlog("sweep", *[SESSION] * ("data" not in name))
    a.push(folder)
    assert mentions(folder.path, "another tool")


def test_a_file_whose_name_cannot_travel_is_left_out_and_named(a, b, folder):
    for name in ("readme", "#; [odd] *näme\\ ", "-x"):
        write(a.side(f"tool-results/{name}"), name)
    a.work()
    a.push(folder)
    for name in ("README", "two\nlines"):
        write(a.side(f"tool-results/{name}"), name)
    a.work()
    said = a.push(folder)
    assert "README: not pushed" in said and "two\\nlines: not pushed" in said
    b.pull(folder)
    assert sorted(os.listdir(b.pulled(a) / "tool-results")) == ["#; [odd] *näme\\ ", "-x", "readme"]
    b.assert_sound()


def test_a_manifest_is_not_trusted(a, b, folder):
    names = ["../../../../escaped", "/escaped", "a//b", "two\nlines", "\x1b[2Jx", "\udc80", "x" * 300, ".books.json"]
    names += [".LOCK", ".staging/intent", f".{TRANSCRIPT}.offset", "Session.JSON", "session.json/x", "trace.log"]
    names += [TRANSCRIPT.upper(), f"{TRANSCRIPT}/x"]
    changes = [lambda m, name=name: m["pushed"].update({name: m["pushed"][TRANSCRIPT]}) for name in names]
    changes += [
        lambda m: m.update(format=2),
        lambda m: m.update(session_id="another"),
        lambda m: m.update(pushed=[]),
        lambda m: m.update(cleaned_at=7),
        lambda m: m.update(padding=" " * (64 << 20)),
        lambda m: m["pushed"].pop(TRANSCRIPT),
        lambda m: m["pushed"][TRANSCRIPT].update(size="big"),
        lambda m: m["files"][TRANSCRIPT].update(findings=[7]),
    ]
    for session in ("sound", *(f"s{number}" for number in range(len(changes)))):
        write(a.source(session), a.turns())
    a.afterlog("sweep", "--all")
    a.push(folder)
    for number, change in enumerate(changes):
        folder.edit_manifest(change, f"s{number}")
    said = b.pull(folder, code=1)
    assert said.count("refused: its manifest on the remote") == len(changes) - 1
    assert "upgrade afterlog" in said and "over the limit" in said and "\x1b" not in said
    assert os.listdir(b.root / ".fleet/a/alice") == ["sound"]
    assert list(b.top.rglob("escaped")) == []


def test_a_newer_format_on_the_remote_is_not_overwritten(a, folder):
    a.work()
    a.push(folder)
    folder.edit_manifest(lambda manifest: manifest.update(format=2))
    before = tree(folder.file(""))
    a.work()
    assert "upgrade afterlog" in a.push(folder, code=1)
    assert tree(folder.file("")) == before


def test_odd_folders_and_unlisted_files_are_not_taken(a, b, folder):
    a.work()
    a.work("twin")
    a.push(folder)
    write(folder.file("unlisted.txt"), "x")
    shutil.copytree(folder.file("", "twin"), folder.file("", "TWIN"))
    for owner in (".hidden/alice", "x/\x1b[2J", "c/alice", "C/alice"):
        shutil.copytree(folder.path / "a/alice", folder.path / owner)
    said = b.pull(folder, code=1)
    assert said.count("only in case") == 4 and said.count("a host's name and a user's must") == 2
    assert "\x1b" not in said
    assert set(b.root.glob(".fleet/*/*/*")) == {b.pulled(a), b.pulled(a, "data")}
    b.assert_mirrors(a)


@pytest.mark.parametrize("name", [TRANSCRIPT, LEDGER, "../data/terminal_bindings.jsonl"])
@pytest.mark.parametrize("is_link", [False, True])
def test_a_file_that_does_not_match_leaves_the_earlier_copy(a, b, folder, name, is_link, tmp_path):
    a.work()
    a.push(folder)
    b.pull(folder)
    a.work()
    a.capture("SessionStart", source="startup")
    a.push(folder)
    path, here = folder.file(name), b.pulled(a, "data" if "data" in name else SESSION)
    before = data(here)
    if is_link:
        path.symlink_to(path.rename(tmp_path / "elsewhere"))
    else:
        write(path, path.read_bytes().swapcase())
    assert f"{path.name} on the remote does not match" in b.pull(folder, code=1, env={"RCLONE_COPY_LINKS": "true"})
    assert data(here) == before


def test_pull_does_not_write_through_a_link(a, b, folder, tmp_path):
    a.work()
    a.push(folder)
    (b.root / ".fleet").mkdir(parents=True)
    (tmp_path / "elsewhere").mkdir()
    (b.root / ".fleet/a").symlink_to(tmp_path / "elsewhere")
    assert "is a symlink" in b.pull(folder, code=1)
    assert os.listdir(tmp_path / "elsewhere") == []


def test_a_missing_rclone(a, folder):
    for verb in ("push", "pull"):
        assert "needs the rclone program" in a.sync(verb, folder, code=1, env={"PATH": str(a.tmp)})


def test_bad_remotes(a, tmp_path):
    a.work()
    write(a.home / ".config/rclone/rclone.conf", f"[inner]\ntype = alias\nremote = {a.root}/x\n")
    (tmp_path / "link").symlink_to(a.root)
    before = tree(a.root)
    for verb in ("push", "pull"):
        assert "nowhere:x: rclone says" in a.sync(verb, "nowhere:x", code=1)
        assert "not a directory" in a.sync(verb, write(tmp_path / "file", ""), code=1)
        assert "REMOTE is empty" in a.sync(verb, "", code=2)
        for inside in ("archive", tmp_path / "link/x", "inner:y"):
            assert "inside the archive" in a.sync(verb, inside, code=1)
    assert "holds the archive" in a.push(a.top, code=1)
    assert "no such folder" in a.pull(tmp_path / "absent", code=1)
    assert tree(a.root) == before


def test_a_remote_that_begins_with_a_hyphen(a, b):
    a.work()
    a.push("--dry-run", env={"RCLONE_DRY_RUN": "true", "RCLONE_EXCLUDE": "*.jsonl"})
    b.pull(a.top / "--dry-run")
    b.assert_mirrors(a)


def test_credentials_are_never_repeated(a, s3, bucket, closed_port, tmp_path):
    a.work()
    wrong = secrets.token_hex(12)
    said = a.push(bucket) + a.pull(bucket)
    for change, cause in (
        ({"secret_access_key": wrong}, "403"),
        ({"endpoint": f"'http://me:{wrong}@127.0.0.1:{closed_port}'"}, "connection refused"),
        ({"chunk_size": wrong}, "chunk_size"),
    ):
        for verb in ("push", "pull"):
            said += (last := a.sync(verb, Remote.on_s3(s3 | change, "bucket", tmp_path), code=1))
            assert cause in last
    said += a.push(f":s3,secret_access_key='{wrong}:bucket", code=2)
    said += (last := a.pull(Remote.on_s3(s3, "absent", tmp_path), code=1))
    assert ":s3:absent: there is no such folder or bucket" in last
    for private in (wrong, s3["secret_access_key"], s3["access_key_id"]):
        assert private not in said
        assert mentions(a.home, private) == mentions(a.root, private) == []


def test_the_hosts_name(a, folder):
    for name in ("../x", "two words", "x" * 65):
        assert "AFTERLOG_HOST must be" in a.push(folder, code=1, env={"AFTERLOG_HOST": name})
    assert "set USER" in a.push(folder, code=1, env={"USER": "../x"})
    a.claude.mkdir()
    a.afterlog("install", "--yes", "--no-sweep")
    del a.env["AFTERLOG_HOST"]
    a.work()
    a.push(folder)
    assert os.listdir(folder.path) == ["a"]
