"""afterlog capture"""

from __future__ import annotations

import os

import click

from .. import agents, config
from ..archive.folder import Folder
from ..base import ids
from ..base.errors import Refused
from ..base.program import printable
from ..capture import late_values
from ..capture.runner import DIED, MAX_ATTEMPTS, Pipeline, drive
from ..schema import Report
from ..store.item import Stale
from .output import plural, size


@click.command("capture")
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.option("--session", metavar="ID", help="The session's id. For a file, the default is its name.")
@click.option("--agent", metavar="NAME", help="The agent that wrote it. The default goes by the file's name.")
@click.option("--max-bytes", metavar="N", help="Refuse a larger transcript. Default: AFTERLOG_MAX_BYTES, or 64M.")
def command(file: str, session: str | None, agent: str | None, max_bytes: str | None) -> int:
    """Put one transcript into the archive, redacted.

    \b
    Examples:
      afterlog capture ~/Downloads/6b49bd0a-0d68-4bf4-80f2-be60d5f253c0.jsonl
      ssh build cat session.jsonl | afterlog capture - --session nightly-42
    """
    if file == "-" and session is None:
        raise click.UsageError("stdin has no name, so it needs --session ID")
    if agent is not None and not ids.is_valid(agent):
        raise click.UsageError(f"an agent's name {ids.RULE}")
    claims = ((each.name, each.sources().session_of(file)) for each in agents.every() if agent in (None, each.name))
    by_name = (agent or agents.DEFAULT, os.path.basename(file).removesuffix(".zst").removesuffix(".jsonl"))
    wanted, (agent, named) = agent, next((claim for claim in claims if claim[1]), by_name)
    chosen = str(named) if session is None else session
    if not ids.is_valid(chosen):
        raise click.UsageError(f"a session id {ids.RULE}" + ("; give one with --session" if session is None else ""))
    if wanted and (known := Folder(config.root(), chosen).manifest()) and known["agent"] != wanted:
        raise Refused(f"{chosen} is in the archive as {known['agent']}'s; give it another id with --session")
    if max_bytes is not None and config.parse_size(max_bytes) is None:
        raise click.UsageError("--max-bytes takes a number of bytes, such as 1000000 or 64M")
    arguments = ["--session", chosen, "--agent", agent, *(["--max-bytes", max_bytes] if max_bytes else []), "--", file]
    for _ in range(1 if file == "-" else MAX_ATTEMPTS):
        report = _run(arguments)
        if not report.get("stale"):
            break
    else:
        raise Refused(f"{chosen}: {Stale()}")
    if report["refused"] or "absent" in report or "skipped" in report:
        return 1  # the filters have said why
    if failures := late_values.clean([chosen]):
        click.echo("\n".join(map(printable, failures)), err=True)
        return 1
    added = f"stored {size(report['bytes'])} with {plural(report['redactions'], 'redaction')}"
    print(f"{chosen}: {added if report['files'] else 'already up to date'}")
    return 0


def _run(arguments: list[str]) -> Report:
    reports: list[Report] = []
    messages: list[str] = []
    drive([Pipeline(None, arguments)], lambda _, report: reports.append(report), messages.append)
    for message in messages or ([] if reports else [f"afterlog: {DIED}"]):
        click.echo(printable(message), err=True)
    if not reports:
        raise click.exceptions.Exit(1)
    return reports[0]
