"""How Codex takes a session back."""

from __future__ import annotations

from ... import config
from ...base import clock, ids, jsonio, program
from ...base.errors import Refused
from ...base.jsonio import Json, members
from ...base.lines import each_line
from ..records import count
from ..restoring import Restoring
from ..sources import Source
from . import index
from .sources import continuation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


class CodexRestoring(Restoring):
    _is_awaited = False  # by Codex itself, as an export is not

    def transcript_path(self, session: str, cwd: str, started_at: str, first: Json) -> str:
        """Names it as Codex did, by the local time in its header, which is a little later than that in its id."""
        began = clock.seconds(_header(first).get("timestamp")) or self.agent.processes().began(session)
        at = clock.stamp(began or clock.seconds(started_at))
        return f"{self.agent.home()}/sessions/{clock.local(at, '%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S')}-{session}.jsonl"

    def expect(self, session: str, transcript: str) -> None:
        self._is_awaited = True
        index.point_at(self.agent, session, transcript)

    def builds_on(self, first: Json) -> str | None:
        meta = members(first.get("payload"))
        parent = members(meta.get("history_base")).get("thread_id")
        parent = parent and (meta.get("forked_from_id") or parent)
        return parent if ids.is_valid(parent) else None

    def resumable(self, lines: Iterable[bytes], cwd: str) -> Iterator[bytes]:
        """Keeps the byte offsets at which the forks that Codex still has leave this session."""
        session = _header(jsonio.record(next(iter(lines), b"")) or {}).get("id")
        forks, size = self._forks_of(session) if self._is_awaited and isinstance(session, str) else {}, 0
        for line in self._flattened(lines, cwd):
            ordinal = count((jsonio.record(line) or {}).get("ordinal")) if forks else 0
            for fork, offset in forks.pop(ordinal + 1, ()):
                if size + len(line) > offset:
                    program.warn(f"its fork {fork} no longer fits it: sweep, move that file away, and restore it too")
                line = line.rstrip(b"\n").ljust(offset - size - 1) + b"\n"
            size += len(line)
            yield line

    def end_of(self, transcript: Source) -> str | None:
        files = self.agent.sources().of(self.agent.sources().session_of(transcript.id) or "")
        later = [file for file in files if continuation(file.id)]
        return super().end_of(max(later, key=lambda file: continuation(file.id), default=transcript))

    def following(self, earlier: Iterable[bytes], more: Iterable[bytes]) -> Iterator[bytes]:
        """Keeps the ordinals rising, where opening the session here has used up some."""
        last = 0
        for line in earlier:
            last = count((jsonio.record(line) or {}).get("ordinal")) or last
        for line in more:
            record = jsonio.record(line) or {}
            ordinal = count(record.get("ordinal"))
            yield jsonio.dumps(record | {"ordinal": last + 1}) + b"\n" if 0 < ordinal <= last else line
            last = max(last + 1, ordinal) if ordinal else last

    def _forks_of(self, session: str) -> dict[int, list[tuple[str, int]]]:
        """Finds them by the ordinal before which they leave: each one's id, and the offset that it has for that."""
        found: dict[int, list[tuple[str, int]]] = {}
        for other, files in self.agent.sources().every().items():
            if other <= session or not files:  # ids sort by age
                continue
            first = _first_record(min(files, key=lambda file: continuation(file.id)))
            if self.builds_on(first) == session:
                base = _header(first)["history_base"]
                offset = count(base.get("end_byte_offset")) if base["thread_id"] == session else 0
                found.setdefault(count(base.get("end_ordinal_exclusive")), []).append((other, offset))
        return found

    def _flattened(self, lines: Iterable[bytes], cwd: str) -> Iterator[bytes]:
        """Makes one file of the branch that the user was on, and mends a fork's offset into its parent."""
        abandoned, seams = _branches(lines)
        for number, line in enumerate(lines):
            if number in abandoned:
                continue
            record = (jsonio.record(line) or {}) if b"session_meta" in line else {}
            meta = _header(record)
            if number in seams:  # Codex reads back only as far as a header, and this record says nothing
                record |= {"type": "event_msg", "payload": {"type": "token_count", "info": None}}
            elif meta and (parent := self.builds_on(record)):
                self._repoint(meta["history_base"], parent)
            if meta:
                meta["cwd"] = cwd
            yield jsonio.dumps(record) + b"\n" if meta else line

    def _repoint(self, base: Json, parent: str) -> None:
        """Points a fork into its parent's file as that now is."""
        files = sorted(self.agent.sources().of(parent), key=lambda file: continuation(file.id))
        named = [file for file in files if continuation(file.id) == base["thread_id"]]
        for file in (named or files)[:1]:
            offset = _offset_of(file, count(base.get("end_ordinal_exclusive")))
            base |= {"thread_id": continuation(file.id) or parent, "end_byte_offset": offset}


def _header(record: Json) -> Json:
    return members(record.get("payload")) if record.get("type") == "session_meta" else {}


def _first_record(source: Source) -> Json:
    try:
        with source.open(config.SWEEP_MAX_BYTES.default) as file:
            return jsonio.record(next(iter(each_line(file.chunks())), b"")) or {}
    except Refused:
        return {}


def _branches(lines: Iterable[bytes]) -> tuple[set[int], set[int]]:
    """Numbers the lines that edits of earlier prompts left behind, and the headers with which each edit goes on."""
    abandoned, seams = set(), set()
    kept: list[tuple[int, int]] = []  # each line's ordinal and number
    for number, line in enumerate(lines):
        record = jsonio.record(line) or {}
        if kept and (end := members(_header(record).get("history_base")).get("end_ordinal_exclusive")):
            seams.add(number)
            while kept and kept[-1][0] >= count(end):
                abandoned.add(kept.pop()[1])
        kept.append((count(record.get("ordinal")), number))
    return abandoned, seams


def _offset_of(source: Source, ordinal: int) -> int:
    offset = 0
    with source.open(config.SWEEP_MAX_BYTES.default) as file:
        for line in each_line(file.chunks()):
            if count((jsonio.record(line) or {}).get("ordinal")) >= ordinal:
                break
            offset += len(line)
    return offset
