"""What the rows of a Hermes session say."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json, members, objects
from .. import edition, records
from ..records import Message, text_of, timestamp
from ..rows import RowRecords, row_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..actions import Action
    from ..tally import Counting

_OWN_OPENINGS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY", "[System", "[SYSTEM", "[IMPORTANT:", "[ASYNC DELEGATION")


class HermesRecords(RowRecords):
    tables = ("sessions", "messages", "session_model_usage")

    def messages(self, record: Json) -> Iterator[Message]:
        """Gives what a row says.

        To compact or retry, it writes messages again under new ids. Their times stay, and so are their keys.
        """
        if record.get("table") != "messages":
            return
        row, at = row_of(record), timestamp(record)
        role, text = row.get("role"), text_of(row.get("content"))
        if role == "tool":
            yield _result(text, at, row.get("tool_call_id"))
            return
        if thought := text_of(row.get("reasoning") or row.get("reasoning_content")):
            yield Message(records.THINKING, thought, at, at)
        if text:
            is_said = role in (records.USER, records.ASSISTANT) and not text.startswith(_OWN_OPENINGS)
            yield Message(str(role) if is_said else records.NOTICE, text, at, at)
        for call in objects(row.get("tool_calls")):
            function = members(call.get("function")) or call
            yield records.call(function.get("name"), _parsed(function.get("arguments")), at, call.get("id"))

    def undone(self, latest: list[Json]) -> set[object]:
        inactive = (record for record in latest if row_of(record).get("active") == 0)
        return {self.record_id(record) for record in inactive if not row_of(record).get("compacted")}

    def owner(self, name: str, first: Iterable[Json]) -> tuple[str, str] | None:
        """Knows a subagent. A branch, and what follows a compaction, have a parent too but are sessions themselves."""
        header = next(iter(first), {})
        config = members(row_of(header).get("model_config")) if header.get("table") == "sessions" else {}
        return records.as_subagent(name, [config.get("_delegate_from")])

    def action(self, call: Message) -> Action:
        from ..actions import Action, edit_of, patch_edits, text

        given = members(call.input)
        if call.tool == "terminal":
            return Action(script=text(given.get("command")), directory=text(given.get("workdir")))
        if call.tool == "write_file":
            return Action(edit_of(given.get("path"), "", given.get("content")))
        if call.tool != "patch":
            return Action()
        edits = list(patch_edits(text(given.get("patch"))))
        return Action(edits or edit_of(given.get("path"), given.get("old_string"), given.get("new_string")))

    def reader(self) -> records.Reader:
        return _Reader(self)

    def counting(self) -> Counting:
        from .tokens import HermesCounting

        return HermesCounting()


def _parsed(value: object) -> object:
    return (jsonio.record(value.encode(errors="replace")) or value) if isinstance(value, str) else value


def _result(text: str, at: str | None, call: object) -> Message:
    """Makes a message of a tool's answer, which is mostly JSON."""
    fields = members(_parsed(text))
    has_failed = bool(fields.get("error") or fields.get("exit_code")) or fields.get("success") is False
    return records.result("\n".join(records.strings_in(fields)) if fields else text, at, call, has_failed)


class _Reader(records.Reader):
    def __init__(self, shape: RowRecords) -> None:
        super().__init__(edition.of_facts("hermes"))
        self._shape = shape

    def note(self, record: Json) -> bool:
        row = row_of(record)
        self.learn(timestamp(record), record.get("cwd"), row.get("title"), records.GENERATED_RANK)
        self.learn_branch(row.get("git_branch"))
        self.learn_from(self._shape.messages(record))
        return row.get("role") == "assistant" and row.get("active") != 0
