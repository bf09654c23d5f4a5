"""The one answer to what the archive lacks of a session. guarded-read carries it out, and `status` reports it."""

from __future__ import annotations

import os
from contextlib import suppress
from itertools import chain

from .. import agents, config, jobs, state
from ..agents.sources import GLANCE
from ..archive import layout, manifest, tombstones
from ..archive.cursor import token
from ..archive.folder import Folder
from ..base import clock, encoding, ids
from ..base.errors import Refused
from ..base.files import File, Missing, Readable, TooLarge, capped, identity
from ..base.lines import BLOCK, MAX_LINE, blocks
from ..policy.projects import Project
from .growth import Growth, growth_of, is_readable_by_lines
from .steps import Copy, Refusal, Step, isolated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterable, Iterator

    from ..agents.sources import SideFile, Source
    from ..base.jsonio import Json
    from ..schema import Details, Job, Meta


_MAX_IMAGE = MAX_LINE * 3 // 4 - 4  # it travels as one line of base64
_MAX_NAME = 200  # leaves room for a cursor's or a version's additions
_HEAD = 8192  # of a file, by which its kind is told


class Plan:
    def __init__(self, job: Job, limit: int, piped: Source | None = None, glances: bool = False) -> None:
        """Finds the job's sources and its project. Refuses a folder that this user cannot write to.

        glances: it will not be carried out, so a large packed source is judged by its head and its size alone.
        """
        self._job, self._limit, self._remedy, self._glances = job, limit, _remedy(job), glances
        self._by_hand, self._withhold = "file" in job, bool(job.get("withhold"))
        self._set_aside: list[Source] = []
        self.folder = Folder(config.root(), job["session"])
        self.folder.require_own()
        self.manifest = self.folder.manifest()
        self.agent = job["agent"] if "payload" in job else self._archived_agent()
        self._sources = agents.get(self.agent).sources()
        self.transcripts, self.parts = ([piped], []) if piped else self._find_sources()
        if (writer := self._writer()) and not agents.are_alike(writer, self.agent):  # a hook has the wrong --agent
            self.agent, self._sources = writer, agents.get(writer).sources()
            self.transcripts, self.parts = ([piped], []) if piped else self._find_sources()
        self._side_files = self._find_side_files()
        self.project = None if self._was_forgotten() else Project(job, self._recorded_directories())

    @property
    def skipped(self) -> str:
        """Gives the reason that the session is not captured at all, if there is one."""
        if not self.project:
            return tombstones.REASON
        return "" if self.folder.name == ids.SHARED_FOLDER else self.project.skipped

    def steps(self) -> Iterator[Step]:
        """Goes through what a pass has to do. It reads only as much as it takes to know that."""
        yield from self._foreign_files()
        if not self.transcripts:
            if self._job["event"] != jobs.SWEEP:
                where = "no such file" if self._job.get("transcript") else "the payload has no transcript_path"
                yield Refusal("absent", f"no transcript to read: {where}, and none was found by the session's id")
                return
        elif self._takes_the_copys_place(newest := self.transcripts[0]):
            yield from isolated(self._transcript(newest, len(self.transcripts) > 1), layout.TRANSCRIPT, newest.id)
        else:
            yield from isolated(self._rival(newest), layout.TRANSCRIPT, newest.id)
        for rival in self.transcripts[1:]:
            yield from isolated(self._rival(rival), layout.TRANSCRIPT, rival.id)
        for side in self._side_files:
            yield from self._side_file(side)

    def _archived_agent(self) -> str:
        return self.manifest["agent"] if self.manifest else manifest.agent_by_copy(self.folder, self._job["agent"])

    def _find_sources(self) -> tuple[list[Source], list[Source]]:
        """Finds the transcripts, the one that is to be the copy first, and the parts that lie apart from them."""
        job, sources, session = self._job, self._sources, self._job["session"]
        if not jobs.is_pass(job) or session == ids.SHARED_FOLDER:
            return [], []
        if self._by_hand:
            return [sources.at(job["file"])], []
        named = job.get("transcript", "")
        if not (found := list(map(sources.at, job.get("transcripts", [])))):
            found = sources.of_event(session, named)
            if found and jobs.looks_around(job):
                found += sources.beside(session, found[0])
        roles: dict[str, list[Source]] = {"transcript": [], "set-aside": [], "part": []}
        for source in found:
            if (former := sources.former_id(source)) == session:
                roles["transcript"].append(source)
            elif not (
                former and tombstones.is_taken(self.folder.root, former) and sources.role(source) != "transcript"
            ):
                roles[sources.role(source)].append(source)
        self._set_aside = sources.transcripts(roles["set-aside"])
        return sources.transcripts(roles["transcript"], named) + self._set_aside, roles["part"]

    def _takes_the_copys_place(self, source: Source) -> bool:
        """One that was set aside does so only if there is no copy, or if the copy is of that very file."""
        if source not in self._set_aside or not self.folder.has(layout.TRANSCRIPT):
            return True
        cursor, status = self.folder.cursor(layout.TRANSCRIPT), source.status()
        return bool(cursor and status and identity(cursor.source["signature"]) == identity(status.signature))

    def _was_forgotten(self) -> bool:
        """Knows a forgotten session, and a subagent of one that has an id of its own."""
        folder, transcripts, seen = self.folder, self.transcripts, set[str]()
        while not tombstones.has(folder):
            seen.add(folder.name)
            owner = agents.get(self.agent).records().owner(folder.name, self._first_records(transcripts))
            if not owner or owner[0] in seen or not tombstones.sessions(folder.root):
                return False
            folder, transcripts = Folder(folder.root, owner[0]), self._sources.of(owner[0])
        return True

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
        with self._open(transcript) as content:
            return content.read(0, BLOCK)

    def _find_side_files(self) -> list[SideFile]:
        """Of two with one name, takes that of the newer transcript."""
        found: dict[str, SideFile] = {}
        for side in chain.from_iterable(map(self._sources.side_files, (*self.transcripts, *self.parts))):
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
        for side in self._side_files:
            name = layout.copy_name(self._sources.side_name(side.relative))
            if layout.is_subagent(name) and not side.fault:
                with suppress(Refused), side.source.open(self._limit) as content:
                    start = self._unchanged_part(name, content) if self.transcripts else 0
                    if start < content.size <= start + self._limit:
                        found += self._sources.directories_in(content, sources[0].id, start)
        if not self.transcripts and "payload" not in self._job:
            with suppress(Refused), self.folder.open(layout.TRANSCRIPT) as content:
                found += self._sources.directories_in(content)
        if sources and not found and self._job["event"] == jobs.SWEEP:
            found = self._sources.directories_by_place(sources[0])
        return found

    def _directories_in(self, transcript: Source) -> list[str]:
        with suppress(TooLarge), self._open(transcript) as content:
            if content.size <= self._limit + self._consumed(layout.TRANSCRIPT):  # else it is about to be refused
                start = 0 if jobs.is_thorough(self._job) else self._unchanged_part(layout.TRANSCRIPT, content)
                return self._sources.directories_in(content, transcript.id, start)
        return self._sources.directories_in(Readable(self._head(transcript)), transcript.id)

    def _unchanged_part(self, name: str, content: Readable) -> int:
        """Says how much of a source an earlier pass has seen, going by its identity and its size alone."""
        cursor = self.folder.cursor(name)
        if not cursor or identity(cursor.source["signature"]) != identity(content.signature):
            return 0
        return cursor.source["consumed"] if cursor.source["consumed"] <= content.size else 0

    def _consumed(self, name: str) -> int:
        cursor = self.folder.cursor(name)
        return cursor.source["consumed"] if cursor else 0

    def _open(self, transcript: Source) -> Readable:
        limit = self._limit + self._consumed(layout.TRANSCRIPT)
        return transcript.open(min(limit, GLANCE) if self._glances and transcript.is_packed else limit, self._remedy)

    def _seems_copied(self, source: Source) -> bool:
        """Knows a source that is as it was when last read, or has only been packed since."""
        cursor, status = self.folder.cursor(layout.TRANSCRIPT), source.status()
        if not (cursor and status):
            return False
        if status.signature == cursor.source["signature"]:
            return True
        if (size := source.stated_size()) is not None:
            return size == cursor.source["consumed"]
        return clock.stamp(status.modified) == cursor.facts.get("modified_at")

    def _foreign_files(self) -> Iterator[Step]:
        """Has whatever another hook wrote into the folder go through redact."""
        folder = self.folder
        if folder.has_foreign_manifest():
            yield from isolated(self._foreign(layout.MANIFEST), layout.MANIFEST)
        names = folder.names() if folder.name != ids.SHARED_FOLDER else layout.SHARED_LEDGERS
        for name in filter(folder.is_foreign, names):
            folder.catch_up()  # a writer of our own may have been halfway through
            if folder.is_foreign(name):
                yield from isolated(self._foreign(name), name)

    def _foreign(self, name: str) -> Iterator[Step]:
        with File(self.folder.locate(name)) as file:
            if name == layout.MANIFEST:
                step = self._whole(file, layout.DISPLACED + name, "", {})
            else:
                step = self._whole(file, name, "", {"adopts": file.signature})
            if isinstance(step, Copy):
                step.is_foreign = True
            yield step

    def _transcript(self, source: Source, has_rivals: bool) -> Iterator[Step]:
        try:
            content = self._open(source)
        except Missing as error:
            yield Refusal("absent", f"no transcript to read: {error}")
            return
        except TooLarge:
            if self._glances and self._seems_copied(source):
                return
            raise
        with content:
            if self._by_hand and content.size > self._limit:
                raise TooLarge(self._limit, self._remedy)
            if not content.size:
                yield Refusal("absent", "the transcript is empty")
            elif not (yield from self._lines(content, layout.TRANSCRIPT, source.id, {"rivals": has_rivals})):
                yield Refusal("absent", "the transcript has no complete line yet")

    def _rival(self, source: Source) -> Iterator[Step]:
        origin = state.digest(source.id)
        known, status = self.folder.books()["sources"].get(origin), source.status()
        if known and status and known["signature"] == status.signature:
            return
        with self._open(source) as content:
            if content.size:
                details: Details = {"rival": True, "source": origin, "signature": content.signature}
                growth = Growth(content, None, thorough=True)
                if copy := self._new_lines(growth, layout.TRANSCRIPT, details, {"source": source.id}):
                    yield copy

    def _side_file(self, side: SideFile) -> Iterator[Step]:
        origin, name = state.digest(side.relative), layout.copy_name(self._sources.side_name(side.relative))
        if len(os.fsencode(base := os.path.basename(name))) > _MAX_NAME:
            name = f"{name[: -len(base)]}{origin}{os.path.splitext(base)[1][:16]}"
        if side.fault:
            yield Refusal("left-out", side.fault, name)
            return
        known = self.folder.books()["sources"].get(origin)
        name = known["name"] if known else name  # redact may have changed it
        steps = self._side_content(side, name, origin, known["signature"] if known else None)
        yield from isolated(steps, name, side.source.id)

    def _side_content(self, side: SideFile, name: str, origin: str, last_signature: str | None) -> Iterator[Step]:
        details: Details = {"origin": origin, "source": origin}
        if not self.transcripts:
            details["opens"] = True
        with side.source.open(self._limit) as content:
            if layout.grows(side.relative) and is_readable_by_lines(content):
                yield from self._lines(content, name, side.source.id, details)
            elif last_signature != content.signature or not self.folder.has(name):
                details |= {"signature": content.signature, "from": last_signature}
                yield self._whole(content, name, side.source.id, details)

    def _lines(self, content: Readable, name: str, source: str, details: Details) -> Generator[Step, None, bool]:
        """Plans for a growing file. Returns False if the source has no whole line at all."""
        self.folder.catch_up()
        if self.folder.is_known_prefix(name, content.signature):
            return True
        cursor = self.folder.cursor(name)
        # What was derived from a transcript in the wrong agent's way is derived again.
        is_misread = (
            name == layout.TRANSCRIPT and self.manifest and not agents.are_alike(self.manifest["agent"], self.agent)
        )
        growth = growth_of(content, None if is_misread else cursor, jobs.is_thorough(self._job))
        meta: Meta = {"source": source or None, "modified_at": clock.stamp(content.modified or None)}
        if copy := self._new_lines(growth, name, {**details, "from": token(cursor), "resumes": growth.resumes}, meta):
            yield copy
        if b"\0" in growth.unfinished:
            yield Refusal("damaged", "damaged: ends in NUL bytes, which are not stored", name)
        elif growth.unfinished and self._by_hand and (copy or cursor):
            yield Refusal("damaged", "its last line has no newline and is not complete JSON, so it is not stored", name)
        return bool(copy or cursor)

    def _new_lines(self, growth: Growth, name: str, details: Details, meta: Meta) -> Copy | None:
        content = growth.new_lines(self._limit, self._remedy, self._withhold)
        if not growth.unread or not (first := next(content, b"")):
            return None
        details = {"line": growth.line, "carry": growth.carry, "withhold": self._withhold, **details}
        copy = Copy("lines", name, meta["source"] or "", chain([first], content), details, meta)
        copy.outcome = growth.outcome
        return copy

    def _whole(self, file: Readable, name: str, source: str, details: Details) -> Step:
        head = file.read(0, _HEAD)
        is_image = encoding.is_image(head)
        # JSONL with runs of NUL bytes is damaged text, not binary.
        is_opaque = encoding.is_packed(head) if layout.grows(name) else encoding.is_binary(head)
        if file.size > _MAX_IMAGE if is_image else is_opaque:
            return Refusal("left-out", "binary, so it cannot be scanned", name)
        if file.size > self._limit:
            raise TooLarge(self._limit, self._remedy)
        chunks = capped(file.chunks(), self._limit, self._remedy)
        content = _as_base64(chunks) if is_image else blocks(encoding.as_utf8(chunks))
        meta: Meta = {"modified_at": clock.stamp(file.modified)}
        return Copy(
            "image" if is_image else "file", name, source, content, {"withhold": self._withhold, **details}, meta
        )


def _as_base64(chunks: Iterable[bytes]) -> Iterator[bytes]:
    from binascii import b2a_base64

    yield b2a_base64(b"".join(chunks))


def _remedy(job: Job) -> str:
    """Says what to do about a file that is over the job's limit."""
    if job["event"] == jobs.SWEEP:
        return f"; raise {config.SWEEP_MAX_BYTES.name}"
    return f"; raise {config.MAX_BYTES.name}" + ("" if "file" in job else ", or run: afterlog sweep")
