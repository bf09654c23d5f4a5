"""Puts a Claude Code transcript's messages in the order in which they reached the model, each once."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from ...base.jsonio import Json
from .. import records
from ..records import Message, text_of
from .records import messages, relayed

_NEAREST = 50  # of a queue: only so many are looked through, so that a long one costs no more for each record


def in_order(entries: Iterable[Json | Message]) -> Iterator[Message]:
    """Gives the messages in the order in which to read them.

    A subagent is told in one piece, though other subagents and tools ran beside it.
    """
    queue = _Queue()
    held: dict[str, list[Message]] = {}
    for entry in entries:
        found = [entry] if isinstance(entry, Message) else list(queue.take(entry))
        if found and not isinstance(entry, Message) and relayed(entry):
            held.setdefault(found[0].subagent, []).extend(found)
        elif found:
            is_a_tools = found[0].kind in (records.CALL, records.RESULT)
            for subagent in [message.launched for message in found] if is_a_tools else list(held):
                yield from held.pop(subagent, ())
            yield from found
    yield from (message for told in held.values() for message in told)
    yield from queue.rest()


class _Queue:
    """What was typed while the agent worked. Some clients write it again once it is sent, and some do not."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[str, list[Message]]] = deque()  # as it was typed, and what that says
        self._sent: list[Message] = []  # since the last reply
        self._told: Counter[str] = Counter()  # and which an attachment may yet repeat

    def take(self, record: Json) -> Iterator[Message]:
        if record.get("type") == "queue-operation":
            yield from self._operate(record)
            return
        found = list(messages(record))
        if record.get("type") == "attachment":
            found = [message for message in found if not self._was_told(message)]
        if found and (self._waiting or self._sent) and not found[0].subagent:
            if record.get("type") != "assistant":
                self._drop_repeated(found)
            if record.get("type") == "assistant" or (record.get("type") == "user" and found[-1].kind == records.USER):
                yield from self._unrepeated()
        yield from found

    def rest(self) -> Iterator[Message]:
        yield from self._unrepeated()
        yield from (message for _, found in self._waiting for message in found)

    def _operate(self, record: Json) -> Iterator[Message]:
        operation, content = record.get("operation"), text_of(record.get("content"))
        if operation == "enqueue":
            self._waiting.append((content, list(messages(record))))
        elif operation == "popAll":  # taken back into the editor
            while self._waiting:
                for message in self._waiting.popleft()[1]:
                    message.kind = records.NOTICE
                    yield message
        elif self._waiting:
            named = (entry for entry in islice(self._waiting, _NEAREST) if content in ("", entry[0]))
            if entry := next(named, None):
                self._waiting.remove(entry)
                self._sent += entry[1]

    def _drop_repeated(self, found: list[Message]) -> None:
        """Prompts that are sent together come back as one text. Not every client notes that it has sent each."""
        rest = "\n".join(("", *(message.text.strip() for message in found if message.kind != records.RESULT), ""))

        def is_repeated(message: Message) -> bool:
            nonlocal rest
            before, rest = rest, rest.replace(f"\n{message.text.strip()}\n", "\n", 1)
            return len(rest) < len(before)

        self._sent = [message for message in self._sent if not is_repeated(message)]
        if rest.strip():
            nearest = [self._waiting.popleft() for _ in range(min(len(self._waiting), _NEAREST))]
            self._waiting.extendleft(reversed([entry for entry in nearest if not all(map(is_repeated, entry[1]))]))

    def _unrepeated(self) -> list[Message]:
        sent, self._sent = self._sent, []
        if sent:
            self._told = Counter(message.text for message in sent)
        return sent

    def _was_told(self, message: Message) -> bool:
        if any(message.text == sent.text for sent in self._sent) or not self._told[message.text]:
            return False
        self._told[message.text] -= 1
        return True
