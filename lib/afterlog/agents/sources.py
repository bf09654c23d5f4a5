"""Where an agent keeps its sessions, and how one of them is read."""

from __future__ import annotations

import os
from itertools import accumulate

from ..base import dirs, jsonio
from ..base.files import Readable
from ..base.lines import BLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Literal

    from .agent import Agent

    # A source is a session's transcript, one that the agent set aside, or something else that lies apart from it.
    Role = Literal["transcript", "set-aside", "part"]
    Strays = dict[str, str]  # what lies among an agent's sessions and is not read: each path, and the reason


GLANCE = 1 << 20  # as much of a packed source as may be unpacked just to look at it
_LONGEST_PATH = 8192  # as JSON spells it


class Status:
    """How a source stood when it was looked at."""

    def __init__(self, signature: str, size: int, modified: float) -> None:
        self.signature, self.size, self.modified = signature, size, modified


class Unreadable(str):
    """The reason for a stray that is known to hold sessions, so that a sweep has failed if it passes over it."""


class Rows(Readable):
    """A session in a database, one line for each row. Any line may change, and then the copy gets it again."""

    def __init__(self, lines: list[bytes], status: Status) -> None:
        super().__init__()
        self.lines, self.signature, self.modified = lines, status.signature, status.modified
        self._starts = [0, *accumulate(map(len, lines))]
        self.size = self._starts[-1]

    def read(self, offset: int, count: int) -> bytes:
        from bisect import bisect_left, bisect_right

        first, end = bisect_right(self._starts, offset) - 1, bisect_left(self._starts, offset + count)
        start = offset - self._starts[first]
        return b"".join(self.lines[first:end])[start : start + count]


class Source:
    """One thing that an agent keeps of a session: a transcript, a part of one, or a file beside it."""

    is_packed = False  # then opening it unpacks all of it, to find its size

    def __init__(self, source_id: str) -> None:
        """source_id: what finds it again through Sources.at, and is shown to the user: a file's path."""
        self.id = source_id

    def status(self) -> Status | None:
        """Looks at it without reading it. Gives None if it is gone."""
        raise NotImplementedError

    def open(self, limit: int, remedy: str = "") -> Readable:
        """Opens it, a transcript as JSON Lines. limit and remedy are for one that must first be unpacked."""
        raise NotImplementedError

    def head(self) -> bytes:
        """Gives the first block of one that is too large to open."""
        return b""

    def stated_size(self) -> int | None:
        """Gives the size that it would have when opened, if that can be told without opening it."""
        return None


class PipedSource(Source):
    """A transcript that came on stdin."""

    def __init__(self, content: bytes) -> None:
        super().__init__("")
        self._content = content

    def status(self) -> Status:
        return Status("", len(self._content), 0)

    def open(self, limit: int, remedy: str = "") -> Readable:
        return Readable(self._content)


class SideName:
    """What a side file is to its session. The archive decides what to call its copy."""

    def __init__(self, kind: Literal["file", "subagent", "subagent-meta"], key: str) -> None:
        """key: a subagent's id, or for any other file its relative path."""
        self.kind, self.key = kind, key


class SideFile:
    """A source of a session beside its transcript."""

    def __init__(self, relative: str, source: Source, fault: str) -> None:
        """fault: the reason that it may not be read, if there is one."""
        self.relative, self.source, self.fault = relative, source, fault


