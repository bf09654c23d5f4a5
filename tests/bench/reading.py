"""list, grep, usage and search on 5,000 sessions and 2 GB."""

import json
import os
import shutil
import sys
import uuid
from pathlib import Path

from .harness import AFTERLOG, SESSION, in_turn

_SESSIONS = 5000
_RARE = "quokkasaurus"


def run(bench):
    _fill(bench)
    bench.run(AFTERLOG, "sweep", "--all")
    assert len(bench.output(AFTERLOG, "list", "--json").splitlines()) == _SESSIONS
    start, listing = in_turn(15, bench.bare_start, lambda: bench.run(AFTERLOG, "list"))
    bench.ratio("list / a bare start", listing.wall, start.wall, 40)

    # Only the transcripts: ripgrep is spared the copies of the replies, which grep does not read either.
    ripgrep = ("rg", "--glob", "_transcript_final.jsonl", _RARE, bench.root)
    assert len(bench.output(*ripgrep).splitlines()) == len(bench.output(AFTERLOG, "grep", _RARE).splitlines()) == 5
    theirs, ours = in_turn(
        9, lambda: bench.run(*ripgrep, stdout=bench.top / "found"), lambda: bench.run(AFTERLOG, "grep", _RARE)
    )
    bench.ratio("grep for a rare word / ripgrep", ours.wall, theirs.wall, 3)

    ccusage = (os.environ["CCUSAGE"], "claude", "daily", "--offline", "--json")
    first = bench.run(AFTERLOG, "usage")
    (total,) = map(json.loads, bench.output(AFTERLOG, "usage", "--by", "total", "--json").splitlines())
    assert total["output_tokens"] == json.loads(bench.output(*ccusage))["totals"]["outputTokens"]
    theirs, ours = in_turn(5, lambda: bench.run(*ccusage), lambda: bench.run(AFTERLOG, "usage"))
    bench.ratio("a repeated usage / ccusage", ours.wall, theirs.wall, 1)
    bench.ratio("a first usage / ccusage", first.wall, theirs.wall)
    _recall(bench)


def _recall(bench):
    # With no network, and as one process that does not outlive the run.
    quiet = {"AGENTSVIEW_NO_DAEMON": "1", "AGENTSVIEW_TELEMETRY_ENABLED": "0", "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1"}
    agentsview = ("unshare", "--net", "--map-root-user", Path(sys.executable).with_name("agentsview"), "sync")
    theirs = bench.run(*agentsview, env=quiet, stdout=bench.top / "synced")
    assert f"Database: {_SESSIONS} sessions" in (bench.top / "synced").read_text()
    shutil.rmtree(bench.home / ".agentsview")
    first = bench.run(AFTERLOG, "search", _RARE)
    bench.ratio("a first search / agentsview's sync, in time", first.wall, theirs.wall, 0.5)
    assert len(bench.output(AFTERLOG, "search", _RARE, "--json").splitlines()) == 5
    index, archive = _size(bench.home / ".cache/afterlog/index"), _size(bench.root)
    bench.report("the index, in % of the archive", 100 * index / archive, 5, f"{index / 1e6:.0f} MB")

    # Every session has most of these words, which is the worst case.
    search = (AFTERLOG, "search", "looking", "at", "the", "argparse", "module", "import", "errors", "please")
    edited = json.loads(bench.output(AFTERLOG, "show", "last", "--summary", "--json"))["files"][0]["path"]
    changed = (AFTERLOG, "list", "--file", os.path.basename(edited))
    assert len(bench.output(*search, "--json").splitlines()) == 10 and bench.output(*changed, "--json")
    start, searching, listing = in_turn(9, bench.bare_start, lambda: bench.run(*search), lambda: bench.run(*changed))
    bench.ratio("a later search / a bare start", searching.wall, start.wall, 40)
    bench.ratio("list --file / a bare start", listing.wall, start.wall, 60)


def _size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _fill(bench):
    """Slices of one corpus, each with message ids of its own."""
    with bench.corpus(40).open("rb") as corpus:
        slices = list(iter(lambda: b"".join(corpus.readlines(400_000)), b""))[:-1]
    for number in range(_SESSIONS):
        session = str(uuid.UUID(int=number * 2**100, version=4))
        content = slices[number % len(slices)].replace(SESSION.encode(), session.encode())
        content = content.replace(b'"msg_01', b'"msg_%04d' % number)
        if number % 1000 == 0:
            content = content.replace(b"Please look", _RARE.encode(), 1)
        (bench.sources / f"{session}.jsonl").write_bytes(content)
    assert sum(path.stat().st_size for path in bench.sources.iterdir()) > 2e9
