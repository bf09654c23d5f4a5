"""Cost grows with the job: a session's many files, a ledger of years, and compressed sources."""

import json
import shutil
import time
import uuid

import zstandard

from .harness import AFTERLOG, CAPTURE, SESSION, in_turn

_BINDINGS = 500_000
_READING = ("status", "list", "show parent", "grep Please", "search Please", "usage", "secrets", "verify")
_MENDING = ("rescrub", "sweep parent")


def run(bench):
    for measure in (_subagents, _tool_results, _panes, _compressed):
        measure(bench)
        _start_again(bench)


def _start_again(bench):
    for folder in (bench.root, bench.sources, bench.home / ".local", bench.top / "remote"):
        shutil.rmtree(folder, ignore_errors=True)
    bench.sources.mkdir()


def _subagents(bench):
    def files(number, line):
        name = f"subagents/agent-a{number:016x}"
        return {f"{name}.jsonl": line, f"{name}.meta.json": b"{}"}

    _tenfold(bench, "subagents", 200, files)
    # A copy of the books for each file shows only among many more, where one reading is too noisy to go by.
    small, large = in_turn(3, lambda: _first_capture(bench, 600, files), lambda: _first_capture(bench, 6000, files))
    bench.ratio("a first capture, 6,000 subagents / 600, in processor time", large.cpu, small.cpu, 10)


def _tool_results(bench):
    _tenfold(bench, "tool results", 300, lambda number, line: {f"tool-results/r{number}.txt": line})


def _tenfold(bench, what, count, files):
    small, large = (_every_verb(bench, each, files) for each in (count, 10 * count))
    for verb in small:
        bench.ratio(f"{verb}, {10 * count:,} {what} / {count}, in processor time", large[verb].cpu, small[verb].cpu, 10)


def _first_capture(bench, count, files):
    _start_again(bench)
    turn = bench.corpus(0.01).read_bytes()
    line = turn[: turn.index(b"\n") + 1]
    (bench.sources / "parent.jsonl").write_bytes(turn)
    for number in range(count):
        for name, content in files(number, line).items():
            (path := bench.sources / "parent" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return bench.run(CAPTURE, "--wait", stdin=bench.payload("Stop", "parent"))


def _every_verb(bench, count, files):
    costs = {"a first capture": _first_capture(bench, count, files)}
    source, stop, remote = bench.sources / "parent.jsonl", bench.payload("Stop", "parent"), bench.top / "remote"
    source.write_bytes(source.read_bytes() * 2)
    costs["a turn"] = bench.run(CAPTURE, "--wait", stdin=stop)
    costs |= {verb: bench.run(AFTERLOG, *verb.split(), codes=(0, verb == "status")) for verb in _READING + _MENDING}
    (value := bench.top / "value").write_text("Please look\n")
    costs["rescrub of every file"] = bench.run(AFTERLOG, "rescrub", "parent", "-", stdin=value)
    if shutil.which("rclone"):
        costs["push"] = bench.run(AFTERLOG, "push", remote)
        elsewhere = {"AFTERLOG_HOST": "other", "AFTERLOG_ROOT": bench.top / f"pulled-{uuid.uuid4()}"}
        costs["pull"] = bench.run(AFTERLOG, "pull", remote, env=elsewhere)
    shutil.rmtree(bench.sources)
    costs["restore"] = bench.run(AFTERLOG, "restore", "parent")
    costs["forget"] = bench.run(AFTERLOG, "forget", "--yes", "parent")
    shutil.rmtree(bench.sources.parent)
    bench.sources.mkdir(parents=True)
    return costs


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
