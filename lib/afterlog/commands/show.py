"""afterlog show"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

import click

from ..agents import records
from ..agents.records import Message
from ..archive import layout
from ..base.errors import Refused
from ..base.lines import write_all
from ..base.program import printable
from ..history.conversation import Placed, conversation, heading_of
from ..history.session import Session
from . import output, selection
from .output import styled

_FOLD = 100  # characters
_COLOURS = {records.USER: "green", records.ASSISTANT: "blue", records.THINKING: "magenta"}


@click.command("show")
@click.argument("prefix", metavar="ID", shell_complete=selection.complete)
@click.option("--full", is_flag=True, help="Unfold tool calls, results and notices, and include thinking.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@click.option("--raw", is_flag=True, help="Print the transcript's lines as they are stored.")
@click.option("--version", "number", type=click.IntRange(1), metavar="N", help="Show this earlier version instead.")
@click.option("--host", metavar="NAME", help="Show this host's copy, if several have one.")
@output.json_options
def command(
    prefix: str,
    full: bool,
    markdown: bool,
    raw: bool,
    number: int | None,
    host: str | None,
    as_json: bool,
    jq: str | None,
) -> int:
    """Print a session's conversation. Any unique prefix of its id will do.

    \b
    Examples:
      afterlog show 6b49
      afterlog show 6b49 --markdown --full > session.md
      afterlog show 6b49 --jq 'select(.speaker == "user") | .text'
    """
    as_json = as_json or jq is not None
    if [markdown, raw, as_json].count(True) > 1:
        raise click.UsageError("choose one of --markdown, --raw and --json")
    session = selection.named(prefix, host)
    name = transcript_name(session, number)
    if raw and os.isatty(1):  # a line that is not JSON may hold escape sequences
        output.page(printable(line.rstrip(b"\r\n").decode(errors="replace")) for line in session.folder.lines(name))
    elif raw:
        for chunk in session.folder.content(name) if session.folder.has(name) else ():
            write_all(1, chunk)
    elif as_json:
        output.print_json(
            (
                {"at": m.at, "speaker": m.kind, "tool": m.tool or None, "text": m.text, "file": file}
                for m, file, _ in conversation(session, name)
            ),
            jq,
        )
    else:
        placed = (entry for entry in conversation(session, name) if full or entry[0].kind != records.THINKING)
        output.page((_as_markdown if markdown else _as_text)(session, _with_headings(placed, name), full))
    return 0


def transcript_name(session: Session, number: int | None) -> str:
    if session.summary["bytes"] is None:
        raise Refused(f"{session.name}: has no copy of its transcript yet; see afterlog status")
    earlier = session.folder.versions() if number else []
    if number and number > len(earlier):
        raise Refused(f"{session.name}: has {output.plural(len(earlier), 'earlier version')}")
    return earlier[number - 1] if number else layout.TRANSCRIPT


def _with_headings(placed: Iterable[Placed], main: str) -> Iterator[tuple[Message, str, int]]:
    """Gives each message, with a heading if it is the first from its subagent or its file."""
    met = {""}
    for entry in placed:
        title = heading_of(entry, main)
        yield entry[0], "" if title in met else title, entry[2]
        met.add(title)


def _facts(session: Session) -> str:
    summary = session.summary
    facts = (
        session.name,
        summary["agent"],
        summary["cwd"],
        summary["branch"],
        output.local_time(summary["started_at"]),
    )
    return printable("  ".join(filter(None, facts)))


def _rows(text: str) -> list[str]:
    return [printable(row.removesuffix("\r").expandtabs(4)) for row in text.rstrip("\n").split("\n")]


def _folded(message: Message) -> str:
    text = message.text.strip()
    first, more = text[: _FOLD + 1].partition("\n")[0].strip(), text.count("\n")
    cut = first[:_FOLD] + "…" if len(first) > _FOLD else first
    return printable(cut.replace("\t", " ")) + (f"  (+{output.plural(more, 'line')})" if more else "")


def _label(message: Message) -> str:
    return printable(message.tool) if message.kind == records.CALL else message.kind


def _as_text(session: Session, placed: Iterable[tuple[Message, str, int]], full: bool) -> Iterator[str]:
    yield styled(printable(session.summary["title"] or "Untitled"), bold=True)
    yield styled(_facts(session), dim=True)
    for message, heading, depth in placed:
        margin = styled("  │ " * depth, dim=True)
        if heading:
            yield from (margin, margin + styled(printable(heading), fg="yellow", bold=True))
        if colour := _COLOURS.get(message.kind):
            when = styled(printable(output.local_time(message.at) or ""), dim=True)
            yield from (margin, f"{margin}{styled(message.kind.capitalize(), fg=colour, bold=True)}  {when}")
            yield from (f"{margin}  {row}" for row in _rows(message.text))
        else:
            label = styled(f"▸ {_label(message)}", fg="cyan") if message.tool else styled(f"  {message.kind}", dim=True)
            yield f"{margin}  {label}  {'' if full else styled(_folded(message), dim=not message.tool)}"
            yield from (f"{margin}      {row}" for row in (_rows(message.text) if full else ()))


def _as_markdown(session: Session, placed: Iterable[tuple[Message, str, int]], full: bool) -> Iterator[str]:
    """Puts the session's text in code blocks and spans, where no link, image or tag of its own takes effect."""
    yield from (f"# {_span(printable(session.summary['title'] or 'Untitled'))}", "", _span(_facts(session)))
    for message, heading, depth in placed:
        rows = ["", f"## {_span(printable(heading))}"] if heading else []
        if message.kind in _COLOURS:
            rows += ["", f"### {message.kind.capitalize()}, {_span(printable(output.local_time(message.at) or '-'))}"]
        else:
            rows += ["", f"- {_span(_label(message))} {'' if full else _span(_folded(message))}".rstrip()]
        if full or message.kind in _COLOURS:
            fence = _ticks(message.text, 3)
            rows += ["", f"{fence}text", *_rows(message.text), fence]
        yield from ("> " * depth + row for row in rows)


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, max(map(len, re.findall("`+", text)), default=0) + 1)


def _span(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else text and f"`{text}`"
