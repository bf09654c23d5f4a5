"""A Gemini CLI chat as it stands, once its messages have been written again, patched and rewound."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy

from ...base.jsonio import Json, members, objects
from ..records import CALL, NOTICE, RESULT, THINKING, Message, strings_in
from .records import AFTER_COMPRESSION, entries_of, said_in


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
                self._is_compressing |= _is_a_summary(entry)

    def messages(self) -> Iterator[Message]:
        """Gives each message once.

        A result stands with its call, and again in the next message. The later one counts, in the first's place.
        """
        found: dict[object, Message] = {}
        for entry in (*self._compressed, *self._entries.values()):
            for message in [entry] if isinstance(entry, Message) else said_in(entry):
                is_a_tools = message.kind in (CALL, RESULT) and message.key
                key = (message.kind, message.key) if is_a_tools else len(found)
                message.launched = message.launched or found.get(key, message).launched
                found[key] = message
        return iter(found.values())

    def _patch(self, patch: Json) -> None:
        updates = [update for update in (patch, *objects(patch.get("updates"))) if "id" in update]
        is_in_place = any(map(_is_a_summary, updates))
        replaced = deepcopy(list(self._entries.values())) if is_in_place else []
        for update in updates:
            if isinstance(entry := self._entries.get(str(update["id"])), dict):
                _update(entry, update)
        removed = [self._entries.pop(key) for key in _ids(patch.get("removeIds")) if key in self._entries]
        if replaced := replaced or removed:
            self._keep_if_restated(replaced, is_in_place or self._is_compressing)
        self._is_compressing = False
        for key in _ids(patch.get("orderIds")):
            if key in self._entries:
                self._entries[key] = self._entries.pop(key)

    def _keep_if_restated(self, replaced: list[Json | Message], is_summed_up: bool) -> None:
        """Keeps the messages that the client removes once it has written them again, under new ids, to shorten history.

        That takes nothing back. The old is kept, and what repeats it says nothing more.
        """
        said = set().union(*map(_gists, replaced))
        first = next(filter(None, map(_gists, replaced)), set())
        opening = next(filter(None, map(_gists, self._entries.values())), None)
        if is_summed_up or (opening == first and len(replaced) > 1):
            self._compressed += replaced
            for key, entry in self._entries.items():
                if (gists := _gists(entry)) and gists <= said:
                    self._entries[key] = {"repeats": gists}


def _gists(entry: Json | Message) -> set[str]:
    """Gives what the user and the model say in an entry, and the ids of its calls."""
    if isinstance(entry, Message):
        return set()
    if isinstance(repeated := entry.get("repeats"), set):
        return repeated
    found = (message for message in said_in(entry) if message.kind not in (NOTICE, THINKING))
    return {message.key if message.kind in (CALL, RESULT) else message.text for message in found}


def _is_a_summary(entry: Json) -> bool:
    return any(text.lstrip().startswith(AFTER_COMPRESSION) for text in strings_in(entry.get("content")))


def _update(entry: Json, update: Json) -> None:
    if "content" in update:
        entry["content"] = update["content"]
    results = {str(call.get("id")): call["result"] for call in objects(update.get("toolCalls")) if "result" in call}
    for call in objects(entry.get("toolCalls")):
        call["result"] = results.get(str(call.get("id")), call.get("result"))


def _ids(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []
