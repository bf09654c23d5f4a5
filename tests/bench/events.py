"""The hooks that run around every tool call."""

import json

from .harness import CAPTURE, CHECKOUT, SESSION, in_turn

_SAMPLES = CHECKOUT / "tests/samples/payloads"
_BURST = 200


def run(bench):
    bench.corpus(0.2, bench.sources / f"{SESSION}.jsonl")
    bench.pose_as_the_agent()
    for event in json.loads((CHECKOUT / "hooks/hooks.json").read_bytes())["hooks"]:
        fields = json.loads(min(_SAMPLES.glob(f"{event}[.-]*"), key=lambda path: len(path.name)).read_bytes())
        payload = bench.payload(event, **{name: fields[name] for name in fields.keys() - {"session_id"}})
        # The watch that follows a pass lasts seconds, and each round waits it out.
        rounds = 21 if "Tool" in event else 7
        start, hook = in_turn(rounds, bench.bare_start, lambda payload=payload: bench.run(CAPTURE, stdin=payload))
        bench.ratio(f"{event}: the hook returns / a bare start", hook.wall, start.wall, 3)
        if "Tool" in event:
            bench.ratio(f"{event}: detached CPU / a bare start's", hook.detached_cpu, start.cpu, 18)
    _burst(bench)


def _burst(bench):
    trace, payload = bench.top / "trace", bench.payload("PostToolUse", "burst", tool_name="Bash")
    script = f'for _ in $(seq {_BURST}); do "$0" <"$1" & done; wait'
    bench.run(
        "sh", "-c", script, CAPTURE, payload, env={"AFTERLOG_FILTER": f"echo 1 >>{trace}; cat; echo -1 >>{trace}"}
    )
    steps = list(map(int, trace.read_text().split()))
    stored = (bench.root / "burst/_claude_PostToolUse.jsonl").read_bytes().splitlines()
    bench.report(f"events lost of {_BURST} in a burst", abs(_BURST - len(list(map(json.loads, stored)))), 0)
    bench.report("pipelines at once", max(sum(steps[:end]) for end in range(len(steps))), 3)
