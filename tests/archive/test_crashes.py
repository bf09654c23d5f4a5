"""Kills and failing disks. strace picks the system call at which each one strikes, so none misses the work."""

import fcntl
import os
import random
import re
import shutil
import signal
import subprocess
from collections import Counter
from hashlib import sha256
from pathlib import Path

import pytest

from afterlog.archive import layout
from afterlog.archive.folder import Folder
from sandbox import DEADLINE, RESPONSES, SESSION, TRANSCRIPT, append, records, replies, tree, write

pytestmark = pytest.mark.faults

STAGES = ("guarded-read", "redact", "store")
# The calls by which a stage does its work. None of the others changes what the next stage or the disk sees.
WORK = "/^(write|fsync|ftruncate|flock|fchmod|rmdir|(rename|link|unlink|mkdir)(at2?)?)$"
LEDGER = "_claude_Stop.jsonl"


@pytest.fixture(scope="module")
def strace():
    if not shutil.which("strace") or subprocess.run(["strace", "-o", os.devnull, "true"]).returncode:
        pytest.skip("needs strace, and leave to trace")


def first_capture(box):
    write(box.source(), box.turns(3))
    write(box.side("subagents/agent-a1.jsonl"), box.turns())
    write(box.side("tool-results/a.txt"), f"it printed {box.secret()}")


def growth(box):
    first_capture(box)
    box.capture()
    append(box.source(), box.turns(2))
    append(box.side("subagents/agent-a1.jsonl"), box.turns())
    write(box.side("tool-results/b.txt"), box.secret())


def large_growth(box):
    growth(box)
    append(box.source(), box.bulk(3) + box.turns())


def rewrite(box):
    first_capture(box)
    box.capture()
    write(box.source(), box.turns(2))
    write(box.side("tool-results/a.txt"), "other text")


def takeover(box):
    old = box.line("user", "an old prompt") + box.line("assistant", f"in {box.project}")
    write(box.source(), old + box.turns())
    write(box.path(), old)
    write(box.path(RESPONSES), replies(old))
    write(box.path(f".{TRANSCRIPT}.offset"), f"{len(old)}\n")


def committed(box):
    """Each copy as our commands see it."""
    folder = Folder(str(box.root), SESSION)
    return {name: b"".join(folder.content(name)) for name in folder.names() if not layout.is_from_events(name)}


class Trial:
    """A pass that is due, which can be run again and again from the same start."""

    def __init__(self, box, scenario):
        self.box, self.saved, self.trace = box, box.top / "saved", box.top / "trace"
        box.root.mkdir(mode=0o700, exist_ok=True)
        scenario(box)
        self.job = write(box.top / "job", box.run("bin/payload-parse", stdin=box.payload("Stop")).stdout)
        shutil.copytree(box.root, self.saved)
        self.before = committed(box)
        assert self.run() == [0, 0, 0]
        box.assert_current()
        self.after, self.expected = committed(box), self.outcome()

    def reset(self):
        for folder in (SESSION, "data"):
            shutil.rmtree(self.box.root / folder, ignore_errors=True)
        shutil.copytree(self.saved, self.box.root, dirs_exist_ok=True)

    def run(self, stage=None, injection=None):
        """The exit status of each stage."""
        tracer = ["strace", "-o", self.trace, "-e", f"trace={WORK}", *(["-e", f"inject={injection}"] * bool(injection))]
        processes, feed = [], self.job.open("rb")
        for name in STAGES:
            self.box.wrapper = tracer if name == stage else []
            with feed:
                processes.append(self.box.start(f"bin/{name}", stdin=feed, stderr=subprocess.DEVNULL))
            feed = processes[-1].stdout
        self.box.wrapper = []
        with feed:
            return [process.wait(DEADLINE) for process in processes]

    def moments(self, stage):
        """Each working call of an undisturbed pass, with its number among those of its name."""
        self.reset()
        assert self.run(stage) == [0, 0, 0]
        counts = Counter(re.findall(r"^(\w+)\(", self.trace.read_text(), re.MULTILINE))
        return [(stage, call, number + 1) for call, count in counts.items() for number in range(count)]

    def outcome(self):
        """All of the session's folder but the times of capture and the ledgers' contents."""
        top = self.box.root / SESSION
        files = {name: b"" if layout.is_from_events(name) else data for name, data in tree(top).items()}
        del files[".books.json"], files["session.json"]
        files.pop("trace.log", None)
        folders = [path for path in sorted(top.rglob("*")) if path.is_dir()]
        return files, folders, self.box.manifest() | {"captured_at": None}

    def assert_unharmed(self, with_commands=False):
        box, seen = self.box, committed(self.box)
        assert self.before.keys() <= seen.keys()
        listed = (Folder(str(box.root), SESSION).manifest() or {}).get("files", {})
        for name, content in seen.items():
            earlier = self.before.get(name)
            assert content in (earlier, self.after[name], earlier and box.masked(earlier)), name
            if earlier and not content.startswith((earlier, box.masked(earlier))):
                assert earlier in seen.values(), f"{name} was replaced and not kept"
        for name, entry in listed.items():
            assert entry["sha256"] == [sha256(seen[name]).hexdigest()], name
        for lock in (*box.root.rglob(".lock"), *box.state.rglob("*.lock")):
            with lock.open() as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if with_commands and TRANSCRIPT in listed:
            assert box.run("bin/afterlog", "show", SESSION, "--raw").stdout == seen[TRANSCRIPT]
            assert box.json("list")[0]["bytes"] == len(seen[TRANSCRIPT])
            box.assert_sound()
        box.assert_no_secret()

    def assert_recovers(self):
        assert self.run() == [0, 0, 0]
        assert self.outcome() == self.expected
        assert all(event["session_id"] == SESSION for event in records(self.box.copy(LEDGER)))
        assert not any(self.box.tmp.iterdir())


