"""Finds a pattern in what was said and run."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NotRequired, TypedDict

import re2

from ..agents import records
from ..agents.payloads import SPOKEN, Payload
from ..agents.records import Message
from ..archive import layout
from ..archive.folder import Folder
from ..base import encoding, jsonio
from ..base.errors import Misuse
from ..base.lines import MAX_LINE, stored_blocks
from ..redaction.patterns import options
from .conversation import SessionFile, conversation, files, identity
from .prefilter import Prefilter, needles
from .session import Session, entries

_CONTEXT = 60  # characters on each side of a match
# All that there is of a session with no transcript: each ledger, and its event.
_LEDGERS = {layout.EVENT_FILES[event][0]: event for event in SPOKEN}


class _Match(TypedDict):
    excerpt: str
    start: int  # of the match, in the excerpt
    end: int
    before: NotRequired[list[str]]  # lines of context, if they were asked for
    after: NotRequired[list[str]]


class Hit(_Match):
    """A row of `afterlog grep --json`."""

    session_id: str
    at: str | None
    speaker: str
    tool: str | None
    file: str
    host: str | None


class Search:
    """One pattern, to be looked for in any number of sessions."""

    def __init__(
        self, pattern: str, is_fixed: bool, ignores_case: bool, speakers: Sequence[str] = (), context: int = 0
    ) -> None:
        """speakers: only theirs, if any are given. context: how many lines to give on each side of a match."""
        self._speakers, self._context = speakers, context
        chosen = options(latin1=False)
        chosen.literal, chosen.case_sensitive, chosen.never_nl = is_fixed, not ignores_case, True
        try:
            self._regex = re2.compile((pattern if is_fixed else f"(?m){pattern}").encode(), chosen)
        except (re2.error, UnicodeError) as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else "not UTF-8"
            raise Misuse(f"the pattern is not valid RE2: {reason.replace('(?m)', '')}; -F takes it as it is") from None
        self._prefilter = Prefilter(needles(pattern, is_fixed, ignores_case))

    def may_match(self, path: str, prefix: str = "") -> bool:
        """Takes a first look at a session's folder, with no regard for what is committed."""
        try:
            for entry in os.scandir(path):
                name = prefix + entry.name
                if entry.is_dir(follow_symlinks=False):
                    if name == layout.STAGING or self.may_match(entry.path, name + "/"):
                        return True
                elif (layout.holds_records(name) or layout.holds_output(name)) and self._prefilter.passes_file(
                    entry.path
                ):
                    return True
        except OSError:
            return True  # the closer look says what is wrong
        return not prefix and not os.path.exists(f"{path}/{layout.TRANSCRIPT}")

    def hits(self, session: Session) -> Iterator[Hit]:
        """Gives a hit for each matching line of each message, or failing that for the title."""
        seen, has_matched = set(), False
        for copy in (session.only([copy]) for copy in session.copies):
            for message, name in self._messages(copy):
                if (mark := identity(message)) not in seen:
                    seen.add(mark)
                    for hit in self._hits(copy, message, name):
                        has_matched = True
                        yield hit
        if not has_matched:
            title = Message(records.NOTICE, session.summary["title"] or "", None, "title")
            yield from self._hits(session, title, layout.MANIFEST)

    def _hits(self, copy: Session, message: Message, name: str) -> Iterator[Hit]:
        if self._speakers and message.kind not in self._speakers:
            return
        for text in filter(None, (message.text, message.tool)):
            matches = self._matches(text.encode(errors="replace"))
            if first := next(matches, None):
                for found in chain([first], matches):
                    yield {
                        "session_id": copy.name,
                        "at": message.at,
                        "speaker": message.kind,
                        "tool": message.tool or None,
                        "file": name,
                        **found,
                        "host": copy.summary["host"],
                    }
                return

    def _messages(self, session: Session) -> Iterator[tuple[Message, str]]:
        """Gives what show does, and then what it leaves out."""
        wanted = None if session.agent.records().revises else self._prefilter.passes
        yield from ((message, name) for message, name, _ in conversation(session, wanted=wanted))
        for file in files(session):
            yield from ((message, file.shown) for message in self._beside(file))

    def _beside(self, file: SessionFile) -> Iterator[Message]:
        folder, name, shape = file.holder.folder, file.name, file.holder.agent.records()
        is_told = layout.is_main_transcript(name) or layout.is_subagent(name) or layout.is_version(name)
        if layout.holds_records(name) or (name == layout.RESPONSES and not folder.has(layout.TRANSCRIPT)):
            if shape.revises or not is_told:  # each version of a message, and what was taken back
                for entry in entries(filter(self._prefilter.passes, folder.blocks(name))):
                    yield from [entry] if isinstance(entry, Message) else shape.messages(entry)
        elif name in _LEDGERS and not folder.has(layout.TRANSCRIPT):
            for line in folder.lines(name):
                yield Payload(jsonio.record(line) or {}).message(_LEDGERS[name])
        elif layout.holds_output(name):
            for text in _texts(folder, name):
                yield Message(records.RESULT, text, None, "file")

    def _matches(self, text: bytes) -> Iterator[_Match]:
        position = shown = 0
        match = self._regex.search(text) if text else None
        while match:
            start, end = match.span()
            position = text.find(b"\n", end) + 1 or len(text)
            before = text[max(0, start - 4 * _CONTEXT) : start].rpartition(b"\n")[2].decode(errors="ignore").lstrip()
            after = text[end : min(position, end + 4 * _CONTEXT)].decode(errors="ignore").rstrip()
            if len(before) > _CONTEXT:
                before = "…" + before[-_CONTEXT:]
            if len(after) > _CONTEXT:
                after = after[:_CONTEXT] + "…"
            found = text[start : min(end, start + 16 * _CONTEXT)].decode(errors="ignore")
            hit: _Match = {"excerpt": before + found + after, "start": len(before), "end": len(before) + len(found)}
            match = self._regex.search(text, position) if position < len(text) else None
            if self._context:  # no line is given twice, nor one that matches
                above = _lines(text[shown : text.rfind(b"\n", 0, start) + 1])
                below = _lines(text[position : text.rfind(b"\n", 0, match.start()) + 1 if match else len(text)])
                hit |= {"before": _cut(above[-self._context :]), "after": _cut(below[: self._context])}
                shown = position + sum(len(line) + 1 for line in below[: self._context])
            yield hit


def _lines(text: bytes) -> list[bytes]:
    return text.removesuffix(b"\n").split(b"\n") if text else []


def _cut(lines: list[bytes]) -> list[str]:
    decoded = (line[: 16 * _CONTEXT].decode(errors="ignore").rstrip() for line in lines)
    return [line[: 3 * _CONTEXT] + "…" if len(line) > 3 * _CONTEXT else line for line in decoded]


def _texts(folder: Folder, name: str) -> Iterator[str]:
    with folder.open(name) as file:
        if encoding.is_image(file.read(0, 64)):
            return
        if name.endswith(".json") and file.size <= MAX_LINE:
            try:
                document = jsonio.loads(file.read(0, file.size))
                yield records.text_of(document) or "\n".join(records.strings_in(document))
                return
            except ValueError:
                pass
        for block in stored_blocks(file.chunks(0, file.size)):
            yield block.decode(errors="replace")
