"""A transfer that is cut off shows as the session before it or after it, and the next run mends it."""

import fcntl
import os
import shutil
import signal
from itertools import count

from hosts import data, mentions, roll_back

from sandbox import SESSION, TRANSCRIPT, append, tree, wait_for, write

SLOW = {"RCLONE_BWLIMIT": "200k"}


def assert_tidy(each):
    assert not (each.state / "transfer").exists()
    assert [*each.tmp.iterdir(), *each.root.rglob(".staging")] == []


def kill_when(each, verb, remote, condition):
    with each.start("bin/afterlog", verb, str(remote), env=SLOW, start_new_session=True) as process:
        try:
            wait_for(condition, "the transfer to be under way")
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL


def test_a_push_interrupted_at_any_step(host, a, folder, tmp_path):
    value = "only-the-owner-knows"
    write(a.side(f"tool-results/{value}.txt"), "output")
    a.work(text=value)
    a.push(folder)
    before = data(a.root / SESSION)
    shutil.copytree(folder.path, tmp_path / "saved")
    a.work()
    a.rescrub(value)
    after, seen = data(a.root / SESSION), []
    a.push(folder)
    for step in range(4, len(a.calls()) + 1):
        roll_back(folder.path, tmp_path / "saved")
        shutil.rmtree(a.state / "remotes")
        a.push(folder, code=-signal.SIGKILL, env={"DIE_AT": str(step)})
        (fresh := host("b")).pull(folder)
        seen.append([before, after].index(data(fresh.pulled(a))))
        a.push(folder)
        assert data(folder.file("")) == after
        assert sorted(os.listdir(folder.path / "a/alice")) == [SESSION, "data"]
        assert_tidy(a)
    assert seen == sorted(seen) and {*seen} == {0, 1}


def test_transfers_killed_midway(host, a, b, remote):
    a.work()
    a.push(remote)
    b.pull(remote)
    before = data(a.root / SESSION)
    append(a.source(), a.bulk(24))
    a.work()
    write(a.source("new"), a.bulk(1))
    a.capture(session="new")

    kill_when(a, "push", remote, lambda: any(".incoming/" in name for name in remote.names()))
    (c := host("c")).pull(remote)
    assert c.listed() == [(SESSION, "a")]
    assert data(c.pulled(a)) == before
    a.push(remote)
    assert [name for name in remote.names() if ".incoming" in name or "partial" in name] == []

    kill_when(b, "pull", remote, lambda: any(b.state.glob(f"transfer/incoming/a/alice/*/{TRANSCRIPT}*")))
    assert b.listed() == [(SESSION, "a")]
    assert data(b.pulled(a)) == before
    b.pull(remote)
    for session in (SESSION, "new"):
        b.assert_mirrors(a, session)
    for each in (a, b):
        assert_tidy(each)


def test_a_pull_killed_at_any_rename(a, b, folder, tmp_path):
    a.work()
    a.push(folder)
    b.pull(folder)
    before = b.afterlog("show", "--raw", SESSION)
    shutil.copytree(b.root, tmp_path / "saved")
    a.work()
    a.push(folder)
    after, seen, renames = a.afterlog("show", "--raw", SESSION), set(), "?rename,?renameat,?renameat2"
    for step in count(1, 2):
        roll_back(b.root, tmp_path / "saved")
        b.wrapper = ["strace", "-qq", "-o", os.devnull, "-e", f"inject={renames}:signal=KILL:when={step}"]
        with b.start("bin/afterlog", "pull", str(folder)) as process:
            process.communicate(timeout=60)
        b.wrapper = []
        seen.add([before, after].index(b.afterlog("show", "--raw", SESSION)))
        if process.returncode == 0:
            break
        b.assert_sound()
        b.pull(folder)
        b.assert_mirrors(a)
        assert_tidy(b)
    assert seen == {0, 1}


def test_only_committed_bytes_are_sent(a, folder):
    a.work()
    committed = a.copy()
    intent = (
        f'{{"appends": {{"{TRANSCRIPT}": [{len(committed)}, 999999]}}, "moves": [[".staging/1", "x"]], "removals": []}}'
    )
    write(a.path(".staging/1"), "")
    write(a.path(".staging/intent"), intent)
    append(a.path(), b'{"half a line')
    a.push(folder)
    assert folder.file().read_bytes() == committed


def test_a_session_that_is_being_captured_is_pushed_whole(a, b, folder):
    a.work()
    for _ in range(4):
        for _ in range(4):
            append(a.source(), a.turns())
            a.hook(wait=False, last_assistant_message="more")
        a.push(folder)
        b.pull(folder)
        assert a.masked(a.source().read_bytes()).startswith((b.pulled(a) / TRANSCRIPT).read_bytes())
    a.settle()
    a.push(folder)
    b.pull(folder)
    b.assert_mirrors(a)


def test_a_second_transfer_waits_its_turn(a, folder):
    a.work()
    with write(a.state / "transfer.lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = a.start("bin/afterlog", "push", str(folder))
        assert b"waiting for another push or pull" in process.stderr.readline()
        assert not folder.path.exists()
    process.communicate(timeout=60)
    assert process.returncode == 0 and tree(folder.path)


def test_forget_clears_what_a_killed_push_left(a, folder):
    a.work(text="regrettable")
    a.push(folder, code=-signal.SIGKILL, env={"DIE_AT": "5"})
    assert mentions(a.state, "regrettable") and mentions(folder.path, "regrettable")
    a.afterlog("forget", "--yes", SESSION)
    assert mentions(a.state, "regrettable") == []
    a.push(folder)
    assert mentions(folder.path, "regrettable") == []
