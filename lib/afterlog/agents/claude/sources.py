"""Where Claude Code keeps a session."""

from __future__ import annotations

import os

from ...base import ids
from ...base.dirs import entries
from ...base.errors import Refused
from ...base.files import File
from .. import first_records
from ..files import OUT_OF_BOUNDS, UNKNOWN, FileSources, files_below, listing
from ..sources import SideFile, SideName, Source
from . import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..sources import Role, Strays


SUBAGENT_PREFIX = "subagents/agent-"
_NOT_SESSIONS = ("memory", "sessions-index.json", ".session-aliases", "bridge-pointer.json")
_IN_A_SESSIONS_FOLDER = ("subagents", "tool-results", "session-memory", "workflows", "custom-title.json")


class ClaudeSources(FileSources):
    def other_homes(self) -> list[str]:
        from .places import other_homes

        return other_homes()

    def paths(self, strays: Strays) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for home in self.homes():
            for project in listing(f"{home}/projects", strays):
                for session, path in self._in_project(project.path, strays):
                    found.setdefault(session, []).append(path)
        return found

    def _in_project(self, project: str, strays: Strays) -> Iterator[tuple[str, str]]:
        found = {entry.name: entry for entry in listing(project, strays) if entry.name not in _NOT_SESSIONS}
        for name, entry in found.items():
            if entry.is_symlink() and entry.is_dir() and not _stays_within(entry.path, _bounds(project)):
                strays[entry.path] = OUT_OF_BOUNDS
            elif f"{name}.jsonl" in found:
                continue  # the folder of a transcript's side files
            elif session := self._owner(entry.path) or _id_of(name):
                yield session, entry.path + ("/" if entry.is_dir() and not name.endswith(".jsonl") else "")
            elif name == "subagents" and entry.is_dir(follow_symlinks=False):
                yield from self._in_project(entry.path, strays)
            elif entry.is_dir() and _is_a_sessions_folder(entry.path):
                yield name, entry.path + "/"
            else:
                strays[entry.path] = UNKNOWN

    def _owner(self, path: str) -> str | None:
        """Names the session of a transcript that was set aside, or of a subagent's that lies among the sessions."""
        name = os.path.basename(path)
        if not (name.startswith(names.SUBAGENT) and name.endswith(".jsonl")):
            return names.set_aside_from(name)
        try:
            with File(path) as file:
                owner = self.agent.records().owner(name.removesuffix(".jsonl"), first_records(file))
        except Refused:
            return None  # reading it will say what is wrong
        return owner[0] if owner else None

    def paths_of(self, session: str, hint: str) -> list[str]:
        parents = [f"{self.agent.home()}/projects"]
        if os.path.basename(hinted := os.path.dirname(os.path.dirname(hint))) == "projects":
            parents.append(hinted)
        paths = (f"{entry.path}/{session}.jsonl" for parent in dict.fromkeys(parents) for entry in entries(parent))
        return [path for path in paths if os.path.lexists(path)]

    def beside(self, session: str, transcript: Source) -> list[Source]:
        found = entries(os.path.dirname(transcript.id))
        likely = (entry for entry in found if entry.name.startswith((names.SUBAGENT, session)) and entry.is_file())
        return [self.at(entry.path) for entry in likely if self._owner(entry.path) == session]

    def role(self, source: Source) -> Role:
        if source.id.endswith("/"):
            return "part"
        if names.set_aside_from(os.path.basename(source.id)):
            return "set-aside"
        return "part" if self._owner(source.id) else "transcript"

    def former_id(self, source: Source) -> str | None:
        name = os.path.basename(source.id)
        return _id_of(name) if name.startswith(names.SUBAGENT) or names.set_aside_from(name) else None

    def side_files(self, transcript: Source) -> Iterator[SideFile]:
        top = transcript.id.removesuffix(".jsonl").removesuffix("/")
        project, name = os.path.split(top)
        if top == transcript.id:
            return iter(())
        if name.startswith(names.SUBAGENT) and self._owner(transcript.id):
            return iter([SideFile(f"subagents/{name}.jsonl", transcript, "")])
        return files_below(top, _bounds(project))

    def directories_by_place(self, source: Source) -> list[str]:
        from .places import directories_named

        return directories_named(os.path.basename(os.path.dirname(source.id.removesuffix("/"))))

    def side_name(self, relative: str) -> SideName:
        name = relative.removeprefix(SUBAGENT_PREFIX)
        if name != relative and "/" not in name and not name.startswith("."):
            if name.endswith(".jsonl"):
                return SideName("subagent", name.removesuffix(".jsonl"))
            if name.endswith(".meta.json"):
                return SideName("subagent-meta", name.removesuffix(".meta.json"))
        return SideName("file", relative)


def _bounds(project: str) -> str:
    """Says where a session's links may lead. A fork links to its parent's files, which may be another project's."""
    is_among_others = os.path.basename(os.path.dirname(project)) == "projects" and not os.path.islink(project)
    return os.path.dirname(project) if is_among_others else project


def _stays_within(link: str, bounds: str) -> bool:
    return os.path.realpath(link).startswith(os.path.realpath(bounds) + "/")


def _id_of(name: str) -> str | None:
    session = name.removesuffix(".jsonl")
    return session if session != name and ids.is_valid(session) else None


def _is_a_sessions_folder(path: str) -> bool:
    name = os.path.basename(path)
    is_marked = ids.is_uuid(name) or any(os.path.lexists(f"{path}/{inner}") for inner in _IN_A_SESSIONS_FOLDER)
    return is_marked and ids.is_valid(name)
