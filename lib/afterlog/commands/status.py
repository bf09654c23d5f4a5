"""afterlog status"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import click

from .. import agents, config, log, shielded
from ..agents.agent import Agent
from ..agents.retention import Retention
from ..archive import sessions
from ..archive.folder import Folder
from ..base import clock, dirs
from ..base.errors import Refused, reason_of
from ..capture import backlog, late_values, sweep
from ..fleet import remembered
from ..history import panes
from ..history.catalog import count_listed, count_pulled
from ..install import extensions, hooks, timer
from ..policy import gaps
from . import output, status_problems
from .schema import HooksOff, Incomplete, MissingContext, StandingRefusal, StatusReport
from .status_report import print_report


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


def _gather() -> StatusReport:
    work, known, daily = sweep.Sweep(), agents.every(), timer.for_this_system()
    agents.note_usual_homes(work.strays)
    wiring, redaction = _wiring(known), _redaction()
    last_hook, shield_failures = log.last_run("hook"), shielded.failures()
    running = {session for agent in known for session in agent.processes().running_sessions()}
    archived = set(work.archived())
    incomplete = list(_incomplete(work, known, archived, running))
    refusals = _refusals(incomplete)
    without_context, manifest_problems = _survey(work.root)
    problems = [
        *wiring.problems,
        *config.faults(),
        *work.unreadable,
        *status_problems.in_exclusions(),
        *_unwired_problems(wiring, last_hook),
        *redaction.problems,
        *status_problems.in_folders(work.root),
        *status_problems.past_failures(shield_failures),
        *_late_value_problems(work.root, running),
        *manifest_problems,
        *status_problems.in_context(archived),
        *backlog.chores(work, {session["session_id"] for session in incomplete}),
    ]
    return {
        "ok": not (problems or refusals or any(not session["running"] for session in incomplete)),
        "wired": wiring.ways.get(agents.DEFAULT, []),
        "agents": wiring.ways,
        "hooks_off": wiring.hooks_off,
        "shield": hooks.is_shield_on(),
        "shield_failures": shield_failures["count"] if shield_failures else 0,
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
        "engine": redaction.engine,
        "rules": redaction.rules,
        "log": dirs.contract(log.path()),
        "notes": wiring.notes,
        "problems": list(dict.fromkeys(problems)),
        "incomplete": incomplete,
        "refusals": refusals,
        "missing_context": without_context,
        "unread": [{"path": dirs.contract(path), "reason": reason} for path, reason in sorted(work.strays.items())],
    }


class _Wiring(NamedTuple):
    ways: dict[str, list[str]]  # by agent
    hooks_off: list[HooksOff]
    problems: list[str]
    notes: list[str]


def _wiring(known: list[Agent]) -> _Wiring:
    inspected = [(agent.name, found) for agent in known if (found := _inspection(agent))]
    return _Wiring(
        ways={name: found.ways for name, found in reversed(inspected)},  # the folder that the settings name comes first
        hooks_off=[
            {"agent": name, "project": dirs.contract(project) or None, "reason": reason}
            for name, found in inspected
            for project, reason in found.switched_off.items()
        ],
        problems=[problem for _, found in inspected for problem in found.problems],
        notes=[note for _, found in inspected for note in found.notes],
    )


def _inspection(agent: Agent) -> hooks.Inspection | None:
    """Gives None for an agent that is not on this machine."""
    if extension := agent.extension():
        is_present = os.path.isdir(agent.home()) or os.path.lexists(extension.path())
        return extensions.inspect_with_profiles(extension) if is_present else None
    wiring = agent.wiring()
    return hooks.inspect(wiring) if wiring and os.path.isdir(agent.home()) else None


class _Redaction(NamedTuple):
    engine: str | None
    rules: str | None
    problems: list[str]


def _redaction() -> _Redaction:
    try:
        from ..policy.redactors import Redactors

        redactors = Redactors()
    except (Refused, ImportError) as error:
        return _Redaction(None, None, [reason_of(error)])
    problems = []
    try:
        redactors.get([])
    except Refused as error:
        problems.append(str(error))
    return _Redaction(redactors.rules.triggers.name, redactors.rules.version, problems)


def _incomplete(work: sweep.Sweep, known: list[Agent], archived: set[str], running: set[str]) -> Iterator[Incomplete]:
    retention = {agent.home(): agent.retention() for agent in known}
    for candidate in work.candidates(everything=True):
        if state := backlog.lacking(candidate):
            deleted_at, deleted_by = _deadline(candidate, retention[candidate.agent.home()])
            yield {
                "session_id": candidate.session,
                "state": state,
                # Between two turns of a running session the copy is always a little behind.
                "running": candidate.session in archived and _is_running(work.root, candidate.session, running),
                "deleted_at": deleted_at,
                "deleted_by": deleted_by,
            }


def _is_running(root: str, session: str, running: set[str]) -> bool:
    """Says whether a session runs. running: those that the agents list, which not every agent does."""
    return session in running or panes.is_running(Folder(root, session))


def _deadline(candidate: sweep.Candidate, retention: Retention) -> tuple[str | None, str | None]:
    """Gives when the agent deletes the first of a session's sources, and by which setting."""
    found = ((source.id, source.status()) for source in candidate.sources if candidate.size)
    deadlines = (retention.deadline(source_id, status.modified) for source_id, status in found if status)
    at, setting = min(filter(None, deadlines), default=(None, ""))
    return None if at is None else clock.stamp(at), setting or None


def _refusals(incomplete: list[Incomplete]) -> list[StandingRefusal]:
    deadlines = {session["session_id"]: session["deleted_at"] for session in incomplete}
    return [{**refusal, "deleted_at": deadlines.get(refusal["session_id"] or "")} for refusal in log.refusals()]


def _survey(root: str) -> tuple[list[MissingContext], list[str]]:
    """Gives the sessions that were stored without some context, and the problems that the manifests show."""
    without_context: list[MissingContext] = []
    problems = []
    for folder in sessions.folders(root):
        try:
            manifest = folder.manifest()
            if manifest and manifest.get("rescrub_due"):
                problems.append(f"{folder.name}: what a rescrub masked may be back; give it the values again")
            if manifest and manifest["missing_context"]:
                without_context.append({"session_id": folder.name, "missing": manifest["missing_context"]})
        except Refused as error:
            problems.append(f"{folder.name}: {error}")
    return without_context, problems


def _unwired_problems(wiring: _Wiring, last_hook: str | None) -> Iterator[str]:
    """Says so if nothing is wired. A plugin loaded with --plugin-dir shows only by running."""
    if not (any(wiring.ways.values()) or wiring.hooks_off or last_hook):
        yield "capture is not wired into any agent; run: afterlog install"


def _late_value_problems(root: str, running: set[str]) -> Iterator[str]:
    for session in sorted(late_values.sessions()):
        if not _is_running(root, session, running) and late_values.are_stored(session):
            yield f"{session}: a secret that was found late is still in earlier lines; run: afterlog sweep"
