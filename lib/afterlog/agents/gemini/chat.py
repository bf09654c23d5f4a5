"""A Gemini CLI chat as it stands, once its messages have been written again, patched and rewound."""

from __future__ import annotations

from collections.abc import Iterator

from ...base.jsonio import Json, members, objects
from ..records import CALL, RESULT, Message
from .records import entries_of, said_in


class Chat:
    def __init__(self) -> None:
        self._entries: dict[str, Json | Message] = {}  # by id, in order
        self._compressed: list[Json | Message] = []  # what a summary has replaced for the model, but was still said
        self._is_compressing = False

    def take(self, record: Json | Message) -> None:
        if isinstance(record, Message):
            self._entries[f"line {id(record)}"] = record
        elif isinstance(first := record.get("$rewindTo"), str):
            while first in self._entries:
                self._entries.popitem()
        elif patch := members(record.get("$patch")):
            self._patch(patch)
        else:
            for entry in entries_of(record):
                self._entries[str(entry.get("id"))] = entry
                self._is_compressing |= "<state_snapshot>" in str(entry.get("content"))

    def messages(self) -> Iterator[Message]:
        """A result stands with its call, and again in the next message. The later one counts, in the first's place."""
        found: dict[object, Message] = {}
        for entry in (*self._compressed, *self._entries.values()):
            for message in [entry] if isinstance(entry, Message) else said_in(entry):
                is_a_tools = message.kind in (CALL, RESULT) and message.key != "None"
                key = (message.kind, message.key) if is_a_tools else len(found)
                message.launched = message.launched or found.get(key, message).launched
                found[key] = message
        return iter(found.values())

    def _patch(self, patch: Json) -> None:
        for update in (patch, *objects(patch.get("updates"))):
            if isinstance(entry := self._entries.get(str(update.get("id"))), dict):
                _update(entry, update)
        removed = [self._entries.pop(key) for key in _ids(patch.get("removeIds")) if key in self._entries]
        if self._is_compressing:
            self._compressed += removed
        self._is_compressing = False
        for key in _ids(patch.get("orderIds")):
            if key in self._entries:
                self._entries[key] = self._entries.pop(key)


def _update(entry: Json, update: Json) -> None:
    if "content" in update:
        entry["content"] = update["content"]
    results = {str(call.get("id")): call["result"] for call in objects(update.get("toolCalls")) if "result" in call}
    for call in objects(entry.get("toolCalls")):
        call["result"] = results.get(str(call.get("id")), call.get("result"))


def _ids(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []
