"""Two real users on one root that their group shares."""

import os
import shutil
import stat
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sandbox import CHECKOUT, Sandbox, append, jsonl, records, tree, write

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")

GROUP, UIDS = 61000, (61001, 61002)
STARTS = "session_starts_all.jsonl"


@pytest.fixture(scope="module")
def public():
    """The programs and their Python, where any user can read them: the real ones may be in a private home."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:  # TMPDIR may be private too
        top = Path(name).resolve()
        for part in ("bin", "hooks", "lib"):
            shutil.copytree(CHECKOUT / part, top / part)
        library = top / f".venv/lib/python{sysconfig.get_python_version()}"
        unused = ("test", "site-packages", "config-*", "idlelib", "*.opt-?.pyc", "mypy*", "pip")
        shutil.copytree(sysconfig.get_path("stdlib"), library, ignore=shutil.ignore_patterns(*unused))
        shutil.copytree(
            sysconfig.get_path("purelib"), library / "site-packages", ignore=shutil.ignore_patterns(*unused)
        )
        for pattern in ("libpython*.so*", "libexpat.so*"):
            for shared in Path(sys.base_prefix, "lib").glob(pattern):
                shutil.copy(shared, library.parent)
        (top / ".venv/bin").mkdir()
        shutil.copy(sys.executable, top / ".venv/bin/python")
        for path in (top, *top.rglob("*")):
            path.chmod(0o755)
        yield top


class User(Sandbox):
    def __init__(self, public, top, root, uid):
        super().__init__(top / str(uid), public / f"cache-{uid}", checkout=public)
        self.uid, self.root = uid, root
        self.rng.seed(uid)
        self.env |= {"AFTERLOG_ROOT": str(root), "USER": f"user{uid}", "LD_LIBRARY_PATH": str(public / ".venv/lib")}
        (cache := Path(self.env["XDG_CACHE_HOME"])).mkdir(exist_ok=True)
        for path in (cache, self.top, self.home, self.project, self.tmp):
            os.chown(path, uid, uid)

    def start(self, *arguments, **options):
        return super().start(*arguments, user=self.uid, group=self.uid, extra_groups=[GROUP], umask=0o077, **options)

    def has_session(self, session):
        self.claude.mkdir(exist_ok=True)
        write(self.source(session), self.turns())
        write(self.side("tool-results/a.txt", session), self.secret())
        for path in (self.claude, *self.claude.rglob("*")):
            os.chown(path, self.uid, self.uid)


@pytest.fixture(params=[0o2770, 0o770], ids=["setgid", "plain"])
def users(public, request):
    top = Path(tempfile.mkdtemp(dir=public))
    top.chmod(0o755)
    (root := top / "archive").mkdir()
    os.chown(root, 0, GROUP)
    root.chmod(request.param)
    both = [User(public, top, root, uid) for uid in UIDS]
    yield both
    for user in both:
        user.close()


def test_both_write_the_shared_ledger(users):
    starts = [(user, f"s{user.uid}-{number}") for number in range(4) for user in users]
    with ThreadPoolExecutor(len(starts)) as pool:
        list(pool.map(lambda start: start[0].capture("SessionStart", start[1]), starts))
    logged = [event["session_id"] for event in records(users[0].copy(STARTS, "data"))]
    assert sorted(logged) == sorted(session for _, session in starts)


def test_files_follow_the_root_s_group_and_mode(users):
    first, second = users
    first.has_session("first")
    append(first.source("first"), first.bulk(3))
    first.capture("SessionStart", "first")
    write(first.source("first"), first.turns())
    first.capture("Stop", "first")
    for path in first.root.rglob("*"):
        status = path.stat()
        assert (status.st_gid, stat.S_IMODE(status.st_mode) & 0o777) == (GROUP, 0o770 if path.is_dir() else 0o660), path
    assert second.afterlog("show", "first", "--raw").encode() == first.copy(session="first")
    second.assert_sound()


def test_each_touches_only_their_own_sessions(users):
    first, second = users
    first.has_session("first")
    first.capture("Stop", "first")
    before = tree(first.root / "first")
    for session in ("first", "second"):
        second.has_session(session)
    assert "another user" in second.hook("Stop", "first")
    second.afterlog("sweep", "--all")
    second.assert_current("second")
    assert tree(first.root / "first") == before
    assert {row["session_id"]: row["user"] for row in first.json("list")} == {
        "first": first.env["USER"],
        "second": second.env["USER"],
    }


def test_a_folder_closed_to_us_stops_no_command(users):
    first, second = users
    first.has_session("first")
    first.capture("Stop", "first")
    (first.root / "first").chmod(0o700)
    second.has_session("second")
    second.capture("Stop", "second")
    assert [row["session_id"] for row in second.json("list")] == ["second"]
    for command in ("sweep", "status", "verify"):
        second.afterlog(command)


def test_one_finishes_what_the_other_left_half_done(users):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    first, second = users
    first.capture("SessionStart", "first")
    staged = first.root / "data/.staging/1"
    first.wrapper = ["strace", "-f", "-o", os.devnull, "-P", staged, "-e", "inject=/^rename:signal=KILL"]
    first.hook("SessionStart", "killed")
    assert staged.exists()
    second.capture("SessionStart", "second")
    assert [event["session_id"] for event in records(second.copy(STARTS, "data"))] == ["first", "second"]


def test_a_shared_ledger_that_other_hooks_began_is_taken_over(users):
    first, second = users
    ledger = write(first.path(STARTS, "data"), jsonl({"session_id": "old", "note": first.secret()}))
    for path, mode in ((ledger.parent, 0o770), (ledger, 0o660)):
        os.chown(path, first.uid, GROUP)
        path.chmod(mode)
    for user in (second, first):
        user.capture("SessionStart", f"s{user.uid}")
    assert [event["session_id"] for event in records(ledger.read_bytes())] == ["old", "s61002", "s61001"]
