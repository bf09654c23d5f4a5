"""A remote that the first release pushed to opens whole, and push and pull go on from it. Needs rclone."""

import pytest

from compatibility import frozen, interface, story
from compatibility.frozen import FIXTURE
from compatibility.story import AGENTS, CLAUDE, CODEX, HOMEMADE, PULLED, REFUSED, REMOTE
from drivers import Claude
from sandbox import TRANSCRIPT, Sandbox, tree, write


@pytest.fixture
def folder(box):
    frozen.unpack("remote", box.top / "remote")
    return box.top / "remote"


@pytest.fixture
def laptop(inherited, folder):
    story.connect(inherited, folder)
    return inherited


@pytest.fixture
def other(tmp_path, rule_cache):
    sandbox = Sandbox(tmp_path.resolve(), rule_cache)
    yield sandbox
    sandbox.close()


def pushed(folder, session=CLAUDE):
    return folder / "archive/laptop/alice" / session


def outcomes(box, verb):
    return {row["session_id"]: row["outcome"] for row in box.json(verb, REMOTE)}


def data(top):
    return {name: content for name, content in tree(top).items() if "/." not in name}


def test_no_flag_field_or_file_of_push_and_pull_is_gone(box, other):
    assert sorted(set(frozen.recorded("interface")["fleet"]) - interface.fleet(box, other)) == []


def test_a_new_host_pulls_all_of_it(other, folder):
    story.move_in(other, "new")
    story.connect(other, folder)
    other.afterlog("pull", REMOTE)
    pulled = data(other.root / ".fleet")
    for name, content in data(FIXTURE / "remote/archive").items():
        if "/tombstones/" in name:
            assert name in pulled
        elif not name.endswith("/data/session.json"):
            assert pulled[name] == content
    assert {row["session_id"] for row in other.json("list")} == {*AGENTS, HOMEMADE, PULLED, REFUSED}
    other.assert_sound()


def test_nothing_is_sent_or_fetched_again(laptop, folder):
    times = {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}
    assert outcomes(laptop, "push") == outcomes(laptop, "pull") == {}
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()} == times
    assert data(laptop.root) == data(FIXTURE / "archive")


def test_the_last_pushs_notes_tell_that_a_file_was_altered_there(laptop, folder):
    copy = pushed(folder, CODEX) / TRANSCRIPT
    write(copy, copy.read_bytes().replace(b"Water", b"Later"))
    assert outcomes(laptop, "push") == {CODEX: "updated"}
    assert copy.read_bytes() == laptop.copy(session=CODEX)


def test_growth_a_rescrub_and_a_forget_reach_it(laptop, folder):
    claude = Claude(laptop, CLAUDE, count=100)
    claude.go_on(claude.prompt("Go on"))
    claude.capture()
    # The transcript, the ledger of Stop, and a binding line in two places.
    assert {row["session_id"]: row["files"] for row in laptop.json("push", REMOTE)} == {CLAUDE: 3, "data": 1}
    assert (pushed(folder) / TRANSCRIPT).read_bytes() == laptop.copy(session=CLAUDE)

    laptop.run("bin/afterlog", "rescrub", CLAUDE, stdin=b"rake the leaves")
    laptop.afterlog("forget", "--yes", CODEX)
    assert outcomes(laptop, "push").items() >= {CLAUDE: "updated", CODEX: "forgotten"}.items()
    assert not any(b"rake the leaves" in content for content in tree(folder).values())
    assert tree(pushed(folder, CODEX)) == {}


def test_a_pulled_copy_follows_its_owner(laptop, other, folder):
    story.move_in(other, "desk")
    story.connect(other, folder)
    claude = Claude(other, PULLED, count=100)
    write(claude.source, (folder / "archive/desk/alice" / PULLED / TRANSCRIPT).read_bytes() + claude.prompt("Go on"))
    other.afterlog("pull", REMOTE)
    claude.capture()
    other.afterlog("push", REMOTE)
    assert outcomes(laptop, "pull")[PULLED] == "updated"
    pulled = laptop.root / ".fleet/desk/alice" / PULLED
    assert (pulled / TRANSCRIPT).read_bytes() == other.masked(claude.source.read_bytes())
    assert not (pulled / "versions").exists()
    laptop.assert_sound()
