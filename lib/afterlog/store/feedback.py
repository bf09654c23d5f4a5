"""The ledgers of what the user said in answer to a tool call."""

from __future__ import annotations

from itertools import chain

from .. import agents
from ..archive import layout
from ..base import clock, jsonio
from ..base.lines import each_line
from . import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..archive.books import Books
    from .item import Outline

# Kind: how its fields about the call begin, the field of the user's words, and that of their time.
_FIELDS = {
    "CorrectiveFeedback": ("rejected", "user_feedback_message", "rejection_timestamp"),
    "AcceptedRedirection": ("accepted", "followup_instruction", "acceptance_timestamp"),
}


def write(books: Books, outline: Outline, agent: str) -> None:
    """Once for each tool call, however often the transcript is read."""
    folder, remarks = books.folder, dict(outline.remarks)
    for kind, (prefix, _, _) in _FIELDS.items():
        for line in folder.lines(events.TABLE[kind][0]):
            remarks.pop(str((jsonio.record(line) or {}).get(f"{prefix}_tool_use_id")), None)
    if not remarks:
        return
    replies = chain(each_line(outline.responses.chunks()), folder.lines(layout.RESPONSES))
    calls = agents.get(agent).find_calls(replies, set(remarks))
    for call_id, (kind, words, said_at) in remarks.items():
        (prefix, words_field, time_field), call = _FIELDS[kind], calls.get(call_id, {})
        record = {
            "session_id": folder.name,
            "hook_event_name": kind,
            f"{prefix}_tool_use_id": call_id,
            f"{prefix}_tool_name": call.get("name"),
            f"{prefix}_tool_input": call.get("input"),
            words_field: words,
            time_field: said_at,
            "timestamp": clock.stamp(),
        }
        events.write(books, kind, jsonio.dumps(record) + b"\n", said_at or clock.stamp())
