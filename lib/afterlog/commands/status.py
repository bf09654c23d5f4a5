"""afterlog status"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import click

from .. import agents, config, log, notes, shielded
from ..agents.agent import Agent
from ..agents.retention import Retention
from ..archive import sessions
from ..archive.folder import Folder
from ..base import clock, dirs
from ..base.errors import Refused, reason_of
from ..base.jsonio import Json
from ..capture import backlog, late_context, late_values, sweep
from ..fleet import remembered
from ..history import panes
from ..history.catalog import count_listed, count_pulled
from ..install import extensions, hooks, timer
from ..policy import exclusions, gaps
from . import output
from .output import local_time, plural
from .status_report import print_report

_LEAST_FREE_BYTES, _LEAST_FREE_INODES = 1 << 20, 32


@click.command("status")
@click.option("--clear", is_flag=True, help="First forget the recorded refusals. Those that still hold will return.")
@output.json_options
def command(clear: bool, as_json: bool, jq: str | None) -> int:
    """Say whether capture works and what is missing. Exits 1 if something needs attention.

    \b
    Example:
      afterlog status --jq '.incomplete[].session_id'
    """
    if clear:
        _clear()
    status = _gather()
    if as_json:
        output.print_json([status], jq)
    else:
        print_report(status)
    return int(not status["ok"])


def _clear() -> None:
    from ..maintenance.rescrub import dismiss_reminder

    log.clear_refusals()
    shielded.clear_failures()
    gaps.dismiss()
    remembered.dismiss_failure()
    for folder in sessions.folders(config.root()):
        with suppress(Refused):
            if _is_rescrub_due(folder):
                dismiss_reminder(folder)


def _is_rescrub_due(folder: Folder) -> bool:
    manifest = folder.manifest()
    return bool(manifest and manifest.get("rescrub_due"))


def _inspection(agent: Agent) -> hooks.Inspection | None:
    """Gives None for an agent that is not on this machine."""
    if extension := agent.extension():
        is_present = os.path.isdir(agent.home()) or os.path.lexists(extension.path())
        return extensions.inspect_with_profiles(extension) if is_present else None
    wiring = agent.wiring()
    return hooks.inspect(wiring) if wiring and os.path.isdir(agent.home()) else None


def _gather() -> Json:
    work, known, daily = sweep.Sweep(), agents.every(), timer.for_this_system()
    agents.note_usual_homes(work.strays)
    retention = {agent.home(): agent.retention() for agent in known}
    inspected = [(agent.name, found) for agent in known if (found := _inspection(agent))]
    wiring = {name: found.ways for name, found in reversed(inspected)}  # the folder that the settings name comes first
    hooks_off = [
        {"agent": name, "project": dirs.contract(project) or None, "reason": reason}
        for name, found in inspected
        for project, reason in found.switched_off.items()
    ]
    problems = [problem for _, found in inspected for problem in found.problems] + config.faults() + work.unreadable
    with suppress(Refused):  # a broken config.env is among those
        problems += exclusions.faults()
    last_hook = log.last_run("hook")
    # A plugin loaded with --plugin-dir shows only by running.
    if not (any(wiring.values()) or hooks_off or last_hook):
        problems.append("capture is not wired into any agent; run: afterlog install")
    engine, rules = _check_redaction(problems)
    _check_folders(work.root, problems)
    if lost := log.lost_events():
        count = plural(lost["count"], "event")
        last = f"the last at {local_time(lost['at'])} ({lost['reason']})"
        problems.append(f"{count} could not be recorded, {last}; to forget this, run: afterlog status --clear")
    if failed := shielded.failures():
        problems.append(
            f"the shield failed on {plural(failed['count'], 'tool call')}, so secrets may have reached the model, "
            f"last at {local_time(failed['at'])} ({failed['reason']}); to forget this, run: afterlog status --clear"
        )
    if (sync := remembered.last_sync()).get("failure"):
        problems.append(
            f"the sync at {local_time(sync['at'])} failed: {sync['failure']}; mend that, then run: afterlog sync"
        )

    running = {session for agent in known for session in agent.processes().running_sessions()}
    archived, incomplete = set(work.archived()), []
    for candidate in work.candidates(everything=True):
        if state := backlog.lacking(candidate):
            deadline = _deadline(candidate, retention[candidate.agent.home()])
            # Between two turns of a running session the copy is always a little behind.
            is_running = candidate.session in archived and (
                candidate.session in running or panes.is_running(Folder(work.root, candidate.session))
            )
            incomplete.append({"session_id": candidate.session, "state": state, "running": is_running, **deadline})
    for session in sorted(late_values.sessions() - running):
        if not panes.is_running(Folder(work.root, session)) and late_values.are_stored(session):
            problems.append(f"{session}: a secret that was found late is still in earlier lines; run: afterlog sweep")
    deadlines = {session["session_id"]: session["deleted_at"] for session in incomplete}
    refusals = [{**refusal, "deleted_at": deadlines.get(refusal["session_id"])} for refusal in log.refusals()]
    without_context = _survey(work.root, problems)
    problems += _gap_problems(archived)
    problems += backlog.chores(work, {session["session_id"] for session in incomplete})
    return {
        "ok": not (problems or refusals or any(not session["running"] for session in incomplete)),
        "wired": wiring.get(agents.DEFAULT, []),
        "agents": wiring,
        "hooks_off": hooks_off,
        "shield": hooks.is_shield_on(),
        "shield_failures": failed.get("count", 0),
        "last_hook_at": last_hook,
        "last_sweep_at": log.last_run("sweep"),
        "last_push_at": log.last_run("push"),
        "last_pull_at": log.last_run("pull"),
        "remote": remote.shown if (remote := remembered.remote()) else None,
        "timer": daily.is_on(),
        "timer_syncs": daily.syncs(),
        "root": dirs.contract(work.root),
        "bytes": dirs.size_of(work.root),
        "sessions": count_listed(work.root),
        "pulled_sessions": count_pulled(work.root),
        "live_sessions": len(work.sources),
        "engine": engine,
        "rules": rules,
        "log": dirs.contract(log.path()),
        "notes": [note for _, found in inspected for note in found.notes],
        "problems": list(dict.fromkeys(problems)),
        "incomplete": incomplete,
        "refusals": refusals,
        "missing_context": without_context,
        "unread": [{"path": dirs.contract(path), "reason": reason} for path, reason in sorted(work.strays.items())],
    }


def _deadline(candidate: sweep.Candidate, retention: Retention) -> Json:
    found = ((source.id, source.status()) for source in candidate.sources if candidate.size)
    deadlines = (retention.deadline(source_id, status.modified) for source_id, status in found if status)
    at, setting = min(filter(None, deadlines), default=(None, ""))
    return {"deleted_at": None if at is None else clock.stamp(at), "deleted_by": setting or None}


def _check_redaction(problems: list[str]) -> tuple[str | None, str | None]:
    try:
        from ..policy.redactors import Redactors

        redactors = Redactors()
    except (Refused, ImportError) as error:
        problems.append(reason_of(error))
        return None, None
    try:
        redactors.get([])
    except Refused as error:
        problems.append(str(error))
    return redactors.rules.triggers.name, redactors.rules.version


def _check_folders(root: str, problems: list[str]) -> None:
    for folder in (root, dirs.state(), *filter(os.path.lexists, notes.folders())):
        nearest = folder
        while not os.path.lexists(nearest):
            nearest = os.path.dirname(nearest)
        if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):
            problems.append(f"{dirs.contract(folder)} cannot be written")
        elif folder in (root, dirs.state()) and _is_full(nearest):
            problems.append(f"{dirs.contract(folder)} is on a full disk, so nothing is captured; make room")


def _is_full(folder: str) -> bool:
    disk = os.statvfs(folder)
    has_few_inodes = bool(disk.f_files) and disk.f_favail < _LEAST_FREE_INODES  # not every file system counts them
    return has_few_inodes or disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES


def _survey(root: str, problems: list[str]) -> list[Json]:
    """Lists the sessions that were stored without some context."""
    without_context = []
    for folder in sessions.folders(root):
        try:
            manifest = folder.manifest()
            if manifest and manifest.get("rescrub_due"):
                problems.append(f"{folder.name}: what a rescrub masked may be back; give it the values again")
            if manifest and manifest["missing_context"]:
                without_context.append({"session_id": folder.name, "missing": manifest["missing_context"]})
        except Refused as error:
            problems.append(f"{folder.name}: {error}")
    return without_context


def _gap_problems(archived: set[str]) -> Iterator[str]:
    """Names the context that the user can supply. A work tree that is gone is mostly gone for good."""
    if back := late_context.returned():
        yield f"{plural(len(back), 'session')} lacked a work tree or a .env file that is there now; run: afterlog sweep"
    lack_in, unread = cache(gaps.lack_in), Counter[str]()
    for session, directories in gaps.every().items():
        closed = [directory for directory in directories if lack_in(directory) == gaps.ENV_FILE]
        if closed and session in archived and not gaps.is_dismissed(session):
            unread.update(closed)
    for directory, count in sorted(unread.items()):
        yield (
            f"the .env files in {dirs.contract(directory)} cannot all be read, so their values may be in "
            f"{plural(count, 'session')}; mend that, then run: afterlog sweep"
        )
