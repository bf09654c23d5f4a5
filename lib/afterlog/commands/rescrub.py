"""afterlog rescrub"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache

import click

from .. import config, state, traces
from ..archive import sessions
from ..archive.folder import Folder
from ..base import dirs, ids, program
from ..base.errors import Refused, reason_of
from ..base.program import printable
from ..capture import sweep
from ..governance import governing
from ..history.catalog import Catalog
from ..maintenance import shared_lines
from ..maintenance.rescrub import Rescrub, RescrubbedFile, clean_state
from ..policy.redactors import Redactors
from ..redaction.engine import Redactor
from ..redaction.memory import encoded, trace_of
from ..redaction.spans import KNOWN_RULE
from ..schema import Report
from . import output, values
from .output import plural
from .selection import Selection, complete, options, spelt_out

_OWNERS = "their owners' to clean, with a rescrub and a push on their own hosts"


@click.command("rescrub")
@click.argument("prefixes", metavar="[ID]...", nargs=-1, shell_complete=complete)
@click.option("--ask", is_flag=True, help="Ask for values at the terminal, without showing them.")
@click.option("--dry-run", is_flag=True, help="List the files that would change, and write nothing.")
@click.option("--withhold", is_flag=True, help="Store a placeholder for each line that a rule still matches.")
@options
@output.json_options
def command(
    prefixes: tuple[str, ...],
    ask: bool,
    dry_run: bool,
    withhold: bool,
    selection: Selection,
    as_json: bool,
    jq: str | None,
) -> int:
    """Apply today's rules to what is archived, and mask any values given on stdin, one to a line.

    \b
    Examples:
      afterlog rescrub --dry-run
      pass show db/prod | afterlog rescrub
      afterlog rescrub --ask 6b49
    """
    redactors, root = Redactors(), config.root()
    redactors.extra_values = values.asked() if ask else values.piped()
    if not (ask or "-" in prefixes):
        values.refuse_ids(redactors.extra_values, root)
    folders = _chosen(root, [prefix for prefix in prefixes if prefix != "-"], selection)
    if redactors.extra_values and not dry_run:
        _remember(redactors.extra_values)
    reports = [] if dry_run else _take_over(folders)
    scrub = Rescrub(dry_run, withhold, redactors.extra_values)
    is_whole = not ({*prefixes} - {"-"} or selection.narrows)
    reports += _reports(scrub, folders, redactors, selection, is_whole)
    if as_json:
        output.print_json(reports, jq)
    else:
        _print(reports, len(folders), dry_run)
    if sessions.roots(root)[1:]:
        program.warn(f"pulled copies were left as they are: they are {_OWNERS}")
    if not folders:
        selection.say_none("session of yours")
    return int(selection.has_failed or any(report["fault"] for report in reports))


def _remember(given: list[bytes]) -> None:
    plain = [trace_of(value, KNOWN_RULE, state.key()) for value in given]
    if traces.add_given(plain + [trace for value in given for _, trace in encoded(value, KNOWN_RULE, state.key())]):
        program.warn("the values will be masked in later sessions too; to stop that, list them under allow in pii.json")
    else:
        program.warn(f"{dirs.contract(dirs.state())} cannot be written, so the values are not remembered")


def _chosen(root: str, prefixes: list[str], selection: Selection) -> list[Folder]:
    known = sessions.names(root)
    own = [name for name in known if sessions.is_own(f"{root}/{name}")]
    names = own
    if prefixes:
        catalog = Catalog(root)
        names = [sessions.resolve(spelt_out(prefix), [*known, *catalog.folders]) for prefix in prefixes]
        names += [part for name in names for part in catalog.families.parts(name) if part in known]
    for name in set(names) - set(own):
        selection.skip(name, "it belongs to another user" if name in known else "it was pulled from another host")
    folders = {name: [root] for name in sorted(set(names).intersection(own))}
    found = filter(selection.admits, selection.load(Catalog(root, apart=True, folders=folders)))
    chosen = [s.folder for s in found if selection.covers(s.summary["started_at"], s.summary["updated_at"])]
    return list(filter(sessions.is_session, chosen))


def _take_over(folders: list[Folder]) -> list[RescrubbedFile]:
    """Has a sweep make other tools' files ours, and give their folders a manifest."""
    reports: list[RescrubbedFile] = []

    def note(candidate: sweep.Candidate, report: Report) -> None:
        if report["redactions"]:
            reports.append(
                {"session_id": candidate.session, "file": ".", "redactions": report["redactions"], "fault": None}
            )

    if names := [folder.name for folder in folders if _needs_taking_over(folder)]:
        work = sweep.Sweep()
        work.run(work.candidates(only=names), note, lambda text: click.echo(printable(text), err=True))
    return reports


def _needs_taking_over(folder: Folder) -> bool:
    try:
        return not folder.manifest() or any(map(folder.is_foreign, folder.names()))
    except (Refused, OSError):
        return False  # its rescrub will say why


def _reports(
    scrub: Rescrub, folders: list[Folder], redactors: Redactors, selection: Selection, is_whole: bool
) -> Iterator[RescrubbedFile]:
    made: dict[str, Redactor] = {}
    for folder in folders:
        try:
            folder.refresh()
            made[folder.name] = governing(folder, redactors)
            yield from scrub.session(folder, made[folder.name])
        except Exception as error:  # one bad session must not stop the rest
            selection.skip(folder.name, reason_of(error))

    @cache
    def redactor_for(session: str) -> Redactor | None:
        is_stray = not (session and os.path.lexists(f"{config.root()}/{session}"))
        return made.get(session) or (
            shared_lines.rules_for(config.root(), session, redactors) if is_whole and is_stray else None
        )

    yield from shared_lines.rescrub(Folder(config.root(), ids.SHARED_FOLDER), redactor_for, scrub.is_dry)
    if not scrub.is_dry:
        clean_state(made)


def _print(reports: list[RescrubbedFile], sessions_read: int, dry_run: bool) -> None:
    changed = [report for report in reports if not report["fault"]]
    for report in reports:
        place = f"{report['session_id']}/{report['file']}"
        if report["fault"]:
            program.warn(f"{place}: left as it was: {report['fault']}")
        else:
            print(printable(f"{place}: {plural(report['redactions'], 'redaction')}"))
    verb, closing = ("Would change", " Nothing was written.") if dry_run else ("Changed", "")
    print(f"{verb} {plural(len(changed), 'file')} of {plural(sessions_read, 'session')}.{closing}")
