"""redact and a whole capture, beside Kingfisher, a scanner that only detects."""

import hashlib
import json
import shutil
import time

from afterlog.policy import rulecache
from afterlog.redaction import catalog
from afterlog.redaction.triggers import Hyperscan

from .harness import CAPTURE, REDACT, SESSION, Cost, in_turn

_FLAGS = ("--no-validate", "--no-update-check", "--max-file-size", "0", "--format", "json")


def run(bench):
    small = bench.corpus(33, bench.sources / f"{SESSION}.jsonl")
    copy = bench.root / SESSION / "_transcript_final.jsonl"
    bench.run(REDACT, env={"AFTERLOG_ENGINE": "re2"})
    theirs, ours, whole, plain, floor = in_turn(
        9,
        lambda: kingfisher(bench, small),
        lambda: bench.run(REDACT, small),
        lambda: first_capture(bench),
        lambda: bench.run(REDACT, small, env={"AFTERLOG_ENGINE": "re2"}),
        _floor(small),
    )
    bench.ratio("redact, 33 MB / Kingfisher", ours.wall, theirs.wall, 0.4)
    bench.ratio("hooks/capture --wait, 33 MB / Kingfisher", whole.wall, theirs.wall, 0.65)
    bench.ratio("redact without hyperscan, 33 MB / Kingfisher", plain.wall, theirs.wall, 2.5)
    bench.ratio("redact, 33 MB / the floor (one hyperscan pass and SHA-256)", ours.wall, floor.wall)
    home = f"/home/{bench.user}".encode()
    with copy.open("rb") as stored, small.open("rb") as source:
        marks = [(b"[REDACTED:" in line, home in line) for line, _ in zip(stored, source, strict=True)]
    assert not any(has_home for _, has_home in marks)
    bench.report(f"lines with a marker, of the corpus's {len(marks):,}", sum(marked for marked, _ in marks), 10)

    large = bench.corpus(330)
    theirs, ours, tenth, floor = in_turn(
        5,
        lambda: kingfisher(bench, large),
        lambda: bench.run(REDACT, large),
        lambda: bench.run(REDACT, small),
        _floor(large),
    )
    bench.ratio("redact, 330 MB / Kingfisher", ours.wall, theirs.wall, 1.0)
    bench.ratio("redact, 330 MB / the floor", ours.wall, floor.wall)
    bench.ratio("redact, 330 MB / 33 MB", ours.wall, tenth.wall, 11)
    bench.report("redact, 330 MB: peak MB", ours.megabytes, 150, f"{tenth.megabytes:.0f} on 33 MB")

    tiny = bench.corpus(0.01)
    start, ours = in_turn(41, bench.bare_start, lambda: bench.run(REDACT, tiny))
    bench.ratio("redact, 10 kB / a bare start", ours.wall, start.wall, 5)


def first_capture(bench, env=None):
    shutil.rmtree(bench.root, ignore_errors=True)
    return bench.run(CAPTURE, "--wait", stdin=bench.payload("SessionEnd"), env=env)


def kingfisher(bench, path):
    report = bench.top / "kingfisher.json"
    cost = bench.run("kingfisher", "scan", path, *_FLAGS, stdout=report, codes=(0, 200))
    summary = json.loads(report.read_bytes().splitlines()[-1])
    assert summary["bytes_scanned"] == path.stat().st_size, "Kingfisher skipped the file"
    return cost


def _floor(path):
    triggers = Hyperscan(Hyperscan.compile(rulecache.catalog_of(catalog.read_rules()).triggers))

    def once():
        digest, started = hashlib.sha256(), time.perf_counter()
        with path.open("rb") as file:
            while block := file.read(1 << 18):
                triggers.which(block)
                digest.update(block)
        return Cost(time.perf_counter() - started, 0, 0, 0)

    return once
