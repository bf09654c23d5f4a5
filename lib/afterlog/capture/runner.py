"""Runs jobs through the pipeline in hooks/capture, and sees that each gets an answer."""

from __future__ import annotations

import os
import select

from .. import config, log
from ..base import ids, jsonio
from ..jobs import without_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..schema import Job, Report


CAPTURE = os.path.abspath(os.path.join(os.path.dirname(__file__), "..", "..", "..", "hooks", "capture"))
_SIGPIPE = 13
MAX_ATTEMPTS = 12  # for a job that keeps losing the race to another capture
_MAX_DEATHS = 20  # of pipelines in a row: by then it is no one session's fault
DIED = "the pipeline ended before this session was stored; the log has any reason that it gave"


class Pipeline:
    """One running pipeline. Without input of its own it reads our stdin."""

    def __init__(self, feed: bytes | None, arguments: list[str] | None = None) -> None:
        self._feed = memoryview(feed or b"")
        pipes = {target: os.pipe() for target in ((1, 2) if feed is None else (0, 1, 2))}
        theirs = {target: ends[bool(target)] for target, ends in pipes.items()}
        self._pid = os.posix_spawn(
            "/bin/sh",
            ["/bin/sh", CAPTURE, "--pipeline", *(arguments or [])],
            config.exported(),
            file_actions=[(os.POSIX_SPAWN_DUP2, end, target) for target, end in theirs.items()],
            setsigdef=[_SIGPIPE],
        )
        for end in theirs.values():
            os.close(end)
        self.writing = [pipes[0][1]] if 0 in pipes else []
        self.reading = {pipes[target][0]: b"" for target in (1, 2)}
        self._reports = pipes[1][0]
        for descriptor in self.writing:
            os.set_blocking(descriptor, False)

    def write(self) -> None:
        try:
            self._feed = self._feed[os.write(self.writing[0], self._feed) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._feed = self._feed[:0]
        if not self._feed:
            os.close(self.writing.pop())

    def read(self, descriptor: int, on_message: Callable[[str], None]) -> list[Report]:
        chunk = os.read(descriptor, 65536)
        *whole, self.reading[descriptor] = (self.reading[descriptor] + (chunk or b"\n")).split(b"\n")
        if not chunk:
            os.close(descriptor)
            del self.reading[descriptor]
        if descriptor == self._reports:
            reports: list[Any] = [report for line in whole if line and (report := jsonio.record(line))]
            return reports
        for line in filter(None, whole):
            on_message(line.decode(errors="replace"))
        return []

    def close(self) -> None:
        for descriptor in self.writing:
            os.close(descriptor)
        os.waitpid(self._pid, 0)


def drive(
    pipelines: list[Pipeline], on_report: Callable[[int, Report], None], on_message: Callable[[str], None]
) -> None:
    """Serves the pipelines until all have ended. on_report gets the index of the pipeline that reported."""
    while readers := {descriptor: index for index, each in enumerate(pipelines) for descriptor in each.reading}:
        writers = {descriptor: each for each in pipelines for descriptor in each.writing}
        readable, writable, _ = select.select(list(readers), list(writers), [])
        for descriptor in writable:
            writers[descriptor].write()
        for descriptor in readable:
            for report in pipelines[readers[descriptor]].read(descriptor, on_message):
                on_report(readers[descriptor], report)
    for each in pipelines:
        each.close()


class Runner:
    """Retries what was stale. If a pipeline dies, halves what it left, so that one bad session stops no other."""

    def __init__(
        self, on_report: Callable[[Job, Report], None], on_message: Callable[[str], None], width: int = 1
    ) -> None:
        self._on_report, self._on_message, self._width = on_report, on_message, width
        self._deaths = 0

    def run(self, jobs: list[Job]) -> None:
        queue = [jobs[start :: self._width] for start in range(min(self._width, len(jobs)))]
        while queue:
            groups, queue = queue[: self._width], queue[self._width :]
            queue = self._run_groups(groups) + queue

    def _run_groups(self, groups: list[list[Job]]) -> list[list[Job]]:
        waiting = [dict(enumerate(group)) for group in groups]
        stale: list[Job] = []

        def on_report(index: int, report: Report) -> None:
            job = waiting[index].pop(report["job"])
            self._deaths = 0
            attempt = job.get("attempt", 1)
            if not report.get("stale") or report["refused"]:
                self._on_report(job, report)
            elif attempt < MAX_ATTEMPTS:
                stale.append({**without_event(job), "attempt": attempt + 1})
            else:
                self._give_up(job, "other writers kept changing its folder; the next capture tries again")

        if self._deaths < _MAX_DEATHS:
            feeds = (b"".join(jsonio.dumps(job) + b"\n" for job in group) for group in groups)
            drive([Pipeline(feed) for feed in feeds], on_report, self._on_message)
        again = [stale] if stale else []
        for group, left in zip(groups, (list(jobs.values()) for jobs in waiting), strict=True):
            if left:
                self._deaths += 1
            if len(group) > 1 and self._deaths < _MAX_DEATHS:
                again += filter(None, (left[: len(left) // 2], left[len(left) // 2 :]))
            else:
                for job in left:
                    self._give_up(job, DIED)
        return again

    def _give_up(self, job: Job, reason: str) -> None:
        session = ids.shown(job["session"])
        self._on_message(f"capture: {session}: {reason}")
        log.write(f"{session}: refused: {reason}")
        log.set_refusals(job["session"], [{"reason": reason}], shown=session)
        self._on_report(job, {"session_id": session, "files": 0, "bytes": 0, "redactions": 0, "refused": [reason]})
