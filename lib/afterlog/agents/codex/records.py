"""What the records of a Codex rollout say."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json, members, objects
from .. import edition, records
from ..records import Message, Records, text_of, timestamp
from ..words import Additions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..actions import Action
    from ..tally import Counting


_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call")
_ADDITIONS = Additions(
    tags=(
        "codex_internal_context",
        "environment_context",
        "goal_context",
        "hook_prompt",
        "recommended_plugins",
        "skill",
        "skills_",
        "subagent_",
        "turn_aborted",
        "user_action",
        "user_instructions",
        "user_shell_command",
    ),
    openings=(
        "# AGENTS.md",
        "Another language model started to solve this problem",
        "Warning: The maximum number of unified exec processes",
        "Warning: Your account was flagged",
        "Warning: apply_patch was requested via",
    ),
)
_REQUEST = "## My request for Codex:"  # what an editor adds stands before this
_BETWEEN_AGENTS = ("agent_message", "inter_agent_communication")
_ENVELOPES = ("session_meta", "response_item", "event_msg")
# The lines that the client puts before a command's output.
_MEASURES = ("Chunk ID: ", "Wall time", "Original token count: ", "Total output lines: ")
_EXITS = ("Process exited with code ", "Exit code: ")
_ENDINGS = (*_EXITS, "Process running with session ID ")
_REFUSALS = (
    "apply_patch verification failed",
    "patch rejected",
    "exec command rejected",
    "aborted by user",
    "Script failed",
)
_LONGEST_HEADER = 512


class CodexRecords(Records):
    names_elsewhere = True

    def is_own(self, record: Json) -> bool:
        """Knows an envelope, and the header of an early rollout."""
        is_envelope = record.get("type") in _ENVELOPES and "payload" in record
        return is_envelope or "record_type" in record or record.keys() >= {"id", "timestamp", "instructions"}

    def record_id(self, record: Json) -> object:
        """Uses the item's own id if it has one, since a fork writes many records at one time."""
        item = _item(record)
        return item.get("id") or item.get("call_id") or record.get("timestamp")

    def owner(self, name: str, first: Iterable[Json]) -> tuple[str, str] | None:
        """Knows a subagent by its header. A fork has a parent too, but is a session of its own."""
        header = next(iter(first), {})
        meta = members(header.get("payload")) if header.get("type") == "session_meta" else {}
        source = members(meta.get("source"))
        spawn = members(members(source.get("subagent")).get("thread_spawn"))
        named = [spawn.get("parent_thread_id"), meta.get("parent_thread_id")]
        if "subagent" in source or "internal" in source:
            named += [meta.get("session_id"), meta.get("forked_from_id")]
        return records.as_subagent(name, named)

    def action(self, call: Message) -> Action:
        from .actions import action

        return action(call)

    def reader(self) -> records.Reader:
        return _Reader(self)

    def counting(self) -> Counting:
        from .tokens import CodexCounting

        return CodexCounting()

    def cwd_of(self, record: Json) -> object:
        if record.get("type") in ("session_meta", "turn_context"):
            return members(record.get("payload")).get("cwd")
        text = text_of(_item(record).get("content"))  # early rollouts have it nowhere else
        return text.partition("<cwd>")[2].partition("</cwd>")[0] or None if text.startswith("<environment_") else None

    def messages(self, record: Json) -> Iterator[Message]:
        item, at = _item(record), timestamp(record)
        kind, call = str(item.get("type")), item.get("call_id") or item.get("id")
        if kind == "message" and item.get("role") == "user":
            for text, is_typed in _pieces(item):
                yield Message(records.USER if is_typed else records.NOTICE, text, at, item.get("id"))
        elif kind == "message" and (text := text_of(item.get("content"))):
            speaker = records.ASSISTANT if item.get("role") == "assistant" else records.NOTICE
            yield Message(speaker, text, at, item.get("id"))
        elif kind in _BETWEEN_AGENTS and (text := text_of(members(record.get("payload", item)).get("content"))):
            yield Message(records.NOTICE, text, at, item.get("id"))
        elif kind == "reasoning" and (text := text_of(item.get("summary")) or text_of(item.get("content"))):
            yield Message(records.THINKING, text, at, item.get("id"))
        elif kind in _CALLS:
            given = _decoded(item.get("arguments") or item.get("input") or item.get("action"))
            yield records.call(item.get("name", kind), given, at, call)
        elif kind.endswith("_call_output"):
            output = _decoded(item.get("output"))
            text = text_of(members(output).get("output", output)) or text_of(item.get("output"))
            result = Message(records.RESULT, _without_header(text), at, call)
            result.launched = str(members(output).get("agent_id") or "")
            result.has_failed = bool(members(members(output).get("metadata")).get("exit_code")) or _has_failed(text)
            yield result
        elif kind == "compacted" and (text := text_of(members(record.get("payload")).get("message"))):
            yield Message(records.NOTICE, text, at, None)


