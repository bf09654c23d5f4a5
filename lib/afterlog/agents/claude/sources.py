"""Where Claude Code keeps a session."""

from __future__ import annotations

import os

from ...base import ids
from ...base.dirs import entries
from ..files import FileSources, files_below
from ..sources import SideName, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..sources import SideFile


SUBAGENT_PREFIX = "subagents/agent-"


class ClaudeSources(FileSources):
    def paths(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for project in entries(f"{self.agent.home()}/projects"):
            for entry in entries(project.path):
                if entry.name.endswith(".jsonl") and ids.is_valid(entry.name[:-6]):
                    found.setdefault(entry.name[:-6], []).append(entry.path)
        return found

    def paths_of(self, session: str, hint: str) -> list[str]:
        parents = [f"{self.agent.home()}/projects"]
        if os.path.basename(hinted := os.path.dirname(os.path.dirname(hint))) == "projects":
            parents.append(hinted)
        paths = (f"{entry.path}/{session}.jsonl" for parent in dict.fromkeys(parents) for entry in entries(parent))
        return [path for path in paths if os.path.lexists(path)]

    def side_files(self, transcript: Source) -> Iterator[SideFile]:
        if not transcript.id.endswith(".jsonl"):
            return iter(())
        top, above = transcript.id.removesuffix(".jsonl"), os.path.dirname(os.path.dirname(transcript.id))
        # A fork links to its parent's files.
        return files_below(top, above if os.path.basename(above) == "projects" else top + "/..")

    def side_name(self, relative: str) -> SideName:
        name = relative.removeprefix(SUBAGENT_PREFIX)
        if name != relative and "/" not in name and not name.startswith("."):
            if name.endswith(".jsonl"):
                return SideName("subagent", name.removesuffix(".jsonl"))
            if name.endswith(".meta.json"):
                return SideName("subagent-meta", name.removesuffix(".meta.json"))
        return SideName("file", relative)
