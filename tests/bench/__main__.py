"""python -m bench [GROUP...]. Exits 1 if a target is missed."""

import importlib
import sys

from .harness import ACCENTED, Bench

GROUPS = ("redaction", "transcripts", "cliffs", "shapes", "archive", "growth", "events", "shield", "reading")

if unknown := set(sys.argv[1:]) - set(GROUPS):
    sys.exit(f"bench: no group {', '.join(unknown)}; there are {', '.join(GROUPS)}")
missed = 0
for group in sys.argv[1:] or GROUPS:
    for user in ("alice", ACCENTED) if group == "redaction" else ("alice",):
        print(f"\n{group}, in /home/{user}", flush=True)
        with Bench(user) as bench:
            importlib.import_module(f".{group}", __package__).run(bench)
            missed += bench.missed
print(f"\n{missed} targets missed" if missed else "\nevery target holds")
sys.exit(bool(missed))
