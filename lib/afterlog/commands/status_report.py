"""Lays out the status for people."""

from __future__ import annotations

from collections import Counter
from operator import itemgetter

from .. import agents
from ..agents.sources import Sources
from ..base import clock, dirs
from ..base.program import printable
from . import fitting, output
from .output import local_time, plural
from .schema import StandingRefusal, StatusReport, Unread
from .table import Column, print_table

_MAX_ROWS = 20


def _say(text: str = "") -> None:
    print(printable(text))


def print_report(status: StatusReport) -> None:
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


def _wired(status: StatusReport) -> str:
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


def _next_step(refusal: StandingRefusal) -> str:
    if not refusal["session_id"]:
        return "The next capture that works clears this"
    if (source_id := refusal.get("source")) and not refusal["deleted_at"] and _is_gone(dirs.expand(source_id)):
        return "The source is gone; to forget this, run: afterlog status --clear"
    return "Mend that, then run: afterlog sweep"


def _is_gone(source_id: str) -> bool:
    """Asks every agent, since a refusal does not say whose it is."""
    return not any(_has(agent.sources(), source_id) for agent in agents.every())


def _has(sources: Sources, source_id: str) -> bool:
    if sources.at(source_id).status():
        return True
    # A session in a database that cannot be read has no status, but an event still finds it.
    session = sources.session_of(source_id)
    return session is not None and any(source.id == source_id for source in sources.of_event(session, source_id))


def _print_unread(strays: list[Unread]) -> None:
    if strays:
        _say()
        _say("Found among the agents' sessions, and not archived:")
    for stray in strays[:_MAX_ROWS]:
        _say(f"  {stray['path']}: {stray['reason']}")
    if len(strays) > _MAX_ROWS:
        _say(f"  and {len(strays) - _MAX_ROWS:,} more; --json lists all")


def _print_incomplete(status: StatusReport) -> None:
    waiting = [session for session in status["incomplete"] if not session["running"]]
    if running := len(status["incomplete"]) - len(waiting):
        _say(f"Running     {plural(running, 'session')}, to be copied when the turn ends")
    if not waiting:
        return
    _say()
    _say(f"No full copy: {plural(len(waiting), 'session')}. To mend, run: afterlog sweep --all")
    if deadlines := [(at, session["deleted_by"]) for session in waiting if (at := session["deleted_at"])]:
        at, setting = min(deadlines, key=itemgetter(0))
        when = "at its next start" if at < clock.stamp() else f"on {local_time(at)}"
        _say(f"The agent deletes the first of them {when}" + (f", by {setting}." if setting else "."))
    ids = fitting.table_ids([*agents.all_sessions(), *(session["session_id"] for session in waiting)])
    rows = ((ids[s["session_id"]], s["state"], local_time(s["deleted_at"])) for s in waiting[:_MAX_ROWS])
    print_table((Column("SESSION"), Column("STATE"), Column("DELETED AFTER")), rows)
    if len(waiting) > _MAX_ROWS:
        _say(f"and {len(waiting) - _MAX_ROWS:,} more; --json lists all")
