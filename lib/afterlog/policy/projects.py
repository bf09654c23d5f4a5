"""Which project a job belongs to, and whether it is to be captured at all.

A sweep has neither the session's environment nor, perhaps, its work tree. So each hook leaves a note of both.
"""

from __future__ import annotations

import os

from .. import config, jobs, notes
from ..base import dirs, git
from . import env_files, exclusions, gaps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..schema import Job, Places


_NO_REPOSITORY = "not captured: not in a git repository, and AFTERLOG_REQUIRE_REPO is set"
_EXCLUDED = "not captured: its directory is listed in AFTERLOG_EXCLUDE"


def remembered_transcript(session: str) -> str:
    return dirs.expand(notes.PLACES.get(session).get("transcript", ""))


def remembered_directories(session: str) -> list[str]:
    return [dirs.expand(directory) for directory in notes.PLACES.get(session).get("directories", [])]


def remember(session: str, places: Places, is_clean: Callable[[str], bool]) -> None:
    """Notes a session's paths. Only redact can tell which may be written down; a transcript names the others."""
    transcript = places["transcript"] if is_clean(places["transcript"]) else ""
    note = {"directories": list(filter(is_clean, places["directories"])), "transcript": transcript}
    if note != notes.PLACES.get(session):
        notes.PLACES.put(session, note)


def forget_places(session: str, is_clean: Callable[[str], bool]) -> None:
    """Drops the remembered paths that have turned out to hold a secret."""
    if note := notes.PLACES.get(session):
        remember(session, {"directories": note["directories"], "transcript": note["transcript"]}, is_clean)
    gaps.keep(session, is_clean)


class Project:
    """A job's directories and work tree, and the reason if it is not to be captured."""

    def __init__(self, job: Job, recorded: list[str]) -> None:
        """recorded: the directories that the session's transcripts name."""
        self.is_live, is_hook = jobs.is_live(job), "payload" in job
        note, known = notes.VERDICTS.get(job["session"]), remembered_directories(job["session"])
        given = [directory for directory in (job.get("cwd"), job.get("project_dir")) if directory]
        if is_hook:
            found = [*given, *known, *recorded]
        else:  # a file captured by hand belongs where it says it does, if that place exists here
            found = [*known, *filter(os.path.isdir, recorded), *given, *recorded]
        self.directories = list(dict.fromkeys(found))
        self.cwd = next(iter(found if is_hook else [*known, *recorded, *given]), None)
        self.top = git.work_tree(found[0]) if found else None

        self.skipped = ""
        was_in_repository = not self.is_live and note.get("in_repository")
        exclusion = exclusions.matching([*self.directories, *filter(None, [dirs.expand(note.get("exclusion", ""))])])
        if exclusion:
            self.skipped = _EXCLUDED
        elif config.REQUIRE_REPO.get() and not (self.top or was_in_repository):
            self.skipped = _NO_REPOSITORY
        elif not self.is_live and not given:
            self.skipped = note.get("skipped", "")

        self.places: Places = {}
        if is_hook:
            self.places = _places(
                known or given[:1], [*given, *filter(os.path.isdir, recorded)], job.get("transcript", "")
            )
            in_repository = bool(self.top or note.get("in_repository"))
            current = {"in_repository": in_repository, "skipped": self.skipped, "exclusion": dirs.contract(exclusion)}
            if current != note:
                notes.VERDICTS.put(job["session"], current, durable=bool(self.skipped))
        elif (
            len(visited := list(filter(os.path.isdir, dict.fromkeys(recorded)))) > 1
        ):  # the manifest has only the first
            self.places = _places(known or recorded[:1], visited, remembered_transcript(job["session"]))


def _places(kept: list[str], visited: list[str], transcript: str) -> Places:
    """Picks the paths to remember: the first directory as it is, for the manifest, and the tops of the others.

    One with .env files of its own is kept too, since their values can show long after the agent has left it.
    """
    visited = list(dict.fromkeys(visited))
    tops = [git.work_tree(directory) or directory for directory in visited]
    places = dict.fromkeys([*kept, *tops, *filter(env_files.may_be_in, visited)])
    directories = list(map(dirs.contract, places))
    return {"directories": directories, "transcript": dirs.contract(transcript)}
