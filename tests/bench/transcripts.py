"""redact on real sessions, beside Kingfisher: every *.jsonl under the folder that TRANSCRIPTS names."""

import os
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

from .harness import REDACT, SESSION, in_turn
from .redaction import first_capture, kingfisher


def run(bench):
    if not (folder := os.environ.get("TRANSCRIPTS")):
        print("  not measured: TRANSCRIPTS names no folder")
        return
    if not (files := sorted(path for path in Path(folder).rglob("*.jsonl") if path.is_file())):
        sys.exit(f"bench: TRANSCRIPTS: there is no .jsonl file under {folder}")
    # As one file, so that both read the same bytes. It goes with the throwaway home.
    history = bench.top / "history.jsonl"
    with history.open("wb") as joined:
        for path in files:
            with path.open("rb") as file:
                shutil.copyfileobj(file, joined)
            joined.write(b"\n")
    author = {"USER": _commonest_user(history)}
    theirs, ours, own = in_turn(
        5,
        lambda: kingfisher(bench, history),
        lambda: bench.run(REDACT, history),
        lambda: bench.run(REDACT, history, env=author),
    )
    what = f"redact, {len(files):,} sessions of {history.stat().st_size / 1e6:,.0f} MB"
    bench.ratio(f"{what} / Kingfisher", ours.wall, theirs.wall, 0.6)
    bench.ratio(f"{what} / Kingfisher, in processor time", ours.cpu, theirs.cpu)
    bench.ratio(f"{what} / Kingfisher, with a home to mask", own.wall, theirs.wall)
    bench.report(f"{what}: peak MB", ours.megabytes)

    start = bench.sources / f"{SESSION}.jsonl"
    with history.open("rb") as joined:
        start.write_bytes(b"".join(joined.readlines(33_000_000)))
    theirs, ours, whole = in_turn(
        9,
        lambda: kingfisher(bench, start),
        lambda: bench.run(REDACT, start, env=author),
        lambda: first_capture(bench, author),
    )
    what = f"their first {start.stat().st_size / 1e6:,.0f} MB, with a home to mask"
    bench.ratio(f"redact, {what} / Kingfisher", ours.wall, theirs.wall)
    bench.ratio(f"capture, {what} / Kingfisher", whole.wall, theirs.wall)


def _commonest_user(history):
    """The one in whose home most records were written. A user's own sessions show the home on nearly every line."""
    with history.open("rb") as lines:
        users = Counter(home[1] for line in lines if (home := re.search(rb'"cwd":"/(?:home|Users)/([^/"]+)', line)))
    return os.fsdecode(max(users, key=users.get, default=b"nobody"))
