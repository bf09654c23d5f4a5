"""The one answer to what the archive lacks of a session. guarded-read carries it out, and `status` reports it."""

from __future__ import annotations

import os
from itertools import chain

from .. import agents, jobs, state
from ..agents.sources import Rows
from ..archive import layout
from ..archive.cursor import token
from ..base import clock, encoding, ids
from ..base.files import File, Missing, Readable, TooLarge, capped, identity
from ..base.lines import MAX_LINE, blocks
from .growth import Growth, is_readable_by_lines
from .steps import Copy, Refusal, Step, isolated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterable, Iterator

    from ..agents.sources import SideFile, Source
    from ..archive.cursor import Cursor
    from ..schema import Details, Meta
    from .subject import Subject


_MAX_IMAGE = MAX_LINE * 3 // 4 - 4  # it travels as one line of base64
_MAX_NAME = 200  # leaves room for a cursor's or a version's additions


class Plan:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._folder = subject, subject.folder
        self._withhold = bool(subject.job.get("withhold"))

    def steps(self) -> Iterator[Step]:
        """Goes through what a pass has to do. It reads only as much as it takes to know that."""
        subject = self._subject
        yield from self._foreign_files()
        if not subject.transcripts:
            if subject.job["event"] != jobs.SWEEP:
                where = "no such file" if subject.job.get("transcript") else "the payload has no transcript_path"
                yield Refusal("absent", f"no transcript to read: {where}, and none was found by the session's id")
                return
        elif self._takes_the_copys_place(newest := subject.transcripts[0]):
            yield from isolated(self._transcript(newest, len(subject.transcripts) > 1), layout.TRANSCRIPT, newest.id)
        else:
            yield from isolated(self._rival(newest), layout.TRANSCRIPT, newest.id)
        for rival in subject.transcripts[1:]:
            yield from isolated(self._rival(rival), layout.TRANSCRIPT, rival.id)
        for side in subject.side_files:
            yield from self._side_file(side)

    def _takes_the_copys_place(self, source: Source) -> bool:
        """Says whether a source becomes the copy.

        One that was set aside does so only if there is no copy, or if the copy is of that very file.
        """
        if source not in self._subject.set_aside or not self._folder.has(layout.TRANSCRIPT):
            return True
        cursor, status = self._folder.cursor(layout.TRANSCRIPT), source.status()
        return bool(cursor and status and identity(cursor.source["signature"]) == identity(status.signature))

    def _seems_copied(self, source: Source) -> bool:
        """Knows a source that is as it was when last read, or has only been packed since."""
        cursor, status = self._folder.cursor(layout.TRANSCRIPT), source.status()
        if not (cursor and status):
            return False
        if status.signature == cursor.source["signature"]:
            return True
        if (size := source.stated_size()) is not None:
            return size == cursor.source["consumed"]
        return clock.stamp(status.modified) == cursor.facts.get("modified_at")

    def _foreign_files(self) -> Iterator[Step]:
        """Has whatever another hook wrote into the folder go through redact."""
        folder = self._folder
        if folder.has_foreign_manifest():
            yield from isolated(self._foreign(layout.MANIFEST), layout.MANIFEST)
        names = folder.names() if folder.name != ids.SHARED_FOLDER else layout.SHARED_LEDGERS
        for name in filter(folder.is_foreign, names):
            folder.catch_up()  # a writer of our own may have been halfway through
            if folder.is_foreign(name):
                yield from isolated(self._foreign(name), name)

    def _foreign(self, name: str) -> Iterator[Step]:
        with File(self._folder.locate(name)) as file:
            if name == layout.MANIFEST:
                step = self._whole(file, layout.DISPLACED + name, "", {})
            else:
                step = self._whole(file, name, "", {"adopts": file.signature})
            if isinstance(step, Copy):
                step.is_foreign = True
            yield step

    def _transcript(self, source: Source, has_rivals: bool) -> Iterator[Step]:
        subject = self._subject
        try:
            content = subject.open(source)
        except Missing as error:
            yield Refusal("absent", f"no transcript to read: {error}")
            return
        except TooLarge:
            if subject.glances and self._seems_copied(source):
                return
            raise
        with content:
            if subject.by_hand and content.size > subject.limit:
                raise TooLarge(subject.limit, subject.remedy)
            if not content.size:
                yield Refusal("absent", "the transcript is empty")
            elif not (yield from self._lines(content, layout.TRANSCRIPT, source.id, {"rivals": has_rivals})):
                yield Refusal("absent", "the transcript has no complete line yet")

    def _rival(self, source: Source) -> Iterator[Step]:
        origin = state.digest(source.id)
        known, status = self._folder.books()["sources"].get(origin), source.status()
        if known and status and known["signature"] == status.signature:
            return
        with self._subject.open(source) as content:
            if content.size:
                details: Details = {"rival": True, "source": origin, "signature": content.signature}
                growth = Growth(content, None, thorough=True)
                if copy := self._new_lines(growth, layout.TRANSCRIPT, details, {"source": source.id}):
                    yield copy

    def _side_file(self, side: SideFile) -> Iterator[Step]:
        origin, name = state.digest(side.relative), layout.copy_name(self._subject.sources.side_name(side.relative))
        if len(os.fsencode(base := os.path.basename(name))) > _MAX_NAME:
            name = f"{name[: -len(base)]}{origin}{os.path.splitext(base)[1][:16]}"
        if side.fault:
            yield Refusal("left-out", side.fault, name)
            return
        known = self._folder.books()["sources"].get(origin)
        name = known["name"] if known else name  # redact may have changed it
        steps = self._side_content(side, name, origin, known["signature"] if known else None)
        yield from isolated(steps, name, side.source.id)

    def _side_content(self, side: SideFile, name: str, origin: str, last_signature: str | None) -> Iterator[Step]:
        details: Details = {"origin": origin, "source": origin}
        if not self._subject.transcripts:
            details["opens"] = True
        with side.source.open(self._subject.limit) as content:
            if layout.grows(side.relative) and is_readable_by_lines(content):
                yield from self._lines(content, name, side.source.id, details)
            elif last_signature != content.signature or not self._folder.has(name):
                details |= {"signature": content.signature, "from": last_signature}
                yield self._whole(content, name, side.source.id, details)

    def _lines(self, content: Readable, name: str, source: str, details: Details) -> Generator[Step, None, bool]:
        """Plans for a growing file. Returns False if the source has no whole line at all."""
        subject = self._subject
        self._folder.catch_up()
        if self._folder.is_known_prefix(name, content.signature):
            return True
        cursor = self._folder.cursor(name)
        # What was derived from a transcript in the wrong agent's way is derived again.
        is_misread = (
            name == layout.TRANSCRIPT
            and subject.manifest
            and not agents.are_alike(subject.manifest["agent"], subject.agent)
        )
        growth = growth_of(content, None if is_misread else cursor, jobs.is_thorough(subject.job))
        meta: Meta = {"source": source or None, "modified_at": clock.stamp(content.modified or None)}
        if copy := self._new_lines(growth, name, {**details, "from": token(cursor), "resumes": growth.resumes}, meta):
            yield copy
        if b"\0" in growth.unfinished:
            yield Refusal("damaged", "damaged: ends in NUL bytes, which are not stored", name)
        elif growth.unfinished and subject.by_hand and (copy or cursor):
            yield Refusal("damaged", "its last line has no newline and is not complete JSON, so it is not stored", name)
        return bool(copy or cursor)

    def _new_lines(self, growth: Growth, name: str, details: Details, meta: Meta) -> Copy | None:
        content = growth.new_lines(self._subject.limit, self._subject.remedy, self._withhold)
        if not growth.unread or not (first := next(content, b"")):
            return None
        details = {"line": growth.line, "carry": growth.carry, "withhold": self._withhold, **details}
        copy = Copy("lines", name, meta["source"] or "", chain([first], content), details, meta)
        copy.outcome = growth.outcome
        return copy

    def _whole(self, file: Readable, name: str, source: str, details: Details) -> Step:
        subject = self._subject
        head = file.read(0, encoding.HEAD)
        is_image = encoding.is_image(head)
        if file.size > _MAX_IMAGE if is_image else encoding.is_binary(head, layout.grows(name)):
            return Refusal("left-out", "binary, so it cannot be scanned", name)
        if file.size > subject.limit:
            raise TooLarge(subject.limit, subject.remedy)
        chunks = capped(file.chunks(), subject.limit, subject.remedy)
        content = _as_base64(chunks) if is_image else blocks(encoding.as_utf8(chunks))
        meta: Meta = {"modified_at": clock.stamp(file.modified)}
        return Copy(
            "image" if is_image else "file", name, source, content, {"withhold": self._withhold, **details}, meta
        )


def _as_base64(chunks: Iterable[bytes]) -> Iterator[bytes]:
    from binascii import b2a_base64

    yield b2a_base64(b"".join(chunks))


def growth_of(source: Readable, cursor: Cursor | None, thorough: bool) -> Growth:
    if isinstance(source, Rows):
        from .rows import RowGrowth

        return RowGrowth(source, cursor)
    return Growth(source, cursor, thorough)
