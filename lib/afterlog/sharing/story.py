"""What a shared page says, whatever its format. Every text here is safe to print, and none is markup yet."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..agents import records
from ..agents.actions import Action
from ..agents.records import Message
from ..base import markers
from ..base.program import printable
from ..history.session import Session
from ..history.steps import Step
from .pictures import Pictures

MARKER = re.compile(markers.PATTERN)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_GIST = 120  # characters
_WIDTH = 200  # characters that a row counts for, when a text is cut
_DEEPEST = 8  # subagents; those below stand side by side


@dataclass
class Listing:
    """Text that keeps its layout."""

    text: str
    language: str = ""
    path: str = ""  # of the file that it is from, whose name tells its language
    is_diff: bool = False
    rows_left_out: int = 0


@dataclass
class Speech:
    number: int
    kind: str
    at: str | None
    text: str
    images: list[str]


@dataclass
class Fold:
    """A tool call with its result, or a notice."""

    number: int
    label: str
    gist: str
    is_call: bool
    has_failed: bool
    listings: list[Listing]
    images: list[str]


@dataclass
class Aside:
    """A subagent's conversation, or what a rewrite dropped."""

    heading: str
    parts: list[Part] = field(default_factory=list)


Part = Speech | Fold | Aside


class Story:
    """A conversation as the parts of a page."""

    def __init__(self, session: Session, most_rows: int | None, has_thinking: bool, has_images: bool) -> None:
        """most_rows: of each listing."""
        self._session, self._most_rows = session, most_rows
        self._has_thinking, self._has_images = has_thinking, has_images
        self._pictures = Pictures(session)
        self.masked: Counter[str] = Counter()  # the markers that it shows, by rule
        self.images_left_out = 0
        self.numbers: list[int] = []  # of the messages that it shows
        self.parts: list[Part] = []
        self.title = self._shown(printable(session.summary["title"] or "Untitled"))

    def tell(self, steps: Iterable[Step]) -> None:
        """Adds steps, each with its result in its call's."""
        open_asides: list[tuple[int, Aside]] = []
        for step in steps:
            if not (part := self._part(step)):
                continue
            self.numbers += [step.number, step.result.number] if step.result else [step.number]
            depth, heading = min(step.depth, _DEEPEST), printable(step.heading)
            while open_asides and (open_asides[-1][0] >= depth and open_asides[-1][1].heading != heading):
                open_asides.pop()
            holder = open_asides[-1][1] if open_asides else None
            if heading and not (holder and holder.heading == heading):
                (holder.parts if holder else self.parts).append(holder := Aside(heading))
                open_asides.append((depth, holder))
            (holder.parts if holder else self.parts).append(part)

    def _part(self, step: Step) -> Speech | Fold | None:
        message = step.message
        if message.kind == records.THINKING and not self._has_thinking:
            return None
        images = self._images(step) + (self._images(step.result) if step.result else [])
        if message.kind == records.CALL:
            return self._call(step, images)
        if not (message.text.strip() or images):
            return None
        if message.kind in (records.USER, records.ASSISTANT, records.THINKING):
            return Speech(step.number, message.kind, message.at, self._shown(_plain(message.text)), images)
        listings = [self._listing(message.text)]
        return Fold(step.number, message.kind, _gist(message.text), False, message.has_failed, listings, images)

    def _call(self, step: Step, images: list[str]) -> Fold:
        call, result = step.message, step.result.message if step.result else None
        action = self._session.agent.records().action(call)
        has_failed = bool(result and result.has_failed)
        listings = list(self._inputs(call, action))
        is_receipt = action.edits and not action.script and not has_failed
        if result and result.text.strip() and not is_receipt:
            listings.append(self._listing(result.text))
        paths = ", ".join(dict.fromkeys(self._session.relative(edit.path) for edit in action.edits))
        gist = paths or action.script or "  ".join(map(self._session.relative, call.text[: 4 * _GIST].split("\n")))
        return Fold(step.number, printable(call.tool[:_GIST]), _gist(gist), True, has_failed, listings, images)

    def _inputs(self, call: Message, action: Action) -> Iterator[Listing]:
        for edit in action.edits:
            diff = self._listing("\n".join(edit.rows()))
            diff.path, diff.is_diff = printable(self._session.relative(edit.path)), True
            yield diff
        if action.script and not action.edits:
            yield self._listing(action.script, "bash")
        elif call.text.strip() and not action.edits:
            yield self._listing(_arguments(call), "yaml" if isinstance(call.input, dict) else "")

    def _listing(self, text: str, language: str = "") -> Listing:
        kept = text = text.strip("\r\n")
        if self._most_rows is not None:
            kept = "\n".join(text[: self._most_rows * _WIDTH].split("\n")[: self._most_rows])
        left_out = text.count("\n", len(kept)) or int(len(kept) < len(text))
        return Listing(self._shown(_plain(kept)), language, rows_left_out=left_out)

    def _images(self, step: Step) -> list[str]:
        found = self._pictures.take(step.file, step.message.at)
        if self._has_images:
            return found
        self.images_left_out += len(found)
        return []

    def _shown(self, text: str) -> str:
        self.masked.update(MARKER.findall(text))
        return text


def _arguments(call: Message) -> str:
    """Lays a call's input out as YAML would, since JSON hides the rows of a long text."""
    if not isinstance(call.input, dict):
        return call.text
    rows = []
    for name, value in call.input.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
        rows.append(f"{name}: |\n  " + text.replace("\n", "\n  ") if "\n" in text else f"{name}: {text}")
    return "\n".join(rows)


def _plain(text: str) -> str:
    """Drops colour codes, and spells out the other control characters and those that reorder text."""
    rows = _COLOUR.sub("", text).split("\n")
    return "\n".join("\t".join(map(printable, row.removesuffix("\r").split("\t"))) for row in rows)


def _gist(text: str) -> str:
    words = _plain(" ".join(text[: 8 * _GIST].split()))
    return words if len(words) <= _GIST else words[:_GIST].rstrip() + "…"
