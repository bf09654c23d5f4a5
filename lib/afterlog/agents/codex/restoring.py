"""How Codex takes a session back."""

from __future__ import annotations

from ... import config
from ...base import clock, ids, jsonio
from ...base.jsonio import Json, members
from ...base.lines import each_line
from ..records import count
from ..restoring import Restoring
from ..sources import Source
from .sources import continuation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


class CodexRestoring(Restoring):
    def transcript_path(self, session: str, cwd: str, started_at: str) -> str:
        """Names it by the local time at which the id was made: Codex's index may still hold that path."""
        at = clock.stamp(self.agent.processes().began(session) or clock.seconds(started_at))
        return f"{self.agent.home()}/sessions/{clock.local(at, '%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S')}-{session}.jsonl"

    def builds_on(self, first: Json) -> str | None:
        meta = members(first.get("payload"))
        parent = members(meta.get("history_base")).get("thread_id")
        parent = parent and (meta.get("forked_from_id") or parent)
        return parent if ids.is_valid(parent) else None

    def resumable(self, lines: Iterable[bytes], cwd: str) -> Iterator[bytes]:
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
