"""Inputs that make other redactors slow down or swell: time and memory must follow the size."""

import random

from fakes import expand

from .harness import REDACT, in_turn

_RNG = random.Random(1)
_TOKEN = expand("ghp_{alnum:36}", _RNG).encode()
_SMALL_MULTIPLE = 8  # of the longest line

# Each gives a line in pieces: ten times the count, ten times the bytes.
SHAPES = {
    "one 22 MB line": lambda tenths: [
        b'{"a":"',
        *[b"words of /home/alice/x and more\\n" * 66_667] * tenths,
        _TOKEN + b'"}',
    ],
    "22 MB of one letter": lambda tenths: [b'{"a":"', *[b"a" * 2_200_000] * tenths, b" " + _TOKEN + b'"}'],
    "a 4 MB line of nothing but secrets": lambda tenths: [b'{"a":"', *[(_TOKEN + b" ") * 10_000] * tenths, b'"}'],
    "nesting 100,000 deep": lambda tenths: [b'{"a":[' * 5_000 * tenths, b'"%b"' % _TOKEN, b"]}" * 5_000 * tenths],
}


def run(bench):
    for name, shape in SHAPES.items():
        _measure(bench, name, shape)


def _measure(bench, name, shape):
    small, large = bench.top / "small", bench.top / "large"
    for path, tenths in ((small, 1), (large, 10)):
        with path.open("wb") as file:
            file.writelines([*shape(tenths), b"\n"])
    tenth, whole = in_turn(3, lambda: bench.run(REDACT, small), lambda: bench.run(REDACT, large))
    bench.run(REDACT, large, stdout=small)
    bench.run("grep", "-qF", "[REDACTED:github-token]", small)
    bench.run("grep", "-qF", _TOKEN, small, codes=(1,))
    bench.ratio(f"{name} / a tenth of it", whole.wall, tenth.wall, 11)
    bench.report(f"{name}: peak MB", whole.megabytes, round(150 + _SMALL_MULTIPLE * large.stat().st_size / 1e6))