class _Reader(records.Reader):
    def __init__(self, shape: CodexRecords) -> None:
        super().__init__(edition.of_facts("codex"))
        self._shape = shape

    def note(self, record: Json) -> bool:
        payload, item = members(record.get("payload")), _item(record)
        self.learn(timestamp(record), self._shape.cwd_of(record))
        if payload.get("type") == "thread_name_updated":
            self.learn(title=payload.get("thread_name"), rank=records.GIVEN_RANK)
        elif isinstance(name := record.get("thread_name"), str):  # a line of the index
            self.facts["name"] = name
        elif "title" not in self.facts or "has_conversation" not in self.facts:
            self.learn_from(self._shape.messages(record))
            if not ("payload" in record or item.get("type") == "message" or self._shape.is_own(record)):
                self.facts["has_conversation"] = True  # for all we know
        if record.get("type") in ("session_meta", None):  # an early header has no envelope
            self.learn_branch(members((payload or record).get("git")).get("branch"))
        return item.get("role") == "assistant" or item.get("type") in ("reasoning", *_CALLS)


def _item(record: Json) -> Json:
    """Takes an item out of its envelope. Early rollouts have none."""
    return members(record.get("payload")) if record.get("type") == "response_item" else record


def _pieces(message: Json) -> list[tuple[str, bool]]:
    """Splits a user's message into what was typed and what was added. Newer clients note where each part came from."""
    content, found = message.get("content"), list[tuple[str, bool]]()
    texts = [content] if isinstance(content, str) else [text_of([part]) for part in objects(content)]
    kinds = members(message.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
    are_users = [str(kind).startswith(("user.", "unknown")) for kind in kinds] if isinstance(kinds, list) else []
    if len(are_users) != len(texts):
        are_users = [any(are_users) or not are_users] * len(texts)
    for text, is_users in zip(texts, are_users, strict=True):
        context, mark, request = text.rpartition(_REQUEST)
        if not text or _is_an_images_frame(text):
            continue
        if not is_users:
            found.append((text, False))
        elif mark and text.lstrip().startswith("#"):
            found += [((context + mark).strip(), False), *_ADDITIONS.split(request.strip())]
        else:
            found += _ADDITIONS.split(text)
    typed = "\n".join(text for text, is_typed in found if is_typed)
    return [piece for piece in found if not piece[1]] + ([(typed, True)] if typed else [])


def _is_an_images_frame(text: str) -> bool:
    return text in ("<image>", "</image>") or (text.startswith("<image name=") and text.find(">") == len(text) - 1)


def _without_header(result: str) -> str:
    """Puts a command's output first, and how it ended after that unless it simply worked."""
    header, mark, _ = result[:_LONGEST_HEADER].partition("\nOutput:")
    lines = header.split("\n")
    if not (mark and all(line.startswith(_MEASURES + _ENDINGS) for line in lines)):
        return result
    output = result[len(header + mark) :].removeprefix("\n")
    endings = [line for line in lines if line.startswith(_ENDINGS) and not (output.strip() and line.endswith(" 0"))]
    return "\n".join(filter(None, (output.rstrip("\n"), *endings))) if endings else output


def _has_failed(result: str) -> bool:
    header = result[:_LONGEST_HEADER].partition("\nOutput:")[0].split("\n")
    codes = [line.rpartition(" ")[2] for line in header if line.startswith(_EXITS)]
    return result.startswith(_REFUSALS) or codes[:1] not in ([], ["0"])


def _decoded(value: object) -> object:
    """Decodes JSON inside a string, as arguments and older clients' results are."""
    is_object = isinstance(value, str) and value.startswith("{")
    return (jsonio.record(str(value).encode(errors="replace")) if is_object else None) or value
