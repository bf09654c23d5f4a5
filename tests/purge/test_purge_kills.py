"""Kills purge at each system call by which it changes a disk."""

import os
import shutil
import signal
import subprocess
from collections import Counter

import pytest
from homes import BESIDE, holders, query

from drivers import Claude, Codex
from fakes import expand
from sandbox import records, write

pytestmark = pytest.mark.faults

CALLS = "/^(rename(at2?)?|unlink(at)?|utimensat|ftruncate|fdatasync|pwrite64)$"
_EVERY_NTH = {"pwrite64": 8, "unlink": 3, "unlinkat": 3, "utimensat": 3}  # of the calls that come in long runs


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_kill_leaves_each_file_whole_and_capture_in_step(box, kind):
    if not shutil.which("strace") or subprocess.run(["strace", "-o", os.devnull, "true"]).returncode:
        pytest.skip("needs strace, and leave to trace")
    driver, secret, password = kind(box), box.secret(), expand("{alnum:20}7", box.rng)
    thinking = [{"type": "thinking", "thinking": secret, "signature": "c2ln"}]
    driver.begin(
        driver.turn(f"DB_PASSWORD={password}", secret), driver._record("assistant", thinking) if kind is Claude else b""
    )
    files = [driver.source, *BESIDE[driver.name](box, secret)]
    files.append(write(box.home / f".{driver.name}" / ("logs" if kind is Claude else "log") / "bare", password))
    texts, more = [path for path in files if path.suffix != ".sqlite"], driver.turn("Go on", "Done")
    driver.capture("SessionEnd")
    expected, tops = box.copy() + box.masked(more), (box.home, box.root, box.tmp)
    for top in tops:
        shutil.copytree(top, box.top / "saved" / top.name)

    def purge(*strace, code=None):
        box.wrapper = ["strace", "-o", box.top / "trace", "-e", f"trace={CALLS}", *strace] if strace else []
        done = box.run("bin/afterlog", "purge", "--yes", code=code)
        box.wrapper = []
        return done.returncode

    old = {path: path.read_bytes() for path in texts}
    purge("-qq", code=0)
    new = {path: path.read_bytes() for path in texts}
    calls = Counter(line.partition("(")[0] for line in (box.top / "trace").read_text().splitlines() if line[0] != "-")
    points = [(call, n) for call, count in calls.items() for n in range(1, count + 1, _EVERY_NTH.get(call, 1))]
    halfway = 0
    for call, number in points:
        for top in tops:
            shutil.rmtree(top)
            shutil.copytree(box.top / "saved" / top.name, top)
        status = purge("-e", f"inject={call}:signal=KILL:when={number}")
        assert status in (-signal.SIGKILL, 0), (call, number)

        assert all(path.read_bytes() in (old[path], new[path]) for path in texts), (call, number)
        halfway += len({path.read_bytes() == new[path] for path in texts}) == 2
        assert not any(".afterlog" in name for name in holders(box, secret))
        driver.go_on(more)
        driver.capture("SessionEnd")
        assert (box.copy(), box.versions()) == (expected, []), (call, number)

        purge(code=0)
        assert holders(box, secret) + holders(box, password) == [], (call, number)
        assert not [*box.home.rglob(".afterlog*"), *box.tmp.rglob(".afterlog*")]
        assert len(records(driver.source.read_bytes())) == len(records(expected))
        for path in set(files) - set(texts):
            assert query(
                path, "SELECT rest FROM threads, pragma_integrity_check('threads') WHERE integrity_check = 'ok'"
            ) == [("kept",)]
    assert halfway >= len(texts) - 1
    print(len(points), "kills")
