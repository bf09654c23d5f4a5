"""Where pi keeps copies of what passed through a session."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...base import dirs, jsonio
from ...base.jsonio import members, objects
from ..purging import Kind, Place, Purging, Rule, only
from ..sources import Source
from .records import unsigned
from .sources import PiSources


class PiPurging(Purging):
    layout = (
        (Kind.UNREAD, "credentials", ("auth.json", "oauth.json*", "models.json")),
        (Kind.UNREAD, "programs", ("bin", "git", "npm", "extensions")),
        (Kind.OTHER, "settings", ("settings.json",)),
        (Kind.RECORD, "transcript", ("sessions/*.jsonl",)),
        (Kind.RECORD, "log", ("pi-*.log",)),
    )

    def folders(self, sessions: dict[str, list[Source]]) -> Iterator[tuple[str, tuple[Rule, ...]]]:
        yield from super().folders(sessions)
        if (chosen := PiSources(self.agent).chosen_folder()) and dirs.below(chosen, self.agent.home()) is None:
            yield chosen, only("transcript", Kind.RECORD, "*_*.jsonl")
        if os.path.isdir(self.agent.home()):  # the whole of a command's output, if it was long
            yield os.environ.get("TMPDIR") or "/tmp", only("tool result", Kind.RECORD, "pi-bash-*.log")

    def resumable(self, place: Place, line: bytes, masked: bytes) -> bytes:
        before = objects(members((jsonio.record(line) or {}).get("message")).get("content"))
        return unsigned(masked, lambda number, part: [part] != before[number : number + 1])
