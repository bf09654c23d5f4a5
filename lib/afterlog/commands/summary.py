"""afterlog show --summary"""

from __future__ import annotations

from collections.abc import Iterator

from .. import config
from ..agents import records
from ..base.jsonio import Json
from ..base.program import printable
from ..history import prices, usage
from ..history.catalog import Catalog
from ..history.deeds import Deeds
from ..history.session import Session
from ..history.steps import numbered
from ..sharing.quoting import span
from . import fitting, output
from .output import plural, styled
from .telling import Telling
from .usage import cost_of

_WIDTH = 200  # of a line, where no terminal says
_BRIEF_ITEMS = 30


def print_summary(telling: Telling, name: str, markdown: bool, as_json: bool, jq: str | None) -> None:
    summary, totals = _summary(telling.session, name), _usage(telling.session)
    if as_json:
        output.print_json([{**summary, **totals}], jq)
    else:
        output.page(_lines(telling, summary, totals, markdown))


def _summary(session: Session, name: str) -> Json:
    prompts, deeds = [], Deeds(session)
    for step in numbered(session, name):
        deeds.note(step.number, step.message)
        if step.message.kind == records.USER and not step.message.subagent:
            prompts.append({"message": step.number, "at": step.message.at, "text": step.message.text})
    return {
        **session.summary,
        "prompts": prompts,
        "files": [{"path": path, "messages": numbers} for path, numbers in deeds.changes.items()],
        "commits": [
            {"message": commit.number, "at": commit.ended, "sha": commit.sha, "subject": commit.subject}
            for commit in deeds.commits
            if commit.is_likely
        ],
    }


def _usage(session: Session) -> usage.Totals:
    """Counts as `usage` does, which takes every session: a fork is not charged for what it inherited."""
    catalog, every = Catalog(config.root()), [session]
    for name in catalog.keys() - {session.name, catalog.families.head(session.name)}:
        try:
            every.append(catalog.load(name))
        except Exception:  # another session's damage is no matter here
            continue
    charges = usage.charges(every, lambda _name, _reason: None)
    calls = [call for owner, run in charges if owner is session for call in run]
    return usage.totals(calls, prices.Prices({call.model for call in calls}))


def _lines(telling: Telling, summary: Json, totals: usage.Totals, markdown: bool) -> Iterator[str]:
    room = fitting.columns() if fitting.is_wanted() and not markdown else _WIDTH
    title, facts = telling.header()
    yield from (f"# {span(title)}", "", span(facts)) if markdown else telling.heading(room)
    sections = {
        "Prompts": [(prompt["message"], prompt["text"]) for prompt in summary["prompts"]],
        "Changed files": [(file["messages"][0], telling.session.relative(file["path"])) for file in summary["files"]],
        "Commits": [
            (commit["message"], f"{commit['sha'] or ''} {commit['subject'] or '(no subject)'}")
            for commit in summary["commits"]
        ],
    }
    for heading, items in sections.items():
        yield from _heading(heading, markdown) if items else ()
        shown = items[:_BRIEF_ITEMS] if telling.is_brief else items
        for number, text in shown:
            whole = telling.is_full and not telling.is_brief
            line = printable(" ".join((text if whole else text[: 4 * _WIDTH]).split()))
            line, label = line if whole else fitting.cut(line, room - 9), f"#{number}"
            yield f"- {span(label)} {span(line)}" if markdown else f"  {styled(label.ljust(5), dim=True)}  {line}"
        yield from [f"  … and {len(items) - len(shown):,} more"] if items[len(shown) :] else ()
    unpriced = printable(", ".join(totals["unpriced_models"]))[:_WIDTH]
    note = f"; no price for {span(unpriced) if markdown else unpriced}" if unpriced else ", estimated at list prices"
    yield from _heading("Cost", markdown)
    yield f"  {cost_of(totals)} for {plural(sum(totals[name] for name in usage.FIELDS), 'token')}{note}"


def _heading(text: str, markdown: bool) -> tuple[str, ...]:
    return ("", f"## {text}", "") if markdown else ("", styled(text, bold=True))
