"""afterlog resume"""

from __future__ import annotations

import os
import shlex
import signal

import click

from ..base import dirs, program, spawn
from ..base.errors import Refused
from ..base.program import printable
from ..maintenance.directory import directory_for
from ..maintenance.forward import live_transcript
from . import output, selection
from .restore import bring_forward, restore_one, resuming, standing_of


@click.command("resume")
@click.argument("prefix", metavar="ID", shell_complete=selection.complete)
@click.argument("arguments", metavar="[-- ARGUMENT...]", nargs=-1)
@click.option("--cwd", type=click.Path(exists=True, file_okay=False), help="The project's directory, if it has moved.")
@click.option("--host", metavar="NAME", help="Restore this host's copy, if several have one.")
@click.option("--print", "only_print", is_flag=True, help="Print the commands, and do nothing.")
@output.json_options
def command(
    prefix: str,
    arguments: tuple[str, ...],
    cwd: str | None,
    host: str | None,
    only_print: bool,
    as_json: bool,
    jq: str | None,
) -> int:
    """Go on with a session: restore it or bring it forward if need be, and start the agent in its directory.

    \b
    Examples:
      afterlog resume last
      afterlog resume 6b49 -- --fork-session
    """
    session = selection.named(prefix, host)
    live = live_transcript(session)
    directory = os.path.realpath(cwd or directory_for(session, live))
    client, is_gone = [*resuming(session), *arguments], not session.agent.sources().of(session.name)
    # A long session that has never left this host need not be read.
    standing = standing_of(session, live) if live and session.has_travelled else None
    ahead = standing.ahead if standing else None
    if ahead and not session.agent.takes_sessions_back():
        program.warn(f"it has gone on at {ahead.summary['host']}, but {session.agent.title} cannot take that in")
        ahead = None
    is_due = is_gone or bool(ahead)
    missing = "" if os.path.isdir(directory) else f"{dirs.contract(directory)} does not exist here; give --cwd DIR"
    if only_print or as_json:
        restoring = ["afterlog", "restore", session.name, *(["--cwd", "."] if cwd else [])]
        restoring += ["--host", host] if host else []
        steps = [["cd", directory], *([restoring] if is_due else []), client]
        line = " && ".join(map(shlex.join, steps))
        if missing:
            program.warn(missing)
        if as_json:
            output.print_json([{"session_id": session.name, "cwd": directory, "restore": is_due, "resume": line}], jq)
        else:
            print(printable(line))
        return 0
    if missing:
        raise Refused(f"{session.name}: {missing}")
    if not (executable := spawn.locate(client[0])):
        raise Refused(f"{client[0]} is not on PATH; install {session.agent.title}, or see afterlog resume --print")
    if is_gone:
        restore_one(session, directory, None, None)
    elif live and ahead:
        bring_forward(ahead, live, directory)
    return _become(executable, client, directory)


def _become(executable: str, client: list[str], directory: str) -> int:
    """Hands over to the agent, with what afterlog and Python changed at their start put back."""
    os.umask(program.callers_umask)
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.chdir(directory)
    os.execve(executable, client, os.environ | {"PWD": directory})
