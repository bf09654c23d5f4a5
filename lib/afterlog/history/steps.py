"""A conversation as it is shown: numbered, and with each result beside its call."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..agents import records
from ..agents.records import Message
from ..archive import layout
from .conversation import conversation, heading_of
from .session import Session

_LONGEST_WAIT = 1000  # messages, after which a call is shown without its result


@dataclass
class Step:
    number: int
    message: Message
    file: str
    depth: int
    heading: str  # says where it is from, unless that is the main conversation
    result: Step | None = None  # of a call
    answers: int | None = None  # of a result that stands apart: the number of its call


def numbered(session: Session, main: str = layout.TRANSCRIPT) -> Iterator[Step]:
    for number, placed in enumerate(conversation(session, main), 1):
        yield Step(number, *placed, heading_of(placed, main))


def paired(steps: Iterable[Step]) -> Iterator[Step]:
    """Moves each result into its call's step. That of a call whose subagent follows stays after the subagent."""
    held: deque[Step] = deque()
    waiting: dict[str, Step] = {}
    numbers: dict[str, int] = {}
    for step in steps:
        message = step.message
        if held and held[-1].message.kind == records.CALL and step.depth > held[-1].depth:
            waiting.pop(held[-1].message.key, None)
        if message.kind == records.RESULT and (call := waiting.pop(message.key, None)):
            call.result = step
        else:
            held.append(step)
            if message.kind == records.CALL:
                waiting[message.key], numbers[message.key] = step, step.number
            elif message.kind == records.RESULT:
                step.answers = numbers.get(message.key)
        while held and (waiting.get(held[0].message.key) is not held[0] or len(held) > _LONGEST_WAIT):
            if waiting.get(held[0].message.key) is held[0]:
                del waiting[held[0].message.key]
            yield held.popleft()
    yield from held
