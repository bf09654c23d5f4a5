"""afterlog purge"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import suppress

import click

from .. import config, marks
from ..agents.purging import Kind
from ..archive import sessions, tombstones
from ..base import dirs, program
from ..base.errors import Refused
from ..base.jsonio import Json
from ..base.program import printable
from ..history import leaks
from ..history.catalog import Catalog
from ..policy import rulecache
from ..purge import choosing
from ..purge.places import AgentFiles
from ..purge.survey import Survey, Wanted
from ..purge.work import DELETE, LEAVE, MASK, Purge, PurgeStep
from . import output, values
from .output import plural
from .selection import complete, spelt_out

_PLAN = {
    MASK: "To be masked, after their sessions are archived:",
    DELETE: "Copies of your own files, which a rewind would write back. They are not edited, but can be deleted:",
    LEAVE: "To be left as they are:",
}
_ARCHIVE_TOO = "What you gave is masked in your own sessions in the archive, and in later ones, but in no pulled copy."


@click.command("purge")
@click.argument("prefixes", metavar="[ID]...", nargs=-1, shell_complete=complete)
@click.option("--secret", "secrets", metavar="FINGERPRINT", multiple=True, help="Mask only this one of `secrets`.")
@click.option("--ask", is_flag=True, help="Ask for the values to mask at the terminal, without showing them.")
@click.option("--delete-backups", is_flag=True, help="Delete the agents' copies of your files that hold one.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and write nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@output.json_options
def command(
    prefixes: tuple[str, ...],
    secrets: tuple[str, ...],
    ask: bool,
    delete_backups: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
    jq: str | None,
) -> int:
    """Mask secrets in the agents' own files: all that are found, or some, or values given on stdin.

    \b
    Examples:
      afterlog purge --dry-run
      afterlog purge --secret 3f9a1c2e
      pass show db/prod | afterlog purge -
    """
    agent_files = AgentFiles()
    survey = Survey(_wanted(prefixes, secrets, _given(ask, "-" in prefixes), agent_files), agent_files)
    survey.search()
    purge = Purge(survey, lambda message: program.warn(survey.masker.shown(message)))
    if not (as_json and (yes or dry_run)):
        _show_plan(purge.steps, survey, to_stderr=as_json)
    if dry_run:
        if as_json:
            output.print_json((_row(step, survey) for step in purge.steps), jq)
        else:
            print("Nothing was written.")
        return _say_unsearched(survey)

    if not yes:
        delete_backups = _confirmed(purge.steps, delete_backups, bool(survey.wanted.given), is_asked=ask)
    if purge.run(delete_backups):
        survey.again()
    steps = purge.outcome()
    if as_json:
        output.print_json((_row(step, survey) for step in steps), jq)
    elif steps:
        _show_outcome(steps, survey)
    for path in (named := survey.named_after_a_secret()):
        program.warn(survey.masker.shown(f"{dirs.contract(path)}: its name holds a secret, and no file is renamed"))
    return int(_say_unsearched(survey) or purge.has_failed or bool(survey.found or named))


def _given(ask: bool, is_promised: bool) -> list[bytes]:
    given = values.asked() if ask else values.piped()
    if (ask or is_promised) and not given:  # or a pipe that failed would have everything masked
        raise Refused("no value was given, so nothing was changed")
    if not (ask or is_promised):
        values.refuse_ids(given, config.root())
    return given


def _wanted(prefixes: tuple[str, ...], secrets: tuple[str, ...], given: list[bytes], agent_files: AgentFiles) -> Wanted:
    """Takes an operand that names no session for a fingerprint."""
    root, catalog = config.root(), Catalog(config.root())
    listed = leaks.fingerprints(root)
    known = {*catalog.folders, *agent_files.sessions, *tombstones.sessions(root)}
    names, starts = set(), list(secrets)
    for prefix in (spelt_out(prefix, catalog) for prefix in prefixes if prefix != "-"):
        if any(name.startswith(prefix) for name in known):
            names.add(name := sessions.resolve(prefix, known))
            names.update(catalog.families.parts(name))
        elif choosing.may_be_fingerprint(prefix):
            starts.append(prefix)
        else:  # it is not repeated, as it may be the secret itself
            raise Refused("an operand is no session's id and no fingerprint; to give a value, use --ask")
    digests, traces = choosing.resolved(starts, listed)
    chosen = set(digests.values())
    if dismissed := chosen & marks.not_secrets():
        raise Refused(f"that is marked as no secret; first run: afterlog secrets --unmark {min(dismissed)[:8]}")
    if chosen or given:
        return Wanted(chosen, given, is_open=False, sessions=names, traces=traces)
    seen = {digest for digest, where in listed.items() if not names or where & names}
    return Wanted(seen, is_open=True, sessions=names)


def _confirmed(steps: list[PurgeStep], delete_backups: bool, has_values: bool, is_asked: bool) -> bool:
    """Asks, and says whether the backups are to be deleted."""
    masked, backups = (sum(step.action == action for step in steps) for action in (MASK, DELETE))
    if has_values and not is_asked:  # they have used up stdin
        with suppress(OSError):
            sys.stdin = open("/dev/tty", encoding="utf-8")
    deletion = f"{plural(backups, 'backup')}, so that no rewind can use {'it' if backups == 1 else 'them'}"
    also = f", and delete {deletion}" if backups and delete_backups else ""
    if masked:
        output.confirm(f"Mask the secrets in {plural(masked, 'file')} for good{also}?")
    elif has_values:
        output.confirm(f"Mask what you gave in the archive for good{also}?")
    elif backups and delete_backups:
        output.confirm(f"Delete {deletion}?")
    if backups and not delete_backups:
        with suppress(click.Abort):
            return click.confirm(f"Delete {deletion}?", err=True)
    return delete_backups


def _show_plan(steps: list[PurgeStep], survey: Survey, to_stderr: bool) -> None:
    def say(line: str) -> None:
        click.echo(printable(line), err=to_stderr)

    if survey.wanted.given:
        say(_ARCHIVE_TOO)
    if not steps:
        what = "a secret" if survey.wanted.is_open else "any of that"
        say(f"None of the agents' {_searched(survey)} holds {what}.")
        return
    holders = {digest: len(paths) for digest, paths in survey.holders().items()}
    say(f"Found {plural(len(holders), 'secret')}:")
    for digest, count in sorted(holders.items(), key=lambda entry: (-entry[1], entry[0])):
        say(f"  {_entry(digest, survey)}, in {plural(count, 'file')}")
    for action, heading in _PLAN.items():
        if listed := [step for step in steps if step.action == action]:
            for line in ("", heading, *_lines(listed, survey, with_reasons=action == LEAVE)):
                say(line)
    say("")


def _entry(digest: str, survey: Survey) -> str:
    rule = survey.masker.values.rules.get(digest)
    titles = (known["title"] for known in rulecache.rules().catalog.rules if known["id"] == rule)
    return f"{digest[:8]}  {next(titles, rule or 'Left by a deleted row')}"


def _searched(survey: Survey) -> str:
    count = len(survey.agent_files.places) - len(survey.faults)
    return plural(count, "searchable file" if survey.faults else "file")


def _lines(steps: Iterable[PurgeStep], survey: Survey, with_reasons: bool) -> Iterable[str]:
    for step in steps:
        yield f"  {_path(step, survey)}  ({step.place.what})"
        if with_reasons:
            yield f"      {survey.masker.shown(step.reason)}"


def _show_outcome(steps: list[PurgeStep], survey: Survey) -> None:
    masked, deleted = (sum(step.is_done and step.action == action for step in steps) for action in (MASK, DELETE))
    print(f"Masked {plural(masked, 'file')}{f', and deleted {deleted:,}' if deleted else ''}.")
    left = [step for step in steps if step.place.path in survey.found]
    searched = f"Searched {_searched(survey)} again"
    print(f"{searched}. Still holding a secret:" if left else f"{searched}: none holds any of these secrets.")
    for line in _lines(left, survey, with_reasons=True):
        print(printable(line))
    recorded = {digest for step in steps if step.place.kind is Kind.RECORD for digest in step.found.secrets}
    if unspread := recorded & survey.masker.values.unspread:
        print("These are short or ordinary, so they may be left where no rule sees them, until: afterlog purge --ask")
        print(*(printable(f"  {_entry(digest, survey)}") for digest in sorted(unspread)), sep="\n")
    if recorded:
        print("A secret that was sent to a model must still be rotated; see: afterlog secrets")
    if unlisted := recorded - leaks.fingerprints(config.root()).keys():
        print("That will not list these, which no archived session held, so note them now:")
        print(*(printable(f"  {_entry(digest, survey)}") for digest in sorted(unlisted)), sep="\n")


def _say_unsearched(survey: Survey) -> int:
    for path, reason in survey.faults.items():
        program.warn(survey.masker.shown(f"{dirs.contract(path)}: could not be searched: {reason}"))
    return int(bool(survey.faults))


def _path(step: PurgeStep, survey: Survey) -> str:
    return survey.masker.shown(dirs.contract(step.place.path))


def _row(step: PurgeStep, survey: Survey) -> Json:
    return {
        "file": survey.masker.shown(step.place.path),
        "agent": step.place.purging.agent.name,
        "session_id": step.place.session or None,
        "kind": step.place.what,
        "fingerprints": sorted(step.found.secrets),
        "action": step.action,
        "done": step.is_done,
        "still_holds": step.place.path in survey.found,
        "reason": survey.masker.shown(step.reason) or None,
    }
