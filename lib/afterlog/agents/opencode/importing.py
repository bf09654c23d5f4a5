"""How OpenCode takes a session back: `opencode import` reads what `opencode export` writes."""

from __future__ import annotations

from collections.abc import Iterable

from ...base import jsonio
from ...base.errors import Refused
from ...base.jsonio import Json, members
from ..importing import Importing
from ..records import text_of
from ..restoring import may_be_masked
from ..rows import row_of
from .records import OpenCodeRecords, data_of

_NAMES = {"project_id": "projectID", "parent_id": "parentID", "session_id": "sessionID", "message_id": "messageID"}
_OF_A_SESSION = ("id", "slug", "project_id", "parent_id", "title", "version", "agent", "model", "permission", "cost")


class OpenCodeImporting(Importing):
    arguments = ("import",)

    def document(self, records: Iterable[Json], cwd: str) -> bytes:
        info: Json = {}
        messages: dict[str, Json] = {}
        shape = OpenCodeRecords()
        latest = [entry for entry in shape.latest(records) if isinstance(entry, dict)]
        undone = shape.undone(latest)
        for record in (record for record in latest if shape.record_id(record) not in undone):
            row, data = row_of(record), data_of(record)
            if record.get("table") == "session":
                time = {"created": row.get("time_created"), "updated": row.get("time_updated")}
                info = {**_renamed(row, _OF_A_SESSION), "directory": cwd, "time": time}
                if pending := {key: at for key, at in members(row.get("revert")).items() if key.endswith("ID")}:
                    info["revert"] = pending  # without its snapshot of the files, which is not archived
            elif record.get("table") == "message":
                messages[str(row.get("id"))] = {"info": data | _renamed(row, ("id", "session_id")), "parts": []}
            elif message := messages.get(str(row.get("message_id"))):
                if data.get("type") == "reasoning" and may_be_masked(text_of(data.get("text"))):
                    data.pop("metadata", None)  # the API would refuse its signature
                message["parts"].append(data | _renamed(row, ("id", "session_id", "message_id")))
        if not info:
            raise Refused("the copy has no row for the session itself")
        return jsonio.dumps({"info": info, "messages": list(messages.values())})


def _renamed(row: Json, columns: tuple[str, ...]) -> Json:
    return {_NAMES.get(column, column): row[column] for column in columns if column in row}
