"""Cost grows with the job: a session's many files, a ledger of years, and compressed sources."""

import json
import shutil
import time
import uuid
from contextlib import ExitStack

import zstandard

from .harness import AFTERLOG, CAPTURE, SESSION, Bench, in_turn

_BINDINGS = 500_000
_ROUNDS = 3
_READING = ("status", "list", "show parent", "grep Please", "search Please", "usage", "secrets", "verify")
_MENDING = ("rescrub", "sweep parent")


def run(bench):
    _many_files(bench)
    for measure in (_panes, _compressed):
        measure(bench)
        _start_again(bench)


def _start_again(bench):
    for folder in (bench.root, bench.sources, bench.home / ".local"):
        shutil.rmtree(folder, ignore_errors=True)
    bench.sources.mkdir()


def _subagent(number, line):
    name = f"subagents/agent-a{number:016x}"
    return {f"{name}.jsonl": line, f"{name}.meta.json": b"{}"}


def _tool_result(number, line):
    return {f"tool-results/r{number}.txt": line}


def _many_files(bench):
    """Takes each reading in a home of its own, and deletes none until the end.

    To make a file, ext4 without a journal passes over every inode that was freed in the last minutes. Clearing up
    between two readings would charge the second with the product of their sizes.
    """
    turn = bench.corpus(0.01).read_bytes()
    with ExitStack() as stack:

        def tenfold(what, count, files):
            def homes(size):
                return [_with_session(stack.enter_context(Bench()), turn, size, files) for _ in range(_ROUNDS)]

            return f"{10 * count:,} {what} / {count}", homes(count), homes(10 * count)

        def compare(verb, step, sizes, *homes):
            small, large = in_turn(_ROUNDS, *(map(step, each).__next__ for each in homes))
            bench.ratio(f"{verb}, {sizes}, in processor time", large.cpu, small.cpu, 10)

        # A copy of the books for each file shows only among many more.
        compare("a first capture", _capture, *tenfold("subagents", 600, _subagent))
        cases = tenfold("subagents", 200, _subagent), tenfold("tool results", 300, _tool_result)
        for verb, step in _steps().items():
            for case in cases:
                compare(verb, step, *case)


def _with_session(bench, turn, count, files):
    line = turn[: turn.index(b"\n") + 1]
    (bench.sources / "parent.jsonl").write_bytes(turn)
    for number in range(count):
        for name, content in files(number, line).items():
            (path := bench.sources / "parent" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return bench


def _steps():
    """Gives what is done in each home, in order. The steps that free many files come last."""

    def verb(words):
        return lambda bench: bench.run(AFTERLOG, *words.split(), codes=(0, words == "status"))

    steps = {"a first capture": _capture, "a turn": _turn} | {words: verb(words) for words in _READING + _MENDING}
    steps |= {"restore": _restore, "rescrub of every file": _rescrub}
    if shutil.which("rclone"):
        steps |= {"push": lambda bench: bench.run(AFTERLOG, "push", bench.top / "remote"), "pull": _pull}
    return steps | {"forget": verb("forget --yes parent")}


def _capture(bench):
    return bench.run(CAPTURE, "--wait", stdin=bench.payload("Stop", "parent"))


def _turn(bench):
    source = bench.sources / "parent.jsonl"
    source.write_bytes(source.read_bytes() * 2)
    return _capture(bench)


def _restore(bench):
    bench.sources.rename(bench.top / "gone")
    return bench.run(AFTERLOG, "restore", "parent")


def _rescrub(bench):
    (value := bench.top / "value").write_text("Please look\n")
    return bench.run(AFTERLOG, "rescrub", "parent", "-", stdin=value)


def _pull(bench):
    elsewhere = {"AFTERLOG_HOST": "other", "AFTERLOG_ROOT": bench.top / "pulled"}
    return bench.run(AFTERLOG, "pull", bench.top / "remote", env=elsewhere)


def _panes(bench):
    """Every line is a session's start, so that there are as many runs as there can be."""
    bench.run(CAPTURE, "--wait", stdin=bench.payload("SessionStart"))
    ledger = bench.root / "data/terminal_bindings.jsonl"
    line = json.loads(ledger.read_bytes())
    with ledger.open("w") as file:
        for number in range(_BINDINGS):
            line["at"] = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(1_750_000_000 + 60 * number))
            line["tmux"] = {"socket": "/tmp/default", "session": "work", "window": number % 40, "pane": 0}
            print(json.dumps(line | {"session_id": str(uuid.UUID(int=number, version=4))}), file=file)
    cost = bench.run(AFTERLOG, "panes", "--json", stdout=bench.top / "rows")
    assert len((bench.top / "rows").read_bytes().splitlines()) == 40
    bench.report(f"panes on {_BINDINGS:,} lines: peak MB", cost.megabytes, 150, f"{cost.cpu:.0f} s")


def _compressed(bench):
    """A rollout that unpacks to 8 GiB, against a limit of 6 GiB."""
    rollout = bench.home / f".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{SESSION}.jsonl.zst"
    rollout.parent.mkdir(parents=True)
    frame = zstandard.compress(b'{"type":"event_msg"}\n' * ((64 << 20) // 21))
    limit = {"AFTERLOG_SWEEP_MAX_BYTES": "6G"}

    def verb(*words):
        return bench.run(AFTERLOG, *words, env=limit, codes=(1,))

    (without,) = in_turn(3, lambda: verb("status"))
    rollout.write_bytes(frame * 128)
    bench.ratio("status with an oversized .zst / without, in processor time", verb("status").cpu, without.cpu, 2)
    first, second = verb("sweep", "--all"), verb("sweep", "--all")
    bench.ratio("a second sweep that refuses it / the first, in processor time", second.cpu, first.cpu, 0.4)