class Sources:
    """The role that finds an agent's sessions."""

    cwd_marks = [(b'"cwd":', b'"', b'"')]  # in a raw line: a sign, and what stands before and after the directory

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def other_homes(self) -> list[str]:
        """Gives the folders in which older versions, or programs that it is built into, keep sessions."""
        return []

    def homes(self) -> list[str]:
        """Gives each folder that may hold sessions, once. The other homes go with the one that the settings name."""
        own, found = self.agent.home(), dict[str, str]()
        for home in (own, *(filter(os.path.isdir, self.other_homes()) if own == self.agent.at(None).home() else ())):
            found.setdefault(os.path.realpath(home), home)
        return list(found.values())

    def every(self, strays: Strays | None = None) -> dict[str, list[Source]]:
        """Finds the sources of every session, by its id, and notes what it passes over."""
        raise NotImplementedError

    def of(self, session: str, hint: str = "") -> list[Source]:
        """Finds every transcript with this id. hint: the source that a payload named, which may be wrong."""
        raise NotImplementedError

    def at(self, source_id: str) -> Source:
        """Gives the source with this id, whether or not it is there."""
        raise NotImplementedError

    def remembered(self, source_id: str) -> list[Source]:
        """Finds a source that a hook once named, which may have changed its form since."""
        return [self.at(source_id)] if source_id else []

    def of_event(self, session: str, named: str) -> list[Source]:
        """Finds the sources that a hook's event calls for. named: the one in its payload."""
        return self.of(session, named)

    def beside(self, session: str, transcript: Source) -> list[Source]:
        """Finds the session's other sources. This may take a look at all of a project's, so no turn does it."""
        return []

    def role(self, source: Source) -> Role:
        return "transcript"

    def former_id(self, source: Source) -> str | None:
        """Gives the id that the first release took from a source which is now known to be another session's."""
        return None

    def transcripts(self, found: Sequence[Source], named: str = "") -> list[Source]:
        """Makes whole transcripts of one session's sources. The first is to be the copy, and the rest are rivals."""
        return list(found)

    def session_of(self, source_id: str) -> str | None:
        """Gives the session's id, if this is plainly a transcript of this agent's and of no other's."""
        return None

    def side_files(self, transcript: Source) -> Iterator[SideFile]:
        """Gives the files that go with a transcript, or those that a part consists of."""
        return iter(())

    def side_name(self, relative: str) -> SideName:
        return SideName("file", relative)

    def signatures(self, found: Iterable[Source]) -> list[str]:
        """Gives what changes whenever one of these sources, or one of their side files, does."""
        return [status.signature for _, status in self.statuses(found)]

    def statuses(self, found: Iterable[Source]) -> Iterator[tuple[Source, Status]]:
        """Looks at each source that is there, and then at its side files."""
        for transcript in found:
            for source in dict.fromkeys((transcript, *(side.source for side in self.side_files(transcript)))):
                if status := source.status():
                    yield source, status

    def directories_in(self, content: Readable, source_id: str = "", start: int = 0) -> list[str]:
        """Finds every directory that a transcript names from start on, in order, whatever the size of its lines."""
        found = map(_decoded, _marked(content, start, self.cwd_marks))
        return [path for path in dict.fromkeys(map(dirs.expand, found)) if path.startswith("/")]

    def directories_by_place(self, source: Source) -> list[str]:
        """Finds the directory of a session whose files name none, by where they lie."""
        return []


def _marked(content: Readable, start: int, marks: list[tuple[bytes, bytes, bytes]]) -> list[bytes]:
    """Finds the distinct texts that follow the signs. Nothing is parsed, as this is on the way of every byte."""
    found: dict[bytes, None] = {}
    for offset in range(start, content.size, BLOCK):
        window = content.read(offset, BLOCK + _LONGEST_PATH)
        for sign, before, after in marks:
            at, last = window.find(sign), b""
            while 0 <= at < BLOCK:
                if last and window.startswith(last, at):  # as on most lines
                    at = window.find(sign, at + len(sign))
                    continue
                mark, at = at, at + len(sign)
                if window[at : at + 1] == b" ":
                    at += 1
                end = window.find(after, at + len(before), at + _LONGEST_PATH)
                while end > 0 and _is_escaped(window, end):
                    end = window.find(after, end + 1, at + _LONGEST_PATH)
                if end > 0 and window.startswith(before, at):
                    found[window[at + len(before) : end]] = None
                    last = window[mark : end + len(after)]
                at = window.find(sign, at)
    return list(found)


def _is_escaped(text: bytes, position: int) -> bool:
    start = position
    while text[start - 1] == 0x5C:
        start -= 1
    return (position - start) % 2 == 1


def _decoded(raw: bytes) -> str:
    try:
        path = str(jsonio.loads(b'"%b"' % raw))
        return "" if b"\0" in os.fsencode(path) else path
    except ValueError:
        return ""
