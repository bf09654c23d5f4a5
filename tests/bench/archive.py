"""A turn costs what it adds, and a sweep what has changed."""

import json
import shutil
import uuid

from .harness import AFTERLOG, CAPTURE, in_turn

_COPY = "_transcript_final.jsonl"


def run(bench):
    large = bench.corpus(330)
    for measure in (_turn, _huge, _many):
        measure(bench, large)
        shutil.rmtree(bench.root)
        shutil.rmtree(bench.sources)
        bench.sources.mkdir()


def _lines(bench, path):
    return int(bench.output("wc", "-l", stdin=path))


def _turn(bench, large):
    shutil.copy(large, bench.sources / "large.jsonl")
    bench.corpus(3, bench.sources / "small.jsonl")
    turn = bench.corpus(0.05).read_bytes()
    bench.run(AFTERLOG, "sweep", "--all")

    def add_turn(session):
        with open(bench.sources / f"{session}.jsonl", "ab") as source:
            source.write(turn)
        return bench.run(CAPTURE, "--wait", stdin=bench.payload("Stop", session))

    on_large, on_small = in_turn(15, lambda: add_turn("large"), lambda: add_turn("small"))
    assert _lines(bench, bench.root / "large" / _COPY) == _lines(bench, bench.sources / "large.jsonl")
    bench.ratio(f"a turn of {len(turn) // 1000} kB on 330 MB / on 3 MB", on_large.wall, on_small.wall, 2)


def _huge(bench, large):
    bench.run("cat", *[large] * 10, stdout=bench.sources / "huge.jsonl")
    cost = bench.run(AFTERLOG, "sweep", "--all")
    assert _lines(bench, bench.root / "huge" / _COPY) == 10 * _lines(bench, large)
    bench.report("a sweep of one 3.3 GB transcript: peak MB", cost.megabytes, 200, f"{cost.wall:.0f} s")


def _many(bench, _):
    content = bench.corpus(0.01).read_bytes()
    for number in range(5000):
        (bench.sources / f"{uuid.UUID(int=number * 2**100, version=4)}.jsonl").write_bytes(content)
    first = bench.run(AFTERLOG, "sweep", "--all")
    assert len([json.loads(line) for line in bench.output(AFTERLOG, "list", "--json").splitlines()]) == 5000
    start, again = in_turn(9, bench.bare_start, lambda: bench.run(AFTERLOG, "sweep", "--all"))
    # A pipeline takes about ten starts, so less than one for a session shows that they share one.
    bench.ratio("a first sweep of 5,000 sessions, for each / a bare start", first.wall / 5000, start.wall, 1)
    bench.ratio("a sweep of 5,000 unchanged sessions / a bare start", again.wall, start.wall, 40)
    opened = bench.top / "opened"
    bench.run("strace", "-f", "-e", "trace=open,openat", "-o", opened, AFTERLOG, "sweep", "--all")
    assert "launch.py" in opened.read_text()
    bench.report("transcripts that it opens", opened.read_text().count('.jsonl"'), 0)
