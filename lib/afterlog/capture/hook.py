"""What follows an event: its turn at a pipeline, a watch for late lines, and at a session's start a sweep."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import enum, for every event
import os
import time

from .. import agents, config, log, notes, state
from ..archive.waiting import wait_until_free
from ..base import ids, jsonio
from ..base.errors import Refused
from ..base.locks import Lock
from ..base.program import printable
from ..jobs import ARCHIVE_EVENTS, is_pass, without_event
from . import seats
from .order import PlaceInLine
from .runner import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..schema import Job, Report

SLOTS = 3
_SLOT_SECONDS, _SLOT_POLL_SECONDS = 120, 0.1  # by then their holders are stuck, and it goes on without one
_WATCH_SECONDS = 4.0
_POLL_SECONDS = 0.2
_MAX_SECONDS = 600  # for one pass: a filter that hangs must not keep its slot for ever
_MAX_SWEEP_SECONDS = 3600  # or each later start would add a sweep that hangs in the same place


def work(line: bytes, place: PlaceInLine | None) -> None:
    """Has a job done. With no place in line, the hook was told to wait."""
    job: Job = jsonio.loads(line)
    waits = not place
    if not waits and not seats.take(job["session"], len(line)):
        log.lost_event(f"capture: {ids.shown(job['session'])}: too many events are waiting; is a writer of it stopped?")
        return
    del line
    try:
        os.environ.update(config.exported())  # while a relative root still means what it did
    except Refused as error:
        _note_loss(job, str(error))
        raise
    os.chdir("/")
    if waits or job["event"] not in ARCHIVE_EVENTS:
        _run(job, waits, place)
    else:
        _run_and_watch(job, place)
    if job["event"] == "SubagentStop" and (own := _as_own_session(job)):
        _run(own, waits)
    if job["event"] in (*ARCHIVE_EVENTS, "SessionStart"):
        from . import late_context

        for message in late_context.clean([job["session"]], live=job["session"]):
            _echo(message)
    if job["event"] == "SessionEnd":
        from . import late_context, late_values

        for message in late_values.clean([job["session"]]) + late_context.clean_of_new_variables(job["session"]):
            _echo(message)
    if job["event"] == "SessionStart":
        from . import catch_up, sweep

        os.nice(0 if waits else 19)
        if not waits:
            _end_after(_MAX_SWEEP_SECONDS, log.failure, "a sweep")
        sweep.in_background(job["session"], _echo)
        catch_up.resume(job["session"])


def _as_own_session(job: Job) -> Job | None:
    """Makes a job for a subagent that is a session in its own right, and yet fires hooks in its parent's name."""
    from ..agents.payloads import Payload

    path = Payload(job["payload"]).subagent_transcript()
    session = agents.get(job["agent"]).sources().session_of(path) if path else None
    return {**without_event(job), "session": session, "transcript": path} if path and session else None


def _echo(message: str) -> None:
    try:
        os.write(2, f"{printable(message)}\n".encode())
    except OSError:
        pass


def _take_slot() -> Lock | None:
    """Waits for one of a few slots, so that a burst of events runs a few pipelines at a time."""
    try:
        slots = [Lock.at(state.path(f"slots/{number}")) for number in range(SLOTS)]
        deadline = time.monotonic() + _SLOT_SECONDS
        while not (slot := next((slot for slot in slots if slot.try_take()), None)) and time.monotonic() < deadline:
            time.sleep(_SLOT_POLL_SECONDS)
    except OSError:
        return None
    for other in set(slots) - {slot}:
        other.close()
    return slot


def _run(job: Job, waits: bool = False, place: PlaceInLine | None = None) -> None:
    if place:
        place.wait()
    # A writer that is stopped must delay only its own session, so no slot is held while waiting for it.
    wait_until_free(os.path.join(config.root(), job["session"]))
    slot = _take_slot()
    if not waits:
        _end_after(_MAX_SECONDS, log.lost_event, "a pipeline")
    try:
        Runner(_on_report, _echo).run([job])
    finally:
        _signal.alarm(0)
        if slot:
            slot.close()
        if place:
            place.leave()


def _on_report(job: Job, report: Report) -> None:
    if report["refused"]:
        _note_loss(job, report["refused"][0])


def _note_loss(job: Job, reason: str) -> None:
    """Counts a refused event as lost, unless it calls for a copy: that one's refusal stands until a pass mends it."""
    if not is_pass(job):
        log.lost_event(f"{ids.shown(job['session'])}: {reason}")


def _end_after(seconds: int, record: Callable[[str], None], what: str) -> None:
    """Has this worker killed with its pipeline, unless the alarm is called off in time."""

    def end(*_: object) -> None:
        record(f"capture: {what} ran for {seconds} s and was killed; is AFTERLOG_FILTER stuck?")
        os.killpg(0, 9)

    _signal.signal(_signal.SIGALRM, end)
    _signal.alarm(seconds)


def _signatures(job: Job) -> list[str]:
    sources = agents.get(job["agent"]).sources()
    return sources.signatures(sources.of_event(job["session"], job["transcript"]))


def _run_once(job: Job, place: PlaceInLine | None = None) -> Job:
    """Runs a job, and gives the next pass's. The event is still due if there was no record yet to write it to."""
    _run(job, place=place)
    return without_event(job) if os.path.isdir(os.path.join(config.root(), job["session"])) else job


def _run_and_watch(job: Job, place: PlaceInLine | None) -> None:
    """Runs a job, and again for each late line. Stop can fire before the reply is on disk, and so can SessionEnd.

    Only a session's latest worker watches. It looked at the sources before its own pass, so it misses nothing.
    """
    watchers, me = notes.WATCHERS, {"pid": os.getpid(), "at": job["at"]}
    watchers.put(job["session"], me)
    is_noted = bool(watchers.get(job["session"]))
    seen, deadline = _signatures(job), time.monotonic() + _WATCH_SECONDS
    job = _run_once(job, place)
    while not is_noted or watchers.get(job["session"]) == me:
        is_last = time.monotonic() > deadline
        if (current := _signatures(job)) != seen:
            seen = current
            job = _run_once(job)
        if is_last:
            if watchers.get(job["session"]) == me:
                watchers.drop(job["session"])
            return
        time.sleep(_POLL_SECONDS)
