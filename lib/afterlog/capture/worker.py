"""The second half of hooks/capture: takes one job on stdin, leaves the agent behind, and has the job done.

The agent waits until the fork, so everything else is imported after it.
"""

from __future__ import annotations

import os

from ..base import jsonio, program
from ..base.errors import Refused
from . import presence
from .order import PlaceInLine


def main(arguments: list[str]) -> int:
    with open(0, "rb", buffering=0, closefd=False) as stdin:
        job = stdin.readall()
    if not job:
        return 1  # payload-parse has said why
    waits = "--wait" in arguments
    place = None if waits else _detach(job)
    if not waits and not place:
        return 0

    program.logs_failure = True
    if not job.endswith(b"\n"):
        raise Refused("payload-parse ended in the middle of its job")
    from . import hook

    hook.work(job, place)
    return 0


def _detach(job: bytes) -> PlaceInLine | None:
    """Forks twice. Gives a place only in the detached process, which no signal to the hook's group reaches."""
    head = jsonio.record(job[: job.find(b',"payload":')] + b"}") or {}
    if child := os.fork():
        os.waitpid(child, 0)
        return None
    program.leave_caller()
    is_placed, placed = os.pipe()
    if os.fork():  # the agent kills the descendants of a hook that overruns; now we are none
        os.close(placed)
        os.read(is_placed, 1)  # the agent's next event must find this one in line
        os._exit(0)
    place = PlaceInLine(head.get("pid") or int.from_bytes(head.get("session", "").encode()))
    presence.announce()
    os.close(is_placed)
    os.close(placed)
    return place
