"""What a job's event calls for. Events go by Claude Code's names, whichever agent sent them."""

from __future__ import annotations

from .base import ids, jsonio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .schema import Job


ARCHIVE_EVENTS = ("Stop", "StopFailure", "SubagentStop", "PreCompact", "SessionEnd")
SWEEP, BY_HAND = "sweep", "capture"
_WITHOUT_HOOK = (SWEEP, BY_HAND, "")


def parse(line: bytes) -> Job | None:
    """Reads a job. Gives None for a line that neither payload-parse nor a sweep would write."""
    job: Any = jsonio.record(line) or {}
    session = job.get("session")
    is_named = ids.is_valid(session) or (session == ids.SHARED_FOLDER and job.get("event") == SWEEP)
    texts = (job.get("event"), job.get("at"), *(job.get(field, "") for field in ("cwd", "project_dir", "transcript")))
    return job if is_named and ids.is_valid(job.get("agent")) and all(isinstance(text, str) for text in texts) else None


def is_pass(job: Job) -> bool:
    """Says whether the job brings the session's copies up to date, or only writes its event."""
    return job["event"] in (*ARCHIVE_EVENTS, *_WITHOUT_HOOK)


def is_thorough(job: Job) -> bool:
    """Says whether the pass checks all that was read before, or only the end of that."""
    return job["event"] in ("SessionEnd", *_WITHOUT_HOOK)


def looks_around(job: Job) -> bool:
    """Says whether the pass also looks for the session's sources among those of its whole project."""
    return job["event"] not in ("Stop", "StopFailure")


def is_live(job: Job) -> bool:
    """Says whether the pipeline has the session's own environment."""
    return "payload" in job or bool(job.get("live"))


def without_event(job: Job) -> Job:
    """Gives the same pass over the same sources, for when the event itself has been written."""
    rest = job.copy()
    if rest.pop("payload", None) is not None:
        rest["live"] = True
    return rest
