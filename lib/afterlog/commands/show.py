"""afterlog show"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator

import click

from ..agents import records
from ..archive import layout
from ..base.errors import Refused
from ..base.jsonio import Json
from ..base.lines import write_all
from ..base.program import printable
from ..history.session import Session
from ..history.steps import Step, numbered, paired
from . import output, selection
from .telling import Telling

_AROUND = 5  # messages on each side


class MessageRange(click.ParamType):  # type: ignore[type-arg]
    """The numbers of some messages."""

    name = "range"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> range:
        if ends := re.fullmatch(r"([0-9]{0,12}):([0-9]{0,12})|([0-9]{1,12})", str(value).strip()):
            if span := range(int(ends[1] or ends[3] or 1), int(ends[2] or ends[3] or sys.maxsize - 1) + 1):
                return span
        self.fail("give the first and last message's numbers, such as 10:20, 10: or :20")


@click.command("show")
@click.argument("prefix", metavar="ID", shell_complete=selection.complete)
@click.option("--around", type=click.IntRange(1), metavar="N", help="Only message N, unfolded, and five on each side.")
@click.option("--range", "span", type=MessageRange(), metavar="A:B", help="Only messages A to B.")
@click.option("--summary", is_flag=True, help="Only the prompts, changed files, commits and cost.")
@click.option("--full", is_flag=True, help="Unfold tool calls, results and notices, and include thinking.")
@click.option("--brief", is_flag=True, help="Cut long messages and lists short.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@click.option("--raw", is_flag=True, help="Print the transcript's lines as they are stored.")
@click.option("--version", "number", type=click.IntRange(1), metavar="N", help="Show this earlier version instead.")
@click.option("--host", metavar="NAME", help="Show this host's copy, if several have one.")
@output.json_options
def command(
    prefix: str,
    around: int | None,
    span: range | None,
    summary: bool,
    full: bool,
    brief: bool,
    markdown: bool,
    raw: bool,
    number: int | None,
    host: str | None,
    as_json: bool,
    jq: str | None,
) -> int:
    """Print a session's conversation. Any unique prefix of its id will do, and so will `last`.

    \b
    Examples:
      afterlog show last --summary
      afterlog show 6b49 --around 120
      afterlog show 6b49 --markdown --full > session.md
      afterlog show 6b49 --jq 'select(.speaker == "user") | .text'
    """
    if [markdown, raw, as_json].count(True) > 1:
        raise click.UsageError("choose one of --markdown, --raw and --json")
    if sum(map(bool, (around, span, summary, raw))) > 1:
        raise click.UsageError("choose one of --around, --range, --summary and --raw")
    if brief and (raw or as_json):
        raise click.UsageError("--brief goes with neither --raw nor --json")
    session = selection.named(prefix, host)
    name = transcript_name(session, number)
    telling = Telling(session, full, brief, around)
    span = range(around - _AROUND, around + _AROUND + 1) if around else span
    steps = numbered(session, name) if as_json else paired(numbered(session, name))
    steps = within(steps, span, around or span.start) if span else steps
    if raw:
        _print_raw(session, name)
    elif summary:
        from .summary import print_summary

        print_summary(telling, name, markdown, as_json, jq)
    elif as_json:
        output.print_json(map(_record, steps), jq)
    else:
        output.page(telling.as_markdown(steps) if markdown else telling.as_text(steps))
    return 0


def transcript_name(session: Session, number: int | None) -> str:
    if session.summary["bytes"] is None:
        raise Refused(f"{session.name}: has no copy of its transcript yet; see afterlog status")
    earlier = session.folder.versions() if number else []
    if number and number > len(earlier):
        raise Refused(f"{session.name}: has {output.plural(len(earlier), 'earlier version')}")
    return earlier[number - 1] if number else layout.TRANSCRIPT


def within(steps: Iterator[Step], span: range, needed: int) -> Iterator[Step]:
    """Keeps a call whose result is asked for. needed: the number of a message that must be there."""
    kept, last = [], 0
    for step in steps:
        numbers = [step.number, *([step.result.number] if step.result else [])]
        last = max(last, *numbers)
        if step.number >= span.stop:
            break
        if any(number in span for number in numbers):
            kept.append(step)
    if last < needed:
        raise Refused(f"the session has only {output.plural(last, 'message')}")
    return iter(kept)


def _print_raw(session: Session, name: str) -> None:
    if os.isatty(1):  # a line that is not JSON may hold escape sequences
        output.page(printable(line.rstrip(b"\r\n").decode(errors="replace")) for line in session.folder.lines(name))
    else:
        for chunk in session.folder.content(name) if session.folder.has(name) else ():
            write_all(1, chunk)


def _record(step: Step) -> Json:
    message = step.message
    is_a_tools = message.kind in (records.CALL, records.RESULT)
    return {
        "at": message.at,
        "speaker": message.kind,
        "tool": message.tool or None,
        "text": message.text,
        "file": step.file,
        "subagent": message.subagent or None,
        "message": step.number,
        "input": message.input,
        "call_id": message.key if is_a_tools and message.key else None,
        "failed": message.has_failed if message.kind == records.RESULT else None,
    }
