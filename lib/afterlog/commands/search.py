"""afterlog search"""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from sqlite3 import Connection

import click

from .. import config
from ..archive import sessions
from ..base.errors import reason_of
from ..base.jsonio import Json
from ..base.program import printable
from ..history.catalog import Catalog
from ..history.recall import index, ranking, words
from . import fitting, output
from .output import styled
from .selection import Selection, options

_MOST_PHRASES = 200


@click.command("search")
@click.argument("query", metavar="WORD...", nargs=-1, required=True)
@click.option("-n", "--limit", type=click.IntRange(1), default=10, metavar="N", help="Give the best N, not 10.")
@options
@output.json_options
def command(query: tuple[str, ...], limit: int, selection: Selection, as_json: bool, jq: str | None) -> int:
    """Find the sessions that some half-remembered words most likely mean, best first.

    \b
    Examples:
      afterlog search flaky login test timezone
      afterlog search --here --since 'last month' -n 3 migration rollback
    """
    phrases = words.phrases(" ".join(query))
    if not phrases:
        raise click.UsageError("give a word with letters or digits; afterlog grep -F finds other signs")
    if len(phrases) > _MOST_PHRASES:
        raise click.UsageError(f"give at most {_MOST_PHRASES} words")
    places = Catalog(config.root())

    def ask(database: Connection) -> list[Json]:
        return list(islice(_rows(database, places, phrases, selection), limit))

    found = index.consult(config.root(), places, ask, selection.skip)
    if as_json:
        output.print_json(found, jq)
    elif found:
        output.page(_lines(found, places))
    else:
        selection.say_none("session has any of these words")
    return int(selection.has_failed)


def _rows(database: Connection, places: Catalog, phrases: list[str], selection: Selection) -> Iterator[Json]:
    ranked, terms = ranking.rank(database, phrases)
    for name, score in ranked:
        for session in filter(selection.admits, selection.load(places, [name])):
            if not selection.covers(session.summary["started_at"], session.summary["updated_at"]):
                continue
            try:
                passage = ranking.best_passage(database, session, terms)
            except Exception as error:  # one bad session must not stop the rest
                selection.skip(name, reason_of(error))
                continue
            if passage:
                yield {
                    **passage.copy.summary,
                    "score": round(score, 3),
                    "message": passage.number,
                    "at": passage.message.at,
                    "speaker": passage.message.kind,
                    "excerpt": passage.excerpt,
                    "matches": passage.matches,
                }


def _lines(rows: list[Json], places: Catalog) -> Iterator[str]:
    is_fleet, room = bool(sessions.roots(config.root())[1:]), fitting.columns()
    for number, row in enumerate(rows):
        short = fitting.short_id(row["session_id"], places.folders)
        day = (output.local_time(row["at"] or row["updated_at"]) or "-")[:10]
        project = os.path.basename((row["cwd"] or "").rstrip("/"))
        facts = printable("  ".join(filter(None, (day, row["host"] if is_fleet else "", project))))
        title = fitting.cut(printable(row["title"] or "Untitled"), room - fitting.width(f"{short}  {facts}  "))
        yield from [""] if number else []
        yield f"{styled(short, fg='magenta')}  {styled(facts, fg='green')}  {styled(title, bold=True)}"
        label = f"#{row['message']} {row['speaker']}: "
        text = label + row["excerpt"]
        spans = [(0, len(label), "cyan"), *((a + len(label), b + len(label), "red") for a, b in row["matches"])]
        yield from (f"  {_coloured(text, start, end, spans)}" for start, end in fitting.breaks(text, room - 2))


def _coloured(text: str, position: int, stop: int, spans: list[tuple[int, int, str]]) -> str:
    shown = ""
    for start, end, colour in spans:
        if (start := max(start, position)) < (end := min(end, stop)):
            shown += printable(text[position:start]) + styled(printable(text[start:end]), fg=colour)
            position = end
    return shown + printable(text[position:stop])
