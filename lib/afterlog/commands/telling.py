"""A conversation as text for a terminal, and as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..agents import records
from ..agents.actions import Action
from ..agents.records import Message
from ..base.program import printable
from ..history.session import Session
from ..history.steps import Step
from ..sharing.quoting import fenced, span
from . import fitting, output
from .output import plural, styled

_FOLD = 100  # characters
_DIFF_ROWS, _BRIEF_DIFF_ROWS = 40, 10
_BRIEF, _BRIEF_FOCUS = 1000, 4000  # characters of a message
_COLOURS = {records.USER: "green", records.ASSISTANT: "blue", records.THINKING: "magenta"}
_SIGNS = {"+": "green", "-": "red", "@": "cyan"}
_HANGING = re.compile(r" *(?:[-*•+>] |[0-9]{1,3}[.)] )?")


@dataclass
class Telling:
    """Lays one session's conversation out, in the detail that the options ask for."""

    session: Session
    is_full: bool = False
    is_brief: bool = False
    focus: int | None = None  # the number of a message that is unfolded even so

    def header(self) -> tuple[str, str]:
        summary = self.session.summary
        facts = (
            self.session.name,
            summary["agent"],
            summary["cwd"],
            summary["branch"],
            output.local_time(summary["started_at"]),
        )
        return printable(summary["title"] or "Untitled"), printable("  ".join(filter(None, facts)))

    def heading(self, room: int) -> Iterator[str]:
        title, facts = self.header()
        yield from wrapped(title, "", room, bold=True)
        yield from wrapped(facts, "", room, dim=True)

    def as_text(self, steps: Iterable[Step]) -> Iterator[str]:
        room = fitting.columns() if fitting.is_wanted() else 0
        yield from self.heading(room)
        for step, heading in self._shown(steps):
            margin = styled("  │ " * step.depth, dim=True)
            if heading:
                yield from (margin, margin + styled(printable(heading), fg="yellow", bold=True))
            yield from (margin + row for row in self._text(step, room and max(1, room - 4 * step.depth)))

    def _text(self, step: Step, room: int) -> Iterator[str]:
        message, is_open = step.message, self._is_open(step)
        if colour := _COLOURS.get(message.kind):
            when = styled(printable(f"{output.local_time(message.at) or ''}  #{step.number}".lstrip()), dim=True)
            yield from ("", f"{styled(speaker(message), fg=colour, bold=True)}  {when}")
            yield from (line for row in self._rows(step) for line in wrapped(row, "  ", room))
            return
        action, is_call = self._action(step), message.kind == records.CALL
        label = f"▸ {_label(step)}" if is_call else f"  {_label(step)}"
        number = f"  #{step.number}" if is_call else ""
        gist = (
            "" if is_open and not action.edits else self._gist(message, action, room and room - len(label + number) - 4)
        )
        style: dict[str, Any] = {"fg": "cyan"} if is_call else {"fg": "red"} if message.has_failed else {"dim": True}
        yield f"  {styled(label, **style)}{gist and '  '}{styled(gist, dim=not is_call)}{styled(number, dim=True)}"
        if action.edits:
            for row in self._diff(step, action):
                yield from wrapped(row, "      ", room, fg=_SIGNS.get(row[:1]))
        elif is_open:
            yield from (line for row in self._rows(step) for line in wrapped(row, "      ", room))
        if result := self._result(step, action):
            yield from self._text(result, room)

    def as_markdown(self, steps: Iterable[Step]) -> Iterator[str]:
        """Puts the session's text in code blocks and spans, where no link, image or tag of its own takes effect."""
        title, facts = self.header()
        yield from (f"# {span(title)}", "", span(facts))
        for step, heading in self._shown(steps):
            rows = ["", f"## {span(printable(heading))}"] if heading else []
            yield from ("> " * step.depth + row for row in (*rows, *self._markdown(step)))

    def _markdown(self, step: Step) -> Iterator[str]:
        message, action = step.message, self._action(step)
        is_open = self._is_open(step) or message.kind in _COLOURS
        if message.kind in _COLOURS:
            yield from ("", f"### {speaker(message)}, {span(printable(output.local_time(message.at) or '-'))}")
        else:
            gist = "" if is_open and not action.edits else self._gist(message, action, 0)
            yield from ("", f"- {span(_label(step))} {span(gist)}".rstrip())
        if rows := self._diff(step, action) if action.edits else self._rows(step) if is_open else []:
            yield from ("", *fenced("\n".join(rows), "diff" if action.edits else "text"))
        if result := self._result(step, action):
            yield from self._markdown(result)

    def _shown(self, steps: Iterable[Step]) -> Iterator[tuple[Step, str]]:
        """Gives each step that is shown, with a heading if it is the first under that."""
        met = set()
        for step in steps:
            if step.message.kind != records.THINKING or self._is_open(step):
                yield step, "" if step.heading in met else step.heading
                met.add(step.heading)

    def _is_open(self, step: Step) -> bool:
        return self.is_full or step.number == self.focus

    def _action(self, step: Step) -> Action:
        """Unfolds a script that carries a patch as the script, which may do more than the diff shows."""
        action = self.session.agent.records().action(step.message) if step.message.kind == records.CALL else Action()
        return action._replace(edits=()) if action.script and self._is_open(step) else action

    def _result(self, call: Step, action: Action) -> Step | None:
        """Leaves out a result that is empty, or only says that the edit above it was made."""
        result = call.result
        if result and not result.message.has_failed:
            is_receipt = action.edits and not action.script and not self._is_open(result)
            return None if is_receipt or not result.message.text.strip() else result
        return result

    def _rows(self, step: Step) -> list[str]:
        text, most = step.message.text.strip("\n"), _BRIEF_FOCUS if step.number == self.focus else _BRIEF
        if self.is_brief and len(kept := "\n".join(text[:most].split("\n")[: most // 40])) < len(text):
            text = f"{kept}… (+{plural(len(text) - len(kept), 'character')})"
        return [_row(row) for row in text.split("\n")] if text else []

    def _diff(self, step: Step, action: Action) -> list[str]:
        """Gives nothing of an edit that was not made, unless it is asked for."""
        if step.result and step.result.message.has_failed and not self._is_open(step):
            return []
        rows, several, last = [], len({edit.path for edit in action.edits}) > 1, ""
        for edit in action.edits:
            rows += ["@@"] if edit.path == last else [f"@@ {self.session.relative(edit.path)}"] if several else []
            rows += edit.rows()
            last = edit.path
        most = len(rows) if self._is_open(step) else _DIFF_ROWS
        if self.is_brief:
            most = _DIFF_ROWS if step.number == self.focus else _BRIEF_DIFF_ROWS
            rows = [fitting.cut(row, _FOLD) for row in rows]
        more = [f"… (+{plural(len(rows) - most, 'line')})"] if rows[most:] else []
        return [row[:1] + _row(row[1:]) if row[:1] in "+- " else _row(row) for row in rows[:most]] + more

    def _gist(self, message: Message, action: Action, room: int) -> str:
        """Puts a call, a result or a notice on one line."""
        paths = ", ".join(dict.fromkeys(self.session.relative(edit.path) for edit in action.edits))
        text = (paths or action.script or message.text).strip()
        if message.kind == records.CALL and not action.script and "\n" not in text[_FOLD * 3 :]:
            text = "  ".join(map(self.session.relative, text.split("\n")))  # its few arguments
        count = text.count("\n")
        more = f"  (+{plural(count, 'line')})" if count else ""
        first = printable(text[: 4 * _FOLD].partition("\n")[0].strip().replace("\t", " "))
        return fitting.cut(first, min(room - len(more), _FOLD) if room else _FOLD) + more


def wrapped(row: str, indent: str, room: int, **style: Any) -> Iterator[str]:
    """Breaks a row between words. What follows the first break stands under the row's text, past any bullet."""
    if not room or fitting.width(indent + row) <= room:
        yield (indent + styled(row, **style)) if row else ""
        return
    lead = hanging[0][: room // 2] if (hanging := _HANGING.match(row)) else ""
    rest = row[len(lead) :]
    for start, end in fitting.breaks(rest, room - len(indent + lead)):
        yield indent + styled((" " * len(lead) if start else lead) + rest[start:end], **style)


def _row(text: str) -> str:
    return printable(text.removesuffix("\r").expandtabs(4))


def speaker(message: Message) -> str:
    """Names who speaks. What a subagent was told is not the user's words."""
    return "Task" if message.kind == records.USER and message.subagent else message.kind.capitalize()


def _label(step: Step) -> str:
    message = step.message
    if message.kind == records.CALL:
        return printable(message.tool[:_FOLD])
    return ("failed" if message.has_failed else message.kind) + (f" (#{step.answers})" if step.answers else "")
