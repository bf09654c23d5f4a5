"""Runs commands in a throwaway home, and measures them. Linux only."""

import ctypes
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[2]
AFTERLOG, REDACT, CAPTURE = CHECKOUT / "bin/afterlog", CHECKOUT / "bin/redact", CHECKOUT / "hooks/capture"
SESSION = "0b0e7d52-6f0c-4a51-9d0b-5a1f6f3c2e11"
ACCENTED = "zoë"
_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER: detached workers can then be waited for, and their time counted


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # the peak of the largest process
    detached_cpu: float


class Bench:
    def __init__(self, user="alice"):
        self.user = user

    def __enter__(self):
        ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
        self.top, self.missed = Path(tempfile.mkdtemp()), 0
        self.home, self.root = self.top / "home", self.top / "archive"
        self.project = self.home / "src/app"
        self.project.mkdir(parents=True)
        self.sources = self.home / ".claude/projects/-project"
        self.sources.mkdir(parents=True)
        # The corpus's paths are under /home/USER, so every line has a home to mask.
        self.env = {"HOME": self.home, "USER": self.user, "PATH": os.environ["PATH"], "AFTERLOG_ROOT": self.root}
        identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
        self.run("git", "init", "-q")
        self.run("git", *identity, "commit", "-q", "--allow-empty", "-m", "Start")
        self.run(REDACT)  # compiles the rules
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.top)

    def run(self, *command, stdin=os.devnull, stdout=os.devnull, env=None, codes=(0,)):
        with open(stdin, "rb") as given, open(stdout, "wb") as taken, tempfile.TemporaryFile() as errors:
            options = {"stdin": given, "stdout": taken, "stderr": errors, "cwd": self.project}
            started = time.perf_counter()
            process = subprocess.Popen(command, env=self.env | (env or {}), **options)
            _, status, usage = os.wait4(process.pid, 0)
            wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
            errors.seek(0)
            assert process.returncode in codes, (command, process.returncode, errors.read()[-2000:])
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, _wait_for_orphans())

    def output(self, *command, **options):
        self.run(*command, stdout=self.top / "output", **options)
        return (self.top / "output").read_bytes()

    def bare_start(self):
        return self.run(sys.executable, "-I", "-S", "-c", "pass")

    def corpus(self, megabytes, path=None):
        path = path or self.top / f"corpus-{megabytes}.jsonl"
        self.run(
            sys.executable, CHECKOUT / "tests/corpus.py", str(megabytes), f"/home/{self.user}/src/app", stdout=path
        )
        return path

    def payload(self, event, session=SESSION, **fields):
        common = {"session_id": session, "transcript_path": f"{self.sources}/{session}.jsonl", "cwd": str(self.project)}
        path = self.top / f"{event}-{session}.json"
        path.write_text(json.dumps({**fields, **common, "hook_event_name": event}))
        return path

    def pose_as_the_agent(self):
        self.env["CLAUDE_PID"] = str(os.getpid())
        record = self.home / f".claude/sessions/{os.getpid()}.json"
        record.parent.mkdir()
        record.write_text(json.dumps({"sessionId": SESSION, "name": "bench"}))

    def report(self, what, value, limit=None, detail=""):
        verdict = "" if limit is None else f"{'ok' if value <= limit else 'MISSED'}, at most {limit:g}"
        self.missed += limit is not None and value > limit
        print(f"  {what:66} {value:8.2f}  {verdict:22}{detail}".rstrip(), flush=True)

    def ratio(self, what, ours, theirs, limit=None):
        self.report(what, ours / theirs, limit, f"{ours * 1000:,.0f} ms / {theirs * 1000:,.0f} ms")


def _wait_for_orphans():
    cpu = 0.0
    while True:
        try:
            usage = os.wait4(-1, 0)[2]
        except ChildProcessError:
            return cpu
        cpu += usage.ru_utime + usage.ru_stime


def in_turn(rounds, *contenders):
    """Each one's median cost. They take turns, so that a busy spell slows all alike."""
    costs = [[contender() for contender in contenders] for _ in range(rounds)]
    return [Cost(*map(statistics.median, zip(*column, strict=True))) for column in zip(*costs, strict=True)]
