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
from ..base.program import printable
from ..capture import backlog, late_context, late_values, sweep
from ..fleet import remembered
from ..history import panes
from ..history.catalog import count_listed, count_pulled
from ..install import extensions, hooks, timer
from ..policy import exclusions, gaps
from . import fitting, output
from .output import local_time, plural
from .table import Column, print_table

_MAX_ROWS = 20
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
    if as_json or jq is not None:
        output.print_json([status], jq)
    else:
        _print(status)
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
    strays: dict[str, str] = {}
    work, retention = sweep.Sweep(strays=strays), {agent.home(): agent.retention() for agent in agents.every()}
    inspected = [(agent.name, found) for agent in agents.every() if (found := _inspection(agent))]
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

    running = {session for agent in agents.every() for session in agent.processes().running_sessions()}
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
        "timer": timer.for_this_system().is_on(),
        "timer_syncs": timer.for_this_system().syncs(),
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
        "unread": [{"path": dirs.contract(path), "reason": reason} for path, reason in sorted(strays.items())],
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


def _say(text: str = "") -> None:
    print(printable(text))


def _print(status: Json) -> None:
    slower = " (hyperscan is not in use: same results, more slowly)" if status["engine"] == "re2" else ""
    _say(f"Wired       {_wired(status)}")
    _say(f"Shield      {'on' if status['shield'] else 'off'}")
    _say(f"Last hook   {local_time(status['last_hook_at']) or 'never'}")
    _say(f"Last sweep  {local_time(status['last_sweep_at']) or 'never'}")
    daily = "daily, with sync" if status["timer_syncs"] else "daily"
    _say(f"Timer       {daily if status['timer'] else 'off; to sweep daily, run: afterlog install --timer'}")
    _say(f"Last push   {local_time(status['last_push_at']) or 'never'}")
    if status["remote"] or status["last_pull_at"]:
        _say(f"Last pull   {local_time(status['last_pull_at']) or 'never'}")
        _say(f"Remote      {status['remote'] or 'none is remembered'}")
    pulled = status["pulled_sessions"]
    count = plural(status["sessions"] + pulled, "session") + (f" ({pulled:,} pulled)" if pulled else "")
    _say(f"Archive     {status['root']}, {count}, {output.size(status['bytes'])}")
    _say(f"Engine      {status['engine'] or 'none'}{slower}, rules {status['rules'] or 'unknown'}")
    _say(f"Log         {status['log']}")
    if lacks := Counter(str(lack) for session in status["missing_context"] for lack in session["missing"]):
        counts = (f"{plural(count, 'session')} without {lack}" for lack, count in sorted(lacks.items()))
        _say(f"Context     {'; '.join(counts)}")
    _print_incomplete(status)
    _print_unread(status["unread"])
    if status["refusals"]:
        _say()
        _say("Refused:")
    for refusal in status["refusals"]:
        _say("  " + ": ".join(filter(None, (refusal["session_id"], refusal.get("file"), refusal["reason"]))))
        deadline = (
            f"; the agent deletes the source on {local_time(refusal['deleted_at'])}" if refusal["deleted_at"] else ""
        )
        _say(f"    at {local_time(refusal['at'])}{deadline}. {_next_step(refusal)}")
    _say()
    for note in status["notes"]:
        _say(f"Note: {note}")
    for problem in status["problems"]:
        _say(f"Attention: {problem}")
    _say("All is well." if status["ok"] else "Something needs attention.")


def _wired(status: Json) -> str:
    if not (any(status["agents"].values()) or status["hooks_off"]):
        return "no, but the hook has run" if status["last_hook_at"] else "no"
    answers = []
    for name, ways in sorted(status["agents"].items()):
        off = sum(place["agent"] == name for place in status["hooks_off"])
        if ways:
            reach = f"not in {plural(off, 'project')}, elsewhere" if off else "yes,"
            answer = f"{reach} by {' and '.join(ways)}"
        else:
            answer = "no, its hooks are turned off" if off else "no"
        answers.append(f"{agents.get(name).title}: {answer}")
    return "; ".join(answers)


def _next_step(refusal: Json) -> str:
    if not refusal["session_id"]:
        return "The next capture that works clears this"
    if refusal.get("source") and not refusal["deleted_at"] and not os.path.lexists(dirs.expand(refusal["source"])):
        return "The source is gone; to forget this, run: afterlog status --clear"
    return "Mend that, then run: afterlog sweep"


def _print_unread(strays: list[Json]) -> None:
    if strays:
        _say()
        _say("Found among the agents' sessions, and not archived:")
    for stray in strays[:_MAX_ROWS]:
        _say(f"  {stray['path']}: {stray['reason']}")
    if len(strays) > _MAX_ROWS:
        _say(f"  and {len(strays) - _MAX_ROWS:,} more; --json lists all")


def _print_incomplete(status: Json) -> None:
    waiting = [session for session in status["incomplete"] if not session["running"]]
    if running := len(status["incomplete"]) - len(waiting):
        _say(f"Running     {plural(running, 'session')}, to be copied when the turn ends")
    if not waiting:
        return
    _say()
    _say(f"No full copy: {plural(len(waiting), 'session')}. To mend, run: afterlog sweep --all")
    if first := min((s for s in waiting if s["deleted_at"]), key=lambda session: session["deleted_at"], default=None):
        when = "at its next start" if first["deleted_at"] < clock.stamp() else f"on {local_time(first['deleted_at'])}"
        _say(
            f"The agent deletes the first of them {when}"
            + (f", by {first['deleted_by']}." if first["deleted_by"] else ".")
        )
    ids = fitting.table_ids([*agents.all_sessions(), *(session["session_id"] for session in waiting)])
    rows = ((ids[s["session_id"]], s["state"], local_time(s["deleted_at"])) for s in waiting[:_MAX_ROWS])
    print_table((Column("SESSION"), Column("STATE"), Column("DELETED AFTER")), rows)
    if len(waiting) > _MAX_ROWS:
        _say(f"and {len(waiting) - _MAX_ROWS:,} more; --json lists all")
