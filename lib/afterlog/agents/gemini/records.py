"""What the records of a Gemini CLI chat say."""

from __future__ import annotations

from ...base.jsonio import Json, members, objects
from .. import edition, records
from ..records import Message, Records, text_of, timestamp
from ..words import Additions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..actions import Action
    from ..tally import Counting


_ADDITIONS = Additions(
    tags=("hook_context", "session_context", "state_snapshot"),
    openings=(
        "Here is a summary of changes in the user's editor context",
        "Here is the user's editor context",
        "I ran the following shell command:",
        "System: Please continue.",
        "This is the Gemini CLI. We are setting up the context",
    ),
)
AFTER_COMPRESSION = ("<state_snapshot>", "Got it. Thanks for the additional context!")  # the client adds both
_REFERENCED = "--- Content from referenced files ---"  # what follows was read for an @path
_CONTEXT_ID = "d04923d38bb0f6017037e74183378ef4"  # the same in every chat, for what it says of the workspace


class GeminiRecords(Records):
    revises = True

    def is_own(self, record: Json) -> bool:
        return "projectHash" in record or "$set" in record or record.get("type") == "gemini"

    def record_id(self, record: Json) -> object:
        """Knows a batch by its messages, and a header or a change by the fields that it sets."""
        return [entry.get("id") for entry in entries_of(record)] or sorted(members(record.get("$set", record)))

    def messages(self, record: Json) -> Iterator[Message]:
        patch = members(record.get("$patch"))
        for entry in (*entries_of(record), patch, *objects(patch.get("updates"))):
            yield from said_in(entry)

    def conversation(self, entries: Iterable[Json | Message]) -> Iterator[Message]:
        from .chat import Chat

        chat = Chat()
        for entry in entries:
            chat.take(entry)
        return chat.messages()

    def action(self, call: Message) -> Action:
        from .actions import action

        return action(call)

    def reader(self) -> records.Reader:
        return _Reader(self)

    def counting(self) -> Counting:
        from .tokens import GeminiCounting

        return GeminiCounting()


def entries_of(record: Json) -> list[Json]:
    """Gives a record's messages. One stands alone, or in a batch: the header's, or one that is set."""
    alone = [record] if "id" in record and "type" in record else []
    return alone + objects(members(record.get("$set", record)).get("messages"))


def said_in(entry: Json) -> Iterator[Message]:
    at, key, parts = timestamp(entry), entry.get("id"), _parts(entry.get("content"))
    for number, thought in enumerate(objects(entry.get("thoughts"))):
        text = "\n".join(filter(None, (text_of(thought.get(field)) for field in ("subject", "description"))))
        yield Message(records.THINKING, text, at, f"{key}/{number}")
    text = text_of([part for part in parts if not part.get("thought")])
    if entry.get("type") == "user" and key != _CONTEXT_ID:
        for piece, is_typed in _pieces(text, text_of(_parts(entry.get("displayContent")))):
            yield Message(records.USER if is_typed else records.NOTICE, piece, at, key)
    elif text:
        is_reply = entry.get("type") == "gemini" and not text.lstrip().startswith(AFTER_COMPRESSION)
        yield Message(records.ASSISTANT if is_reply else records.NOTICE, text, at, key)
    for call in objects(entry.get("toolCalls")) or [members(part.get("functionCall")) for part in parts]:
        if call:
            yield records.call(call.get("name"), call.get("args"), at, call.get("id"))
            for result in _results(objects(call.get("result")), timestamp(call) or at):
                result.has_failed |= call.get("status") in ("error", "cancelled")
                result.launched = str(call.get("agentId") or "")
                yield result
    yield from _results(parts, at)


def _parts(content: object) -> list[Json]:
    """Lists content's parts. It is one part or a list of them, and a part may be a bare string."""
    parts = content if isinstance(content, list) else [content]
    return [{"text": part} if isinstance(part, str) else members(part) for part in parts]


def _pieces(sent: str, shown: str) -> list[tuple[str, bool]]:
    """Splits a prompt into what was typed and what was added. shown: what was typed, if the client kept that."""
    words, mark, files = sent.partition(_REFERENCED)
    pieces = _ADDITIONS.split(words.rstrip() if mark else words) + ([(mark + files, False)] if mark else [])
    if not shown.strip():
        return pieces
    return [(shown, True), *((text, False) for text, _ in pieces if text.strip() != shown.strip())]


def _results(parts: list[Json], at: str | None) -> Iterator[Message]:
    for result in filter(None, (members(part.get("functionResponse")) for part in parts)):
        response = result.get("response")
        text, has_failed = "\n".join(records.strings_in(response)), bool(members(response).get("error"))
        yield records.result(text, at, result.get("id"), has_failed)


class _Reader(records.Reader):
    def __init__(self, shape: Records) -> None:
        super().__init__(edition.of_facts("gemini"))
        self._shape = shape
        self._command = ""  # the last one, which is a prompt only if the model answers it
        self._title_id: object = None  # of the prompt that gave the title

    def note(self, record: Json) -> bool:
        fields = members(record.get("$set", record))
        self.learn(timestamp(fields, "startTime"), title=fields.get("summary"), rank=records.GENERATED_RANK)
        for entry in entries_of(record):
            self.learn(timestamp(entry))
            if "title" not in self.facts or "has_conversation" not in self.facts:
                self._note_entry(entry)
        if (
            self._title_id
            and record.get("$rewindTo") == self._title_id
            and self.facts["title_rank"] == records.PROMPT_RANK
        ):
            del self.facts["title"], self.facts["title_rank"]
            self._title_id = None
        if not (entries_of(record) or "sessionId" in record or self._shape.is_own(record)):
            self.facts["has_conversation"] = True  # for all we know
        return record.get("type") == "gemini"

    def _note_entry(self, entry: Json) -> None:
        for message in said_in(entry):
            if message.kind == records.USER and _is_a_command(message.text):
                self._command = message.text
            elif message.kind != records.NOTICE:
                if message.kind == records.USER and "title" not in self.facts:
                    self._title_id = entry.get("id")
                self.learn_from([message])
                self.learn(title=self._command)


def _is_a_command(text: str) -> bool:
    """Tells /stats from a path."""
    return text.startswith("/") and "/" not in text.partition(" ")[0][1:]
