"""The shield, which the agent waits for after every tool call."""

import json
import random
import sysconfig
from pathlib import Path

from fakes import expand

from .harness import CHECKOUT, in_turn

_SHIELD = CHECKOUT / "hooks/shield"
_BYTES = 10_000
_MODULES = ("argparse", "shutil", "tarfile", "tokenize")


def run(bench):
    rng, library = random.Random(1), Path(sysconfig.get_path("stdlib"))
    texts = {name: (library / f"{name}.py").read_text()[:_BYTES] for name in _MODULES}
    _measure(bench, "off", _output(bench, texts["shutil"]), masks=False, limit=1)

    (settings := bench.home / ".config/afterlog").mkdir(parents=True)
    (settings / "config.env").write_text("AFTERLOG_SHIELD=1\n")  # as install turns it on
    for name, text in texts.items():
        _measure(bench, f"10 kB of {name}.py", _output(bench, text), masks=False)
    # Text that wakes every reader of passwords pays for compiling their patterns. It is over the target.
    passwords = (library / "ftplib.py").read_text()[:_BYTES]
    _measure(bench, "10 kB of ftplib.py, all about passwords", _output(bench, passwords), masks=False, limit=None)
    leaky = texts["shutil"] + expand("\n{alnum:8} ghp_{alnum:36}\n", rng)
    _measure(bench, "10 kB with a key", _output(bench, leaky), masks=True)
    write = {"file_path": "a.py", "content": texts["shutil"]}
    _measure(
        bench, "before a write of 10 kB", bench.payload("PreToolUse", tool_name="Write", tool_input=write), False, 3
    )
    bench.env["SERVICE_TOKEN"] = expand("{alnum:32}", rng)
    (bench.project / ".env").write_text(expand("DEBUG=1\nDB_PASSWORD={alnum:20}\n", rng))
    _measure(bench, "10 kB, secrets in .env and the environment", _output(bench, texts["shutil"]), masks=False)


def _output(bench, text):
    response = {"stdout": text, "stderr": "", "interrupted": False, "isImage": False}
    return bench.payload("PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_response=response)


def _measure(bench, what, payload, masks, limit=6):
    answer = bench.output(_SHIELD, stdin=payload)
    assert ("[REDACTED:" in json.dumps(json.loads(answer or "{}"))) == masks, what
    start, hook = in_turn(21, bench.bare_start, lambda: bench.run(_SHIELD, stdin=payload))
    assert not (bench.home / ".local/state/afterlog/shield-failures").exists()
    bench.ratio(f"shield, {what} / a bare start", hook.wall, start.wall, limit)
