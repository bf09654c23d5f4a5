"""The ledgers of what the user said in answer to a tool call."""

from __future__ import annotations

from itertools import chain

from .. import agents
from ..agents import records
from ..archive import layout
from ..base import clock, jsonio
from ..base.lines import each_line
from . import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..archive.books import Books
    from .derived import Derived

# Kind: how its fields about the call begin, the field of the user's words, and that of their time.
_FIELDS = {
    records.CORRECTION: ("rejected", "user_feedback_message", "rejection_timestamp"),
    records.REDIRECTION: ("accepted", "followup_instruction", "acceptance_timestamp"),
}


def write(books: Books, derived: Derived, agent: str) -> None:
    """Writes each remark once for its tool call, however often the transcript is read."""
    folder, remarks = books.folder, dict(derived.remarks)
    for kind, (prefix, _, _) in _FIELDS.items():
        for line in folder.lines(layout.EVENT_FILES[kind][0]):
            remarks.pop(str((jsonio.record(line) or {}).get(f"{prefix}_tool_use_id")), None)
    calls = {call_id: remark.call for call_id, remark in remarks.items() if remark.call}
    if earlier := remarks.keys() - calls:
        replies = chain(each_line(derived.responses.chunks()), folder.lines(layout.RESPONSES))
        calls |= agents.get(agent).records().find_calls(replies, earlier)
    for call_id, remark in remarks.items():
        (prefix, words_field, time_field), call = _FIELDS[remark.kind], calls.get(call_id, records.ToolCall())
        record = {
            "session_id": folder.name,
            "hook_event_name": remark.kind,
            f"{prefix}_tool_use_id": call_id,
            f"{prefix}_tool_name": call.name,
            f"{prefix}_tool_input": call.input,
            words_field: remark.words,
            time_field: remark.at,
            "timestamp": clock.stamp(),
        }
        events.write(books, remark.kind, jsonio.dumps(record) + b"\n", remark.at or clock.stamp())
