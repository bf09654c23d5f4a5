"""guarded-read: reads what jobs call for, or one file, with every guard up."""

from __future__ import annotations

import os

from .. import agents, config, jobs, stream
from ..base import clock, ids, lines, program
from ..base.errors import Misuse, Refused
from ..base.files import capped, read_whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..schema import Job

USAGE = """\
usage: guarded-read [--max-bytes N] < jobs
       guarded-read [--max-bytes N] [--session ID [--agent NAME]] FILE|-

For each job, writes the event and the bytes that the archive lacks, as a stream for redact.
With an operand it is a cat that refuses symlinks, FIFOs, devices and anything too large.

  --max-bytes N   refuse more than this of one file (default: AFTERLOG_MAX_BYTES, or 64M)
  --session ID    write the operand as a stream: it is this session's transcript
  --agent NAME    the agent that wrote it (default: claude)
"""


def main(arguments: list[str]) -> int:
    options, operands = program.parse_options(arguments, USAGE)
    if len(operands) > 1 or ("session" in options and not operands):
        raise Misuse("takes at most one operand, and --session needs it")
    if "session" in options and not ids.is_valid(options["session"]):
        raise Misuse(f"a session id {ids.RULE}")
    if "agent" in options and not ("session" in options and ids.is_valid(options["agent"])):
        raise Misuse(f"--agent goes with --session, and its name {ids.RULE}")
    chosen = config.parse_size(options["max-bytes"]) if "max-bytes" in options else None
    if "max-bytes" in options and chosen is None:
        raise Misuse("--max-bytes takes a number of bytes, such as 1000000 or 64M")
    program.logs_failure = not operands
    limit = config.MAX_BYTES.get() if chosen is None else chosen
    if not operands:
        return _read_jobs(limit, config.SWEEP_MAX_BYTES.get() if chosen is None else chosen)
    if "session" in options:
        return _read_transcript(operands[0], options["session"], options.get("agent", agents.DEFAULT), limit)
    lines.write_all(1, _whole(operands[0], limit))  # held back to the end, so that nothing comes out cut
    return 0


def _whole(operand: str, limit: int) -> bytes:
    try:
        return b"".join(capped(lines.chunks(0), limit)) if operand == "-" else read_whole(operand, limit)
    except Refused as error:
        raise Refused(f"{'stdin' if operand == '-' else operand}: {error}") from None


def _read_transcript(operand: str, session: str, agent: str, limit: int) -> int:
    from ..agents.sources import PipedSource
    from ..source.job import JobWriter

    job: Job = {"session": session, "agent": agent, "event": jobs.BY_HAND, "at": clock.stamp(), "cwd": os.getcwd()}
    piped = PipedSource(_whole(operand, limit)) if operand == "-" else None
    job["file"] = "" if piped else os.path.abspath(operand)
    return 0 if JobWriter(stream.Writer(1), job, 0).write(limit, piped) else 1


def _read_jobs(hook_limit: int, sweep_limit: int) -> int:
    from ..source.job import JobWriter

    out, code = stream.Writer(1), 0
    for number, line in enumerate(filter(bytes.strip, lines.each_line(lines.chunks(0)))):
        if not (job := jobs.parse(line)):
            program.warn(f"job {number + 1} is not one that payload-parse or a sweep would write")
            code = 1
        elif not JobWriter(out, job, number).write(sweep_limit if job["event"] == jobs.SWEEP else hook_limit):
            code = 1
    return code
