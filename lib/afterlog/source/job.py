"""guarded-read's work on one job: decides which items the archive needs, and writes them."""

from __future__ import annotations

import os
from contextlib import contextmanager
from itertools import chain

from .. import agents, config, state
from ..agents.base import ARCHIVE_EVENTS
from ..archive import layout, tombstones
from ..archive.cursor import token
from ..archive.folder import Folder
from ..base import clock, dirs, encoding, git, ids, jsonio, program
from ..base.errors import Refused, reason_of
from ..base.files import File, Missing, Readable, TooLarge, capped
from ..base.jsonio import Json
from ..base.lines import MAX_LINE, blocks
from ..policy import projects
from ..store import events
from .growth import Growth, is_readable_by_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..stream import Writer

_MAX_IMAGE = MAX_LINE * 3 // 4 - 4  # it travels as one line of base64
_MAX_NAME = 200  # leaves room for a cursor's or a version's additions
_BINDING_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")  # no hook fires on a rename
_root_commits: dict[str, tuple[str | None, bool]] = {}


class JobReader:
    def __init__(self, out: Writer, job: Json, number: int, limit: int, piped: Readable | None = None) -> None:
        self._out, self._job, self._limit, self._piped = out, job, limit, piped
        self._session, self._event, self._agent = job["session"], job["event"], agents.get(job["agent"])
        self._by_hand = "file" in job
        self._is_pass = self._event in (*ARCHIVE_EVENTS, "sweep", "capture", "")
        self._thorough = self._event in ("SessionEnd", "sweep", "capture", "")
        self._remedy = "; raise AFTERLOG_SWEEP_MAX_BYTES" if self._event == "sweep" else "; raise AFTERLOG_MAX_BYTES"
        self._remedy += "" if self._by_hand or self._event == "sweep" else ", or run: afterlog sweep"
        self._common: Json = {"job": number, "session": self._session, "agent": job["agent"]}
        self._meta: Json = {"event": self._event, "at": job["at"]}
        self._places: Json = {}
        self._files: list[str] = []  # the transcripts, and what continues them
        self._worked = True

    def run(self) -> bool:
        """False if anything was refused."""
        is_read = has_source = False
        with self._refusing(""):
            self._folder = Folder(config.root(), self._session)
            self._folder.require_own()
            manifest = self._folder.manifest()
            if manifest and "payload" not in self._job:
                self._agent, self._common["agent"] = agents.get(manifest["agent"]), manifest["agent"]
            transcripts = self._transcripts() if self._is_pass else []
            if tombstones.has(self._folder):
                self._refuse("skipped", tombstones.REASON)
            elif self._enter_project(transcripts, bool(manifest.get("root_commit"))):
                if is_read := self._is_pass:
                    has_source = bool(transcripts or self._piped)
                    self._take_over()
                    self._send_sources(transcripts)
                self._send_event()
        self._item("done", is_pass=is_read, has_source=has_source, places=self._places)
        return self._worked

    def _item(self, kind: str, content: Iterable[bytes] = (), end: Json | None = None, **fields: Any) -> None:
        meta = {**self._meta, **fields.pop("meta", {})}
        self._out.item({"begin": kind, **self._common, **fields, "meta": meta}, content, end)

    def _refuse(self, level: str, reason: str, name: str = "", source: str = "") -> None:
        """The name and the path go through redact to the log. They may hold anything, so stderr gets neither."""
        if level != "left-out":
            what = {"": "", layout.TRANSCRIPT: "transcript: "}.get(name, "a file of the session: ")
            program.warn(f"{ids.shown(self._session)}: {what}{reason}")
        self._worked &= level in ("left-out", "damaged")
        origin: Json = {"origin": state.digest(name)} if name not in ("", layout.TRANSCRIPT) else {}
        self._item("refusal", level=level, name=name, meta={"reason": reason, "source": source or None}, **origin)

    @contextmanager
    def _refusing(self, name: str, source: str = "") -> Iterator[None]:
        """One file's fault must not cost the others, nor one session's the rest of a sweep."""
        try:
            yield
        except BrokenPipeError:
            raise
        except Missing:
            pass  # it was there a moment ago; the agent has renamed or removed it
        except Exception as error:
            self._refuse(
                "refused", str(error.strerror) if isinstance(error, OSError) else reason_of(error), name, source
            )

    def _transcripts(self) -> list[str]:
        """Newest first."""
        if self._by_hand:
            return [self._job["file"]]
        if self._session == ids.SHARED_FOLDER:
            return []
        named = self._job.get("transcript", "")
        if os.path.lexists(named) and (os.path.islink(named) or not os.path.isfile(named)):
            return [named]  # to be refused, not worked round
        if not (paths := self._job.get("transcripts")):
            paths = self._agent.transcripts_of(self._session, named)
            is_anothers = paths and self._agent.session_of(named) not in (None, self._session)  # a subagent's
            paths = self._agent.current(paths if is_anothers or not os.path.lexists(named) else [named, *paths])
        found = {}
        for path in reversed(paths):
            try:
                status = os.lstat(path)
                found[status.st_dev, status.st_ino] = (status.st_size > 0, status.st_mtime_ns, path == named, path)
            except OSError:
                continue
        self._files = [entry[-1] for entry in sorted(found.values(), reverse=True)]
        return self._agent.heads(self._files)

    def _open(self, transcript: str) -> Readable:
        cursor = self._folder.cursor(layout.TRANSCRIPT)
        return self._agent.open(
            transcript, self._limit + (cursor.source["consumed"] if cursor else 0), self._remedy, self._files
        )

    def _enter_project(self, transcripts: list[str], is_tagged: bool) -> bool:
        def recorded() -> list[str]:
            if self._piped:
                return self._agent.directories_in(self._piped)
            try:
                path = transcripts[0] if transcripts else self._folder.join(layout.TRANSCRIPT)
                with self._open(path) as file:
                    return self._agent.directories_in(file, path)
            except Refused:
                return []

        project = projects.Project(self._job, recorded)
        if project.skipped and self._session != ids.SHARED_FOLDER:
            self._refuse("skipped", project.skipped)
            return False
        directories = [dirs.contract(directory) for directory in project.directories]
        self._common["project"] = {"directories": directories, "live": project.is_live}
        self._places = project.places
        if not project.is_live:
            self._common["missing"] = ["environment", *["work tree"] * (bool(transcripts) and not directories)]
        self._meta["cwd"] = project.cwd
        if project.top and not is_tagged:
            if project.top not in _root_commits:
                _root_commits[project.top] = git.root_commit(project.top)
            self._meta["root_commit"], self._meta["shallow"] = _root_commits[project.top]
        return True

    def _send_event(self) -> None:
        if "payload" not in self._job or self._event not in events.HOOKED:
            return
        if config.LEDGERS.get():
            self._item("event", [jsonio.dumps(self._job["payload"]) + b"\n"], opens=not self._is_pass)
        if self._event in _BINDING_EVENTS or not self._folder.size(layout.BINDINGS):
            from ..archive import bindings
            from ..terminal import binding

            line = binding.line(self._job, (bindings.read(self._folder) or [{}])[-1])
            self._item("binding", [jsonio.dumps(line) + b"\n"], opens=not self._is_pass)

    def _take_over(self) -> None:
        """Whatever another hook wrote into the folder goes through redact."""
        folder = self._folder
        if folder.has_foreign_manifest():
            with self._refusing(layout.MANIFEST), File(folder.join(layout.MANIFEST)) as file:
                self._send_whole(file, layout.DISPLACED + layout.MANIFEST)
        names = folder.names() if self._session != ids.SHARED_FOLDER else layout.SHARED_LEDGERS
        for name in filter(folder.is_foreign, names):
            folder.refresh()  # a writer of our own may have been halfway through
            if folder.is_foreign(name):
                with self._refusing(name), File(folder.locate(name)) as file:
                    self._send_whole(file, name, adopts=file.signature)

    def _send_sources(self, transcripts: list[str]) -> None:
        if self._piped:
            self._send_transcript(self._piped, "", False)
        elif not transcripts and self._event != "sweep":
            where = "no such file" if self._job.get("transcript") else "the payload has no transcript_path"
            self._refuse("absent", f"no transcript to read: {where}, and none was found by the session's id")
        if self._piped or not transcripts:
            return
        with self._refusing(layout.TRANSCRIPT, transcripts[0]):
            try:
                file = self._open(transcripts[0])
            except Missing as error:
                return self._refuse("absent", f"no transcript to read: {error}")
            with file:
                self._send_transcript(file, transcripts[0], len(transcripts) > 1)
        for path in transcripts[1:]:
            with self._refusing(layout.TRANSCRIPT, path), self._open(path) as file:
                origin = state.digest(path)
                if file.size and self._known(origin).get("signature") != file.signature:
                    growth = Growth(file, None, True)
                    fields = {"rival": True, "source": origin, "signature": file.signature}
                    self._send_growth(growth, layout.TRANSCRIPT, {"source": path}, fields)
        sent = set()
        for relative, path, fault in chain.from_iterable(map(self._agent.side_files, transcripts)):
            if relative not in sent:
                sent.add(relative)
                self._send_side_file(relative, path, fault)

    def _send_transcript(self, file: Readable, path: str, has_rivals: bool) -> None:
        if self._by_hand and file.size > self._limit:
            raise TooLarge(self._limit, self._remedy)
        if not file.size:
            self._refuse("absent", "the transcript is empty")
        elif not self._send_lines(file, layout.TRANSCRIPT, path, {"rivals": has_rivals}):
            self._refuse("absent", "the transcript has no complete line yet")

    def _known(self, origin: str) -> Json:
        return dict(self._folder.books()["sources"].get(origin, {}))

    def _send_side_file(self, relative: str, path: str, fault: str) -> None:
        origin, name = state.digest(relative), self._agent.copy_name(relative)
        if len(os.fsencode(base := os.path.basename(name))) > _MAX_NAME:
            name = f"{name[: -len(base)]}{origin}{os.path.splitext(base)[1][:16]}"
        if not fault and os.path.lexists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
            fault = "not a regular file"
        if fault:
            return self._refuse("left-out", fault, name)
        known = self._known(origin)
        name = known.get("name", name)  # redact may have changed it
        with self._refusing(name, path), File(path) as file:
            if layout.grows(relative) and is_readable_by_lines(file):
                self._send_lines(file, name, path, {"origin": origin, "source": origin})
            elif known.get("signature") != file.signature or self._folder.size(name) is None:
                fields = {"origin": origin, "source": origin, "from": known.get("signature")}
                self._send_whole(file, name, signature=file.signature, **fields)

    def _send_lines(self, file: Readable, name: str, path: str, fields: Json) -> bool:
        """False if the source has no whole line at all."""
        self._folder.refresh()
        if self._folder.is_known_prefix(name, file.signature):
            return True
        cursor = self._folder.cursor(name)
        growth = Growth(file, cursor, self._thorough)
        meta = {"source": path or None, "modified_at": clock.stamp(file.modified or None)}
        sent = self._send_growth(growth, name, meta, {**fields, "from": token(cursor), "resumes": growth.resumes})
        if b"\0" in growth.unfinished:
            self._refuse("damaged", "damaged: ends in NUL bytes, which are not stored", name)
        elif growth.unfinished and self._by_hand and (sent or cursor):
            self._refuse("damaged", "its last line has no newline and is not complete JSON, so it is not stored", name)
        return sent or bool(cursor)

    def _send_growth(self, growth: Growth, name: str, meta: Json, fields: Json) -> bool:
        withhold = bool(self._job.get("withhold"))
        content = growth.new_lines(self._limit, self._remedy, withhold)
        if not growth.unread or not (first := next(content, b"")):
            return False
        position = {"line": growth.line, "carry": growth.carry, "withhold": withhold}
        self._item("lines", chain([first], content), growth.end, name=name, meta=meta, **position, **fields)
        return True

    def _send_whole(self, file: File, name: str, **fields: Any) -> None:
        head = file.read(0, 8192)
        is_image = encoding.is_image(head)
        # JSONL with runs of NUL bytes is damaged text, not binary.
        is_opaque = encoding.is_packed(head) if layout.grows(name) else encoding.is_binary(head)
        if file.size > _MAX_IMAGE if is_image else is_opaque:
            return self._refuse("left-out", "binary, so it cannot be scanned", name)
        if file.size > self._limit:
            raise TooLarge(self._limit, self._remedy)
        content = capped(file.chunks(), self._limit, self._remedy)
        if is_image:
            from binascii import b2a_base64

            content = iter([b2a_base64(b"".join(content))])
        else:
            content = blocks(encoding.as_utf8(content))
        meta, withhold = {"modified_at": clock.stamp(file.modified)}, bool(self._job.get("withhold"))
        self._item("image" if is_image else "file", content, name=name, meta=meta, withhold=withhold, **fields)
