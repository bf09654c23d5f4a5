"""Which project a job belongs to, and whether it is to be captured at all.

A sweep has neither the session's environment nor, perhaps, its work tree. So each hook leaves a note of both.
"""

from __future__ import annotations

import os

from . import config, repository, state
from .jsonio import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


_MAX_REMEMBERED = 32
_NO_REPOSITORY = "not captured: not in a git repository, and AFTERLOG_REQUIRE_REPO is set"
_EXCLUDED = "not captured: its directory is listed in AFTERLOG_EXCLUDE"


def remembered_transcript(session: str) -> str:
    return config.expand(state.Notes("sessions").get(session).get("transcript", ""))


def _is_excluded(directory: str) -> bool:
    excluded = (config.path(entry) for entry in config.get("AFTERLOG_EXCLUDE").split(":") if entry)
    return any(config.below(directory, folder) is not None for folder in excluded)


class Project:
    def __init__(self, job: Json, from_transcript: Callable[[], list[str]]) -> None:
        self.is_live = "payload" in job or bool(job.get("live"))
        notes = state.Notes("sessions")
        note = notes.get(job["session"])
        known = [config.expand(directory) for directory in note.get("directories", [])]
        given = [job[field] for field in ("cwd", "project_dir") if job.get(field)]
        recorded = [] if self.is_live else from_transcript()
        # A file captured by hand belongs where it says it does, if that place exists here.
        found = [*given, *known] if self.is_live else [*known, *filter(os.path.isdir, recorded), *given, *recorded]
        self.directories = list(dict.fromkeys(found))
        self.cwd = next(iter(found if self.is_live else [*known, *recorded, *given]), None)
        self.top = repository.work_tree(found[0]) if found else None

        self.skipped = ""
        if any(map(_is_excluded, self.directories)):
            self.skipped = _EXCLUDED
        elif config.flag("AFTERLOG_REQUIRE_REPO") and not (
            self.top or (not self.is_live and note.get("in_repository"))
        ):
            self.skipped = _NO_REPOSITORY
        elif not self.is_live and not given:
            self.skipped = note.get("skipped", "")

        if "payload" in job:
            # The first directory stays as it is, for the manifest; of later ones the top is enough.
            tops = [repository.work_tree(directory) or directory for directory in given]
            places = [*(known or given[:1]), *tops, *filter(_is_excluded, given)]
            current = {
                "directories": [config.contract(place) for place in dict.fromkeys(places)][:_MAX_REMEMBERED],
                "transcript": config.contract(job.get("transcript", "")),
                "in_repository": bool(self.top or note.get("in_repository")),
                "skipped": self.skipped,
            }
            if current != note:
                notes.put(job["session"], current, durable=bool(self.skipped))
