"""redact: masks secrets in a stream, or in any JSONL or text."""

from __future__ import annotations

import os
from itertools import chain

from .. import stream
from ..base import dirs, encoding, lines, program
from ..base.errors import Misuse, Refused
from ..config import MASKS
from ..policy.redactors import Redactors
from ..redaction.engine import Progress, Redactor, Survivor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..redaction.memory import Memory

USAGE = """\
usage: redact [OPTION...] [FILE...]

Masks secrets in JSONL, text or an afterlog stream, line for line.

  --check          print FILE:LINE: RULE for each finding instead; exit 3 if there is any
  --secrets-only   leave the home directory and the user's identity
  --mask LIST      also mask these, comma-separated: name, email, ip
  --no-context     ignore the working directory's rules, .env files, git and the environment's values
  --config FILE    also apply the rules in this pii.json
  --stream         refuse input that is not a stream
  --list-rules     print the rules: id, field, title, where to rotate
"""
FOUND = 3


def main(arguments: list[str]) -> int:
    options, operands = program.parse_options(arguments, USAGE)
    program.logs_failure = "stream" in options
    if not set(options.get("mask", "name").split(",")) <= set(MASKS):
        raise Misuse(f"--mask takes any of {', '.join(MASKS)}")
    if options.get("config") == "":  # as an unset variable gives; going on would leave its rules out
        raise Misuse("--config needs a file")
    redactors = Redactors(
        "secrets-only" in options, "no-context" in options, options.get("mask", ""), options.get("config", "")
    )
    if "list-rules" in options:
        return _list_rules(redactors)
    lines.widen_pipe(1)
    memory = redactors.memory(directories=dirs.here())
    codes = {_run(operand, redactors, memory, options) for operand in operands or ["-"]}
    return 1 if 1 in codes else max(codes)


def _run(operand: str, redactors: Redactors, memory: Memory, options: dict[str, str]) -> int:
    try:
        descriptor = 0 if operand == "-" else os.open(operand, os.O_RDONLY)
    except OSError as error:
        program.warn(f"{operand}: {error.strerror}")
        return 1
    label = "stdin" if operand == "-" else operand
    # A stream's lines are held to the limit where they are read; here they may carry a doubled first byte.
    blocks = lines.blocks(encoding.as_utf8(lines.chunks(descriptor)), lines.MAX_LINE + ("stream" in options))
    try:
        first = next(blocks, b"")
        blocks = chain([first], blocks)
        if stream.header_of(first) and "check" not in options:
            from ..seal import seal_stream

            program.logs_failure = True
            return seal_stream(blocks, redactors)
        if "stream" in options and first:
            raise Refused("is not a stream: AFTERLOG_FILTER must keep the lines that begin with 0x1E")
        if encoding.is_packed(first):
            raise Refused("is compressed or packed, and cannot be scanned; unpack it first")
        del first
        redactor = redactors.get(dirs.here())[0].remembering(memory)
        return _check(blocks, redactor, label) if "check" in options else _mask(blocks, redactor)
    except IsADirectoryError:
        program.warn(f"{label}: is a directory")
    except Refused as error:
        if program.logs_failure:
            raise
        program.warn(f"{label}: {error}")
    finally:
        if descriptor:
            os.close(descriptor)
    return 1


def _mask(blocks: Iterator[bytes], redactor: Redactor) -> int:
    try:
        for block in redactor.redact_all(blocks, Progress()):
            lines.write_all(1, block)
    except Survivor as survivor:
        lines.write_all(1, survivor.output)
        raise
    return 0


def _check(blocks: Iterator[bytes], redactor: Redactor, label: str) -> int:
    found = False
    for line, rule in redactor.check(blocks):
        lines.write_all(1, f"{program.printable(label)}:{line}: {rule}\n".encode())
        found = True
    return FOUND if found else 0


def _list_rules(redactors: Redactors) -> int:
    policy = redactors.policy(dirs.here(), True, {})
    rows = [
        (rule["id"], rule["field"], rule["title"], rule.get("rotate", "")) for rule in redactors.rules.catalog.rules
    ]
    built_in = {row[0] for row in rows}
    rows += [(pattern.id, "pii.json", "", "") for pattern in policy.patterns if pattern.id not in built_in]
    lines.write_all(1, "".join("\t".join(row) + "\n" for row in rows if row[0] not in policy.disabled).encode())
    return 0