@pytest.mark.parametrize("scenario", [first_capture, growth, large_growth, rewrite, takeover])
def test_forty_kills(box, strace, scenario):
    trial, rng = Trial(box, scenario), random.Random(scenario.__name__)
    reading, redacting, storing = map(trial.moments, STAGES)
    renames = [moment for moment in storing if moment[1].startswith("rename")]
    rng.shuffle(storing)
    # Either side of the commit, then any stage, then the rest of store's work.
    moments = dict.fromkeys([*renames[:3], *rng.sample(reading, 5), *rng.sample(redacting, 5), *storing])
    kills, halfway = 0, set()
    for stage, call, number in moments:
        trial.reset()
        if trial.run(stage, f"{call}:signal=KILL:when={number}")[STAGES.index(stage)] != -signal.SIGKILL:
            continue  # the pipe delivered fewer blocks this time
        kills += 1
        if (folder := Folder(str(box.root), SESSION)).intent:
            halfway.add(folder.is_committed)
        trial.assert_unharmed(with_commands=kills <= 3)
        if kills % 5 == 0:  # and once more, in the recovery
            trial.run("store", f"{WORK}:signal=KILL:when={rng.randint(2, 4)}")
            trial.assert_unharmed()
        trial.assert_recovers()
        if kills == 40:
            break
    assert kills == 40
    assert halfway == {False, True}


def test_kill_after_kill_piles_nothing_up(box, strace):
    trial, counts = Trial(box, large_growth), []
    trial.reset()
    for _ in range(4):
        assert trial.run("store", "/^rename:signal=KILL:when=1")[-1] == -signal.SIGKILL
        counts.append((len(tree(box.root)), box.path().stat().st_size))
    assert len(set(counts)) == 1
    trial.assert_recovers()


def test_recovery_cuts_nothing_that_another_hook_added(box, strace):
    trial = Trial(box, growth)
    trial.reset()
    trial.run("store", "/^rename:signal=KILL:when=1")
    append(box.path(LEDGER), b'{"from":"another hook"}\n')
    box.capture()
    box.assert_current()
    assert {"from": "another hook"} in records(box.copy(LEDGER))


@pytest.mark.parametrize("scenario", [growth, rewrite])
@pytest.mark.parametrize(("failing", "error"), [("fsync", "EIO"), ("rename", "EIO"), ("write", "ENOSPC")])
def test_a_failing_call(box, strace, scenario, failing, error):
    trial = Trial(box, scenario)
    moments = [moment for moment in trial.moments("store") if moment[1].startswith(failing)]
    for index, (stage, call, number) in enumerate(moments):
        trial.reset()
        status = trial.run(stage, f"{call}:error={error}:when={number}{'+' * (index % 2)}")[-1]
        assert status == 1 or trial.outcome() == trial.expected, f"{call} {number} failed unnoticed"
        trial.assert_unharmed()
        trial.assert_recovers()


def test_a_failing_disk_shows_in_status_until_it_is_mended(box, strace):
    box.wire()
    growth(box)
    box.wrapper = ["strace", "-f", "-o", os.devnull, "-e", "trace=fsync", "-e", "inject=fsync:error=EIO"]
    assert "Input/output error" in box.hook()
    box.wrapper = []
    assert "Input/output error" in box.afterlog("status", code=1)
    box.afterlog("sweep")
    box.assert_current()
    box.afterlog("status")


@pytest.fixture
def small_disk(box):
    """A file system of 8 MiB, in a mount namespace that ends with the test."""
    (mount := box.top / "disk").mkdir()
    script = 'mount -t tmpfs -o size=8m,mode=700 none "$0" && echo mounted && exec cat'
    if not shutil.which("unshare"):
        pytest.skip("needs unshare, to mount a small file system")
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, mount]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("may not mount a file system here")
        disk = Path(f"/proc/{holder.pid}/root{mount}")
        box.root = disk / "archive"
        box.env["AFTERLOG_ROOT"] = str(box.root)
        yield disk


@pytest.mark.parametrize(
    ("scenario", "free_pages"), [(first_capture, (0, 3)), (growth, (0, 2, 4)), (large_growth, (100, 800, 1400))]
)
def test_a_full_disk(box, small_disk, scenario, free_pages):
    trial = Trial(box, scenario)
    for pages in free_pages:
        trial.reset()
        ballast = write(small_disk / "ballast", bytes(shutil.disk_usage(small_disk).free - pages * 4096))
        assert "No space left" in box.hook()
        trial.assert_unharmed(with_commands=pages == free_pages[-1])
        assert "No space left" in box.afterlog("status", code=1)
        ballast.unlink()
        trial.assert_recovers()


def test_taking_over_more_side_files_takes_no_more_commits(box, strace):
    def commits(session, count):
        write(box.source(session), box.turns())
        theirs = {f"tool-results/{number}.txt": f"it printed {box.secret()}\n".encode() for number in range(count)}
        for name, content in theirs.items():
            write(box.path(name, session), content)
        box.wrapper = ["strace", "-f", "-o", calls := box.top / "calls", "-e", "trace=/^rename"]
        box.capture(session=session)
        box.wrapper = []
        assert all(box.copy(name, session) == box.masked(content) for name, content in theirs.items())
        return calls.read_text().count(f"{session}/session.json")

    assert 0 < commits("many", 30) == commits("few", 3)
    box.assert_sound()
