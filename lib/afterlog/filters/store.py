"""store: commits the sealed items of a redacted stream to the archive."""

from __future__ import annotations

from itertools import chain

from .. import stream
from ..base import lines, program
from ..base.errors import Misuse, Refused
from ..base.lines import stored_blocks
from ..store.receiver import Receiver

USAGE = """\
usage: store [--report] < stream

Commits each item that redact has sealed to the archive.

  --report   print a JSON line for each job, saying what became of it
"""


def main(arguments: list[str]) -> int:
    options, operands = program.parse_options(arguments, USAGE)
    if operands:
        raise Misuse("takes its stream on stdin, and no operands")
    blocks = stored_blocks(lines.chunks(0))
    first = next(blocks, b"")
    if not first and "report" in options:
        return 1  # the stage that failed has said why
    header = stream.header_of(first)
    if not header or header.get("redacted") is not True:
        raise Refused("the input is not a redacted stream; use: guarded-read | redact | store")
    program.logs_failure = True
    receiver = Receiver(str(header.get("rules")), "report" in options)
    try:
        for part in stream.parse(chain([first], blocks)):
            receiver.take(part)
    finally:
        receiver.close()
    return int(receiver.failed)
