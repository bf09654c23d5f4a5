"""Which call of the model a reply's record comes from.

A call is written as a record for each block, and again in forks, versions and progress records. Its ids would tell,
but a gateway may give one id to every reply, and no request id.
"""

from __future__ import annotations

from typing import NamedTuple

from ...base import jsonio
from ...base.jsonio import Json, members
from .records import parts_of


class _Last(NamedTuple):
    """The latest call with some ids, and how many of the user's records and prompts had come before its last record."""

    key: str
    given: tuple[int, ...]
    turns: int
    prompts: int


class Calls:
    """Names the calls in one session's files. A fork's copy of a call gets the same name."""

    def __init__(self) -> None:
        self._by_record: dict[tuple[object, ...], str] = {}
        self._by_input: dict[tuple[object, ...], tuple[object, str]] = {}  # where each was first seen, and its name
        self._last: dict[tuple[str, ...], _Last] = {}
        self._file = self._turns = self._prompts = 0
        self._first_seen: dict[str, int] = {}  # each name, and the file that it is from
        self._renamed: dict[str, str] = {}
        self.retracted = ""  # a name that the last record has shown to be one more for its own call

    def begin_file(self) -> None:
        self._file += 1
        self._last.clear()

    def note_users_turn(self, line: bytes) -> None:
        """Counts the user's records, and the prompts among them.

        A tool's result may stand between two records of one call. A prompt cannot.
        """
        if b'"tool_result"' in line:
            self._turns += 1
        elif (record := jsonio.padded_record(line) or {}).get("type") == "user":
            self._turns += 1
            self._prompts += bool(parts_of(record)) and not record.get("isMeta")

    def key(self, record: Json, counts: list[int]) -> str:
        reply, request = str(members(record.get("message")).get("id") or ""), str(record.get("requestId") or "")
        subagent = str(record.get("agentId") or "-") if record.get("isSidechain") is True else ""
        own, given = (str(record.get("uuid")), str(record.get("timestamp"))), (counts[0], *counts[2:])
        is_identified = record.get("uuid") is not None or record.get("timestamp") is not None
        last, place = self._last.get((subagent, reply, request)), (self._file, subagent)
        seen_at, seen_as = self._by_input.get((reply, given), (place, ""))
        self.retracted = ""
        if is_identified and (known := self._by_record.get((reply, request, own, given))):
            key = self._renamed.get(known, known)
            # A version may have earlier blocks of a call whose later ones are known.
            if last and reply and last.turns == self._turns and self._is_newer(last.key, than=key):
                self.retracted, self._renamed[last.key] = last.key, key
        elif last and (reply or request) and self._goes_on(last, given, bool(request)):
            key = last.key
        elif reply and not last and seen_at != place and (subagent or not is_identified):
            key = seen_as  # a subagent's file and its parent's repeat each other, but not always under the same ids
        elif reply and request and not last:
            key = f"{reply} {request}"
        else:
            key = " ".join(map(str, (reply, *own, *given, *([] if is_identified else [self._turns]))))
        self._first_seen.setdefault(key, self._file)
        self._by_record[reply, request, own, given] = key
        self._by_input.setdefault((reply, given), (place, key))
        self._last[subagent, reply, request] = _Last(key, given, self._turns, self._prompts)
        return key

    def _is_newer(self, key: str, than: str) -> bool:
        return self._first_seen[than] < self._first_seen[key] == self._file

    def _goes_on(self, last: _Last, given: tuple[int, ...], has_request: bool) -> bool:
        """Says whether a record is still of the last call.

        After a tool's result, the next call has more input. A gateway may count none until a reply has ended.
        """
        if last.turns == self._turns or (has_request and given == last.given):
            return True
        return last.prompts == self._prompts and (given == last.given or not any(last.given))
