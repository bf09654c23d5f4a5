"""Where Codex keeps its rollouts."""

from __future__ import annotations

import os

from ...base import dirs, ids
from ...base.errors import Refused
from ...base.files import Joined, Readable
from ..files import UNKNOWN, FileSources, listing
from ..sources import SideFile, Source, Status
from . import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ..sources import Strays


_FOLDERS = ("sessions", "archived_sessions")
_PREFIX = len("rollout-2026-12-25T09-11-42-")


def _ids(path: str) -> tuple[str, str]:
    """Gives the session's id, and that of the file itself if it continues another."""
    name = os.path.basename(path).removesuffix(".zst")
    both = name[_PREFIX:-6] if name.startswith("rollout-") and name.endswith(".jsonl") else ""
    return (both[:36], both[37:]) if len(both) == 73 and both[36] == "_" else (both, "")


def continuation(path: str) -> str:
    """Gives the id of a file that continues another, and nothing for a first file. These sort by age."""
    return _ids(path)[1]


def _is_new_ground(target: str, followed: set[str]) -> bool:
    """Says whether a link leads to a folder that neither lies in one that is being walked, nor holds one."""
    target = target.rstrip("/") + "/"
    return not any(target.startswith(known + "/") or (known + "/").startswith(target) for known in followed)


class _Continued(Source):
    """A rollout and the files that it goes on in, which the user starts by editing an earlier prompt."""

    def __init__(self, parts: list[Source]) -> None:
        super().__init__(parts[0].id)
        self._parts, self.is_packed = parts, any(part.is_packed for part in parts)

    def status(self) -> Status | None:
        found = [status for part in self._parts if (status := part.status())]
        if not found:
            return None
        signature = "+".join(status.signature for status in found)
        return Status(signature, sum(status.size for status in found), max(status.modified for status in found))

    def open(self, limit: int, remedy: str = "") -> Readable:
        opened: list[Readable] = []
        try:
            for part in self._parts:
                opened.append(part.open(limit, remedy))
        except Refused:
            for file in opened:
                file.close()
            raise
        return Joined(opened)

    def head(self) -> bytes:
        return self._parts[0].head()

    def stated_size(self) -> int | None:
        sizes = [part.stated_size() for part in self._parts]
        return None if None in sizes else sum(filter(None, sizes))


class CodexSources(FileSources):
    cwd_marks = [*FileSources.cwd_marks, (b"<cwd>", b"", b"</cwd>")]  # early rollouts have only the second

    def session_of(self, source_id: str) -> str | None:
        session = _ids(source_id)[0]
        return session if ids.is_valid(session) else None

    def other_homes(self) -> list[str]:
        return [dirs.expand("~/Library/Developer/Xcode/CodingAssistant/codex")]

    def paths(self, strays: Strays) -> dict[str, list[str]]:
        return self._rollouts(self.homes(), strays)

    def _rollouts(self, homes: list[str], strays: Strays, part_of_name: str = "") -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        pending = [f"{home}/{folder}" for home in homes for folder in _FOLDERS]
        followed = set(map(os.path.realpath, pending))
        while pending:
            for entry in listing(pending.pop(), strays):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif entry.is_symlink() and os.path.isdir(entry.path):
                    if _is_new_ground(target := os.path.realpath(entry.path), followed):
                        followed.add(target)
                        pending.append(entry.path)
                elif part_of_name in entry.name:
                    if session := self.session_of(entry.name):
                        found.setdefault(session, []).append(entry.path)
                    else:
                        strays[entry.path] = UNKNOWN
        return found

    def side_files(self, transcript: Source) -> Iterator[SideFile]:
        folders = (transcript.id.rpartition(f"/{folder}/")[0] for folder in _FOLDERS)
        session = self.session_of(transcript.id)
        if session and (given := names.of(session, max(folders, key=len) or self.agent.home())):
            yield SideFile(names.INDEX, given, "")

    def paths_of(self, session: str, hint: str) -> list[str]:
        found = self.current(self._rollouts([self.agent.home()], {}, session).get(session, []))
        return [hint + ".zst", *found] if hint and os.path.lexists(hint + ".zst") else found

    def current(self, paths: list[str]) -> list[str]:
        """Prefers the plain file: while both forms are there, the compressed one may be half written."""
        return [path for path in paths if not (path.endswith(".zst") and os.path.lexists(path[:-4]))]

    def transcripts(self, found: Sequence[Source], named: str = "") -> list[Source]:
        files = super().transcripts(found, named)
        by_age = {continuation(file.id): file for file in files}
        first, *later = sorted(by_age) or [""]
        heads = [file for file in files if continuation(file.id) == first]
        return [_Continued([head, *(by_age[name] for name in later)]) for head in heads] if later else heads
