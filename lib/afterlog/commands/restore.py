"""afterlog restore"""

from __future__ import annotations

import os
import shlex
from collections import Counter

import click

from .. import agents, config
from ..agents.sources import Source
from ..archive import layout, sessions
from ..base import dirs, jsonio, program
from ..base.errors import Refused, reason_of
from ..base.jsonio import Json
from ..base.program import printable
from ..history.catalog import Catalog
from ..history.session import Session
from ..maintenance import forward, importing
from ..maintenance.directory import directory_for
from ..maintenance.forward import Standing
from ..maintenance.restore import Restored, has_cursors, restore, restoring_of
from . import output
from .output import plural
from .selection import Selection, complete, named, options
from .show import transcript_name


@click.command("restore")
@click.argument("prefix", metavar="[ID]", required=False, shell_complete=complete)
@click.option("--cwd", type=click.Path(file_okay=False), help="The project's directory, if it has moved.")
@click.option("--version", "number", type=click.IntRange(1), metavar="N", help="Restore this earlier version.")
@click.option("--all", "everything", is_flag=True, help="Every session. Needs --to.")
@click.option("--to", type=click.Path(file_okay=False), help="Write to this directory, laid out as the agent's own.")
@options
@output.json_options
def command(
    prefix: str | None,
    cwd: str | None,
    number: int | None,
    everything: bool,
    to: str | None,
    selection: Selection,
    as_json: bool,
    jq: str | None,
) -> int:
    """Put a session back where the agent looks, and print the command that resumes it.

    If the agent has it, and it has gone on at another host, the agent's file is brought forward.

    \b
    Examples:
      afterlog restore 6b49
      afterlog restore 6b49 --cwd ~/src/app
      afterlog restore --all --to /tmp/all && CLAUDE_CONFIG_DIR=/tmp/all npx ccusage
    """
    if everything == (prefix is not None):
        raise click.UsageError("give a session's ID, or --all")
    if everything and (not to or cwd or number):
        raise click.UsageError("--all needs --to DIR, and goes with neither --cwd nor --version")
    host = None if everything else selection.wanted.pop("host", None)
    if not everything and selection.narrows:
        raise click.UsageError("options such as --since and --team go with --all, not with an ID")
    home = os.path.abspath(to) if to else None
    done = _all(str(home), selection) if prefix is None else [restore_one(named(prefix, host), cwd, number, home)]
    if as_json:
        output.print_json(done, jq)
    elif prefix is None:
        print(printable(f"Wrote {plural(len(done), 'session')} to {to}."))
    else:
        print(printable(done[0]["resume"] or done[0]["path"]))
    return int(selection.has_failed)


def restore_one(session: Session, given: str | None, number: int | None, home: str | None) -> Json:
    transcript, live = transcript_name(session, number), None if home else forward.live_transcript(session)
    exported = dirs.expand(session.summary["cwd"] or ".")
    cwd = os.path.realpath(given or (exported if home else directory_for(session, live)))
    if not session.folder.has(transcript):
        raise Refused(f"{session.name}: only its subagents were left to archive, so it cannot be resumed; use show")
    resume = None if home else _resume_line(session, cwd)
    if given and not os.path.isdir(cwd):
        raise Refused(f"--cwd: {given} is not a directory")
    standing = standing_of(session, live) if live and not number else None
    if live and standing and standing.ahead:
        restored = bring_forward(standing.ahead, live, cwd)
    else:
        restored = _put_back(session, transcript, cwd, home, resume)
    if not home and not os.path.isdir(cwd):
        program.warn(f"{dirs.contract(cwd)} does not exist here; resume from wherever the project is now")
    return {"session_id": session.name, "path": restored.path, "files": restored.files, "resume": resume}


def _put_back(session: Session, transcript: str, cwd: str, home: str | None, resume: str | None) -> Restored:
    is_gone = not (home or session.agent.sources().of(session.name))
    if (home or is_gone) and session.agent.restoring():
        _restore_forebears(session, cwd, home, {session.name})
    own = _own_beginning(session) if is_gone and transcript == layout.TRANSCRIPT else None
    try:
        restored = _write(own or session, transcript, cwd, home)
    except Refused as error:
        moving = "move it away first, or " if session.agent.restoring() else ""
        advice = f"; {moving}resume it: {resume}" if resume and (moving or not is_gone) else ""
        raise Refused(f"{session.name}: {error}{advice}") from None
    if own:
        restored.files = max(restored.files, _continue(session, restored.path, cwd))
    program.warn(f"restored {plural(restored.files, 'file')}; the transcript is {dirs.contract(restored.path)}")
    program.warn("the history now holds [REDACTED:…] markers where secrets were, and ~ for the home directory")
    return restored


