"""list, grep and usage on 5,000 sessions and 2 GB."""

import json
import os
import uuid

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


def _fill(bench):
    """Slices of one corpus, each with message ids of its own."""
    with bench.corpus(40).open("rb") as corpus:
        slices = list(iter(lambda: b"".join(corpus.readlines(380_000)), b""))
    for number in range(_SESSIONS):
        session = str(uuid.UUID(int=number * 2**100, version=4))
        content = slices[number % len(slices)].replace(SESSION.encode(), session.encode())
        content = content.replace(b'"msg_01', b'"msg_%04d' % number)
        if number % 1000 == 0:
            content = content.replace(b"Please look", _RARE.encode(), 1)
        (bench.sources / f"{session}.jsonl").write_bytes(content)
    assert sum(path.stat().st_size for path in bench.sources.iterdir()) > 2e9
