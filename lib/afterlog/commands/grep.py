"""afterlog grep"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, compress, islice

import click

from .. import config
from ..agents import records
from ..archive import sessions
from ..base import parallel
from ..base.errors import Refused, reason_of
from ..base.program import printable
from ..history.catalog import Catalog
from ..history.search import Hit, Search
from . import output
from .output import styled
from .selection import Selection, complete, options, resolved


class _LikeGrep(click.Command):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Refused as error:
            error.exit_code = 2  # 1 says that nothing matched
            raise
        except click.exceptions.Exit:  # jq failed
            raise click.exceptions.Exit(2) from None


@click.command("grep", cls=_LikeGrep)
@click.argument("pattern")
@click.argument("prefixes", metavar="[ID...]", nargs=-1, shell_complete=complete)
@click.option("-i", "--ignore-case", is_flag=True, help="Ignore case.")
@click.option("-F", "--fixed-strings", is_flag=True, help="Take the pattern as it is, not as a regular expression.")
@click.option("-l", "--sessions-with-matches", "only_ids", is_flag=True, help="Print only the sessions' ids.")
@click.option("-C", "--context", type=click.IntRange(0), default=0, metavar="N", help="Add N lines on each side.")
@click.option("--speaker", "speakers", type=click.Choice(records.KINDS), multiple=True, help="Only this speaker's.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Stop after N matches.")
@options
@output.json_options
def command(
    pattern: str,
    prefixes: tuple[str, ...],
    ignore_case: bool,
    fixed_strings: bool,
    only_ids: bool,
    context: int,
    speakers: tuple[str, ...],
    limit: int | None,
    selection: Selection,
    as_json: bool,
    jq: str | None,
) -> int:
    """Search what was said and run, newest session first. Exits 1 if nothing matches, and 2 on trouble.

    \b
    Examples:
      afterlog grep -i 'connection (pool|limit)' --here
      afterlog grep -C 2 --speaker result Traceback last
      afterlog grep -lF 'rm -rf' --since 1w
    """
    search = Search(pattern, fixed_strings, ignore_case, speakers, context)
    hits: Iterator[Hit] = islice(_hits(search, prefixes, selection, only_ids), limit)
    if first := next(hits, None):
        hits = chain([first], hits)
        if as_json:
            output.print_json(({"session_id": hit["session_id"]} for hit in hits) if only_ids else hits, jq)
        else:
            is_fleet = bool(sessions.roots(config.root())[1:])
            output.page((hit["session_id"] for hit in hits) if only_ids else _lines(hits, is_fleet))
    else:
        selection.say_none("")
    return 2 if selection.has_failed else int(not first)


def _hits(search: Search, prefixes: tuple[str, ...], selection: Selection, only_first: bool) -> Iterator[Hit]:
    catalog = Catalog(config.root())

    def may_match(name: str) -> bool:
        folders = (f"{root}/{member}" for member, roots in catalog.members(name).items() for root in roots)
        return any(map(search.may_match, folders))

    names = list(dict.fromkeys(resolved(prefix, catalog) for prefix in prefixes) or catalog)
    likely = compress(names, parallel.results(may_match, names))
    for session in filter(selection.admits, selection.load(catalog, likely)):
        span = session.summary["started_at"], session.summary["updated_at"]
        try:
            for hit in search.hits(session):
                if selection.covers(hit["at"]) if hit["at"] else selection.covers(*span):
                    yield hit
                    if only_first:
                        break
        except Exception as error:  # one bad session must not stop the rest
            selection.skip(session.name, reason_of(error))


def _lines(hits: Iterator[Hit], with_host: bool) -> Iterator[str]:
    """Lays the hits out.

    With context, a match's place is a heading, and the match is marked among the lines around it.
    """
    last = None
    for hit in hits:
        place, excerpt = _parts(hit, with_host)
        if "before" not in hit:
            yield f"{place}  {excerpt}"
            continue
        yield from [place.rstrip()] if last is None else ["  --"] if place == last else ["", place.rstrip()]
        last = place
        above, below = (
            [f"    {printable(row.expandtabs(4))}" for row in side] for side in (hit["before"], hit["after"])
        )
        yield from (*above, f"  > {excerpt}", *below)


def _parts(hit: Hit, with_host: bool) -> tuple[str, str]:
    text, start, end = hit["excerpt"].replace("\t", " "), hit["start"], hit["end"]
    excerpt = printable(text[:start]) + styled(printable(text[start:end]), fg="red", bold=True) + printable(text[end:])
    when = styled(printable(output.local_time(hit["at"]) or "-").ljust(16), fg="green")
    speaker = styled(printable(hit["tool"] or hit["speaker"]).ljust(9), fg="cyan")
    host = f"{printable(hit['host'] or '-')}  " if with_host else ""
    return f"{styled(hit['session_id'], fg='magenta')}  {host}{when}  {speaker}", excerpt