def _write(session: Session, transcript: str, cwd: str, home: str | None) -> Restored:
    if not (importer := session.agent.importing()):
        return restore(session, transcript, cwd, home)
    if home:
        return importing.export(importer, session, transcript, cwd, home)
    if session.agent.sources().of(session.name):
        raise Refused(f"{session.agent.title} has it already, and it is left as it is")
    return importing.hand_over(importer, session, transcript, cwd)


def _own_beginning(session: Session) -> Session | None:
    """Gives this host's copy if the chosen one goes on from it. Capture would take another start for a rewrite."""
    own = next((copy for copy in forward.each_copy(session)[1:] if has_cursors(copy.folder)), None)
    if not own:
        return None
    ours, theirs = forward.lineage_of(own), forward.lineage_of(session)
    if not theirs.holds(ours):
        program.warn(f"this host's copy went another way; both are kept, and this is that of {session.summary['host']}")
    return own if ours.last and theirs.holds(ours) else None


def _continue(session: Session, path: str, cwd: str) -> int:
    source = session.agent.sources().at(path)
    ahead = Standing.of_live(session.only(session.copies[:1]), source).ahead
    return forward.bring_forward(ahead, source, cwd).files if ahead else 0


def standing_of(session: Session, live: Source) -> Standing | None:
    """Compares the copies with the agent's file, and tells of those that went another way."""
    try:
        standing = Standing.of_live(session, live)
    except Refused as error:
        program.warn(f"{dirs.contract(live.id)} was not compared with the archive: {error}")
        return None
    for copy in standing.diverged:
        chosen = shlex.join([session.name, "--host", str(copy.summary["host"])])
        program.warn(f"the session here and that of {copy.summary['host']} have diverged, and both are kept")
        program.warn(f"to read the other: afterlog show {chosen}")
        program.warn(f"to go on from it: sweep, move {dirs.contract(live.id)} away, then: afterlog restore {chosen}")
    return standing


def bring_forward(ahead: Session, live: Source, cwd: str) -> Restored:
    host = ahead.summary["host"]
    try:
        if _is_running(ahead, live):
            raise Refused("it is running here; end it, and try again")
        restored = forward.bring_forward(ahead, live, cwd)
    except Refused as error:
        raise Refused(f"{ahead.name}: has gone on at {host}, but is not brought forward: {error}") from None
    program.warn(f"brought {dirs.contract(restored.path)} forward to the copy from {host}")
    program.warn("the added lines hold [REDACTED:…] markers where secrets were, and ~ for the home directory")
    return restored


def _is_running(session: Session, live: Source) -> bool:
    from ..purge import places, running

    return bool(running.writer_of(live.id)) or running.is_running(session.name, places.AgentFiles())


def _resume_line(session: Session, cwd: str) -> str:
    return f"cd {shlex.quote(cwd)} && {shlex.join(resuming(session))}"


def resuming(session: Session) -> list[str]:
    """Gives the command with which the agent takes the session up again."""
    if (session.summary["agent"] or agents.DEFAULT) not in agents.NAMES:
        raise Refused(
            f"{session.name}: where {session.summary['agent']} keeps its sessions is not known; use show --raw"
        )
    return [session.agent.name, *session.agent.processes().resuming(session.name)]


def _restore_forebears(session: Session, cwd: str, home: str | None, seen: set[str]) -> None:
    """Restores the sessions that a fork builds on, since it may hold only its own part of the history."""
    agent, places = session.agent.at(home), sessions.everywhere(config.root())
    name = restoring_of(agent).builds_on(jsonio.padded_record(next(session.folder.lines(layout.TRANSCRIPT), b"")) or {})
    if not name or name in seen or agent.sources().of(name):
        return
    if name not in places:
        return program.warn(f"its earlier history is in {name}, which is not in the archive, so it may not resume")
    parent = Session.load(name, places[name])
    _restore_forebears(parent, cwd, home, seen | {name})
    restore(parent, transcript_name(parent, None), cwd, home)
    program.warn(f"also restored {name}, which holds its earlier history")


def _all(home: str, selection: Selection) -> list[Json]:
    done: list[Json] = []
    passed_over = Counter[str]()
    chosen = filter(selection.admits, selection.load(Catalog(config.root(), apart=True)))
    for session in sorted(chosen, key=lambda s: s.summary["started_at"] or ""):  # a parent before its forks
        summary = session.summary
        if not session.agent.takes_sessions_back():
            passed_over[session.agent.title] += 1
        elif session.folder.has(layout.TRANSCRIPT) and selection.covers(summary["started_at"], summary["updated_at"]):
            try:
                restored = _write(session, layout.TRANSCRIPT, dirs.expand(summary["cwd"] or "/"), home)
                done.append(
                    {"session_id": session.name, "path": restored.path, "files": restored.files, "resume": None}
                )
            except Exception as error:  # one bad session must not stop the rest
                selection.skip(session.name, reason_of(error))
    for title, count in passed_over.items():
        program.warn(f"left out {plural(count, 'session')} of {title}, which cannot take one back")
    if not done:
        selection.say_none("session has a copy")
    return done
