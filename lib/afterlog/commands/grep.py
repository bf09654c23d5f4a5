"""afterlog grep"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, compress

import click

from .. import config
from ..archive import sessions
from ..base import parallel
from ..base.errors import Refused, reason_of
from ..base.jsonio import Json
from ..base.program import printable
from ..history.catalog import Catalog
from ..history.search import Search
from . import output
from .output import styled
from .selection import Selection, options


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
@click.option("-i", "--ignore-case", is_flag=True, help="Ignore case.")
@click.option("-F", "--fixed-strings", is_flag=True, help="Take the pattern as it is, not as a regular expression.")
@click.option("-l", "--sessions-with-matches", "only_ids", is_flag=True, help="Print only the sessions' ids.")
@options
@output.json_options
def command(
    pattern: str,
    ignore_case: bool,
    fixed_strings: bool,
    only_ids: bool,
    selection: Selection,
    as_json: bool,
    jq: str | None,
) -> int:
    """Search what was said and run, newest session first. Exits 1 if nothing matches, and 2 on trouble.

    \b
    Examples:
      afterlog grep -i 'connection (pool|limit)' --here
      afterlog grep -lF 'rm -rf' --since 1w
    """
    hits = _hits(Search(pattern, fixed_strings, ignore_case), selection, only_ids)
    if first := next(hits, None):
        hits = chain([first], hits)
        if as_json or jq is not None:
            output.print_json(({"session_id": hit["session_id"]} for hit in hits) if only_ids else hits, jq)
        else:
            is_fleet = bool(sessions.roots(config.root())[1:])
            output.page(hit["session_id"] if only_ids else _line(hit, is_fleet) for hit in hits)
    else:
        selection.say_none("")
    return 2 if selection.has_failed else int(not first)


def _hits(search: Search, selection: Selection, only_first: bool) -> Iterator[Json]:
    catalog = Catalog(config.root())

    def may_match(name: str) -> bool:
        folders = (f"{root}/{member}" for member, roots in catalog.members(name).items() for root in roots)
        return any(map(search.may_match, folders))

    likely = compress(catalog, parallel.results(may_match, list(catalog)))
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


def _line(hit: Json, with_host: bool) -> str:
    text, start, end = hit["excerpt"].replace("\t", " "), hit["start"], hit["end"]
    excerpt = printable(text[:start]) + styled(printable(text[start:end]), fg="red", bold=True) + printable(text[end:])
    when = styled(printable(output.local_time(hit["at"]) or "-").ljust(16), fg="green")
    speaker = styled(printable(hit["tool"] or hit["speaker"]).ljust(9), fg="cyan")
    host = f"{printable(hit['host'] or '-')}  " if with_host else ""
    return f"{styled(hit['session_id'], fg='magenta')}  {host}{when}  {speaker}  {excerpt}"
