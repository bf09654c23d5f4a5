"""Hermes's database: state.db, in its home and in each profile's."""

from __future__ import annotations

from collections.abc import Iterator

from ...base.jsonio import Json
from ..databases import DatabaseSources, Table, directory, record
from ..records import count

_PARTS_PREFIX = "\0json:"  # before content that is a list of parts
_MESSAGE_JSON = ("tool_calls", "reasoning_details", "codex_reasoning_items", "codex_message_items")
_COUNTS = "input_tokens output_tokens"
_SUMS = "total(input_tokens), total(output_tokens)"


class HermesSources(DatabaseSources):
    tables = (
        Table("sessions", "id", f"started_at ended_at title {_COUNTS}", "started_at", f"title, ended_at, {_SUMS}"),
        Table("messages", "session_id", "id role content timestamp", "timestamp", "max(id)"),
        Table("session_model_usage", "session_id", f"model last_seen {_COUNTS}", "last_seen", _SUMS, is_optional=True),
    )

    def other_homes(self) -> list[str]:
        return [profile.home() for profile in self.agent.profiles()]

    def databases(self) -> list[str]:
        return [f"{home}/state.db" for home in self.homes()]

    def records_of(self, rows: dict[str, list[Json]]) -> Iterator[Json]:
        for row in rows["sessions"]:
            # The row's counts change with each turn, and its long prompt would be copied again each time.
            prompt = row.pop("system_prompt", None)
            yield record(
                "sessions", row, row.get("started_at"), ("model_config", "origin_json"), cwd=directory(row.get("cwd"))
            )
            if prompt:
                yield record("sessions", {"system_prompt": prompt}, None)
        for row in sorted(rows["messages"], key=lambda row: count(row.get("id"))):
            if has_parts := str(row.get("content")).startswith(_PARTS_PREFIX):
                row["content"] = row["content"].removeprefix(_PARTS_PREFIX)
            json_columns = (*_MESSAGE_JSON, "content") if has_parts else _MESSAGE_JSON
            yield record("messages", row, row.get("timestamp"), json_columns)
        for row in rows["session_model_usage"]:
            yield record("session_model_usage", row, row.get("last_seen"))
