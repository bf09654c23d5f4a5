"""What a job is about: the session's folder, its agent, its sources and its project."""

from __future__ import annotations

from contextlib import suppress
from itertools import chain

from .. import agents, config, jobs
from ..agents.sources import GLANCE
from ..archive import layout, manifest, tombstones
from ..archive.folder import Folder
from ..base import ids
from ..base.errors import Refused
from ..base.files import Readable, TooLarge, identity
from ..base.lines import BLOCK
from ..policy.projects import Project
from .roles import Roles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..agents.sources import SideFile, Source
    from ..base.jsonio import Json
    from ..schema import Job


class Subject:
    def __init__(self, job: Job, limit: int, piped: Source | None = None, glances: bool = False) -> None:
        """Refuses a folder that this user cannot write to.

        glances: nothing will be copied, so a large packed source is judged by its head and its size alone.
        """
        self.job, self.limit, self.remedy, self.glances = job, limit, _remedy(job), glances
        self.by_hand = "file" in job
        self.set_aside: list[Source] = []
        self.folder = Folder(config.root(), job["session"])
        self.folder.require_own()
        self.manifest = self.folder.manifest()
        self.agent = job["agent"] if "payload" in job else self._archived_agent()
        self.sources = agents.get(self.agent).sources()
        self.transcripts, self.parts = ([piped], []) if piped else self._find_sources()
        if (writer := self._writer()) and not agents.are_alike(writer, self.agent):  # a hook has the wrong --agent
            self.agent, self.sources = writer, agents.get(writer).sources()
            self.transcripts, self.parts = ([piped], []) if piped else self._find_sources()
        self.side_files = self._find_side_files()
        self.owner = self._owner_of(self.folder.name, self.transcripts)  # of a subagent that has a folder of its own
        self.project = None if self._was_forgotten() else Project(job, self._recorded_directories())

    @property
    def skipped(self) -> str:
        """Gives the reason that the session is not captured at all, if there is one."""
        if not self.project:
            return tombstones.REASON
        return "" if self.folder.name == ids.SHARED_FOLDER else self.project.skipped

    def _archived_agent(self) -> str:
        return self.manifest["agent"] if self.manifest else manifest.agent_by_copy(self.folder, self.job["agent"])

    def _find_sources(self) -> tuple[list[Source], list[Source]]:
        """Finds the transcripts, the one that is to be the copy first, and the parts that lie apart from them."""
        job, sources, session = self.job, self.sources, self.job["session"]
        if not jobs.is_pass(job) or session == ids.SHARED_FOLDER:
            return [], []
        if self.by_hand:
            return [sources.at(job["file"])], []
        named = job.get("transcript", "")
        if not (found := list(map(sources.at, job.get("transcripts", [])))):
            found = sources.of_event(session, named)
            if found and jobs.looks_around(job):
                found += sources.beside(session, found[0])
        roles = Roles(self.folder, sources, found, named)
        self.set_aside = roles.set_aside
        return roles.transcripts, roles.parts

    def _was_forgotten(self) -> bool:
        """Knows a forgotten session, and a subagent of one that has an id of its own."""
        folder, owner, seen = self.folder, self.owner, set[str]()
        while not tombstones.has(folder):
            seen.add(folder.name)
            if not owner or owner in seen or not tombstones.sessions(folder.root):
                return False
            folder, owner = Folder(folder.root, owner), self._owner_of(owner, self.sources.of(owner))
        return True

    def _owner_of(self, session: str, transcripts: list[Source]) -> str | None:
        owner = agents.get(self.agent).records().owner(session, self._first_records(transcripts))
        return owner[0] if owner else None

    def _first_records(self, transcripts: list[Source]) -> Iterator[Json]:
        for transcript in transcripts[:1]:
            with suppress(Refused):
                yield from agents.first_records(Readable(self._head(transcript)))

    def _writer(self) -> str | None:
        """Names the agent that the transcript itself shows."""
        for transcript in self.transcripts[:1]:
            with suppress(Refused):
                return agents.writer_of(self._head(transcript).split(b"\n"))
        return None

    def _head(self, transcript: Source) -> bytes:
        if transcript.is_packed:
            return transcript.head()
        with self.open(transcript) as content:
            return content.read(0, BLOCK)

    def _find_side_files(self) -> list[SideFile]:
        """Lists the side files. Of two with one name, takes that of the newer transcript."""
        found: dict[str, SideFile] = {}
        for side in chain.from_iterable(map(self.sources.side_files, (*self.transcripts, *self.parts))):
            if side.source not in self.transcripts:
                found.setdefault(side.relative, side)
        return list(found.values())

    def _recorded_directories(self) -> list[str]:
        """Finds the directories that the session's transcripts name. An earlier turn's are remembered already."""
        found: list[str] = []
        sources = [*self.transcripts, *self.parts]
        for transcript in self.transcripts:
            with suppress(Refused):
                found += self._directories_in(transcript)
        for side in self.side_files:
            name = layout.copy_name(self.sources.side_name(side.relative))
            if layout.is_subagent(name) and not side.fault:
                with suppress(Refused), side.source.open(self.limit) as content:
                    start = self._unchanged_part(name, content) if self.transcripts else 0
                    if start < content.size <= start + self.limit:
                        found += self.sources.directories_in(content, sources[0].id, start)
        if not self.transcripts and "payload" not in self.job:
            with suppress(Refused), self.folder.open(layout.TRANSCRIPT) as content:
                found += self.sources.directories_in(content)
        if sources and not found and self.job["event"] == jobs.SWEEP:
            found = self.sources.directories_by_place(sources[0])
        return found

    def _directories_in(self, transcript: Source) -> list[str]:
        with suppress(TooLarge), self.open(transcript) as content:
            if content.size <= self.limit + self._consumed(layout.TRANSCRIPT):  # else it is about to be refused
                start = 0 if jobs.is_thorough(self.job) else self._unchanged_part(layout.TRANSCRIPT, content)
                return self.sources.directories_in(content, transcript.id, start)
        return self.sources.directories_in(Readable(self._head(transcript)), transcript.id)

    def _unchanged_part(self, name: str, content: Readable) -> int:
        """Says how much of a source an earlier pass has seen, going by its identity and its size alone."""
        cursor = self.folder.cursor(name)
        if not cursor or identity(cursor.source["signature"]) != identity(content.signature):
            return 0
        return cursor.source["consumed"] if cursor.source["consumed"] <= content.size else 0

    def _consumed(self, name: str) -> int:
        cursor = self.folder.cursor(name)
        return cursor.source["consumed"] if cursor else 0

    def open(self, transcript: Source) -> Readable:
        limit = self.limit + self._consumed(layout.TRANSCRIPT)
        return transcript.open(min(limit, GLANCE) if self.glances and transcript.is_packed else limit, self.remedy)


def _remedy(job: Job) -> str:
    """Says what to do about a file that is over the job's limit."""
    if job["event"] == jobs.SWEEP:
        return f"; raise {config.SWEEP_MAX_BYTES.name}"
    return f"; raise {config.MAX_BYTES.name}" + ("" if "file" in job else ", or run: afterlog sweep")
