"""The line that says which terminal held which session. See afterlog-archive(5)."""

from __future__ import annotations

from .. import agents, config
from ..agents.payloads import Payload
from ..base import dirs
from ..base.jsonio import Json
from . import episode, process, team, tmux

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..schema import Binding, Job


def line(job: Job, last: Binding) -> Binding:
    """Makes the line for a job. last is the session's latest so far; store decides whether this one is news."""
    agent = agents.get(job["agent"])
    if agent.processes().shared_server not in job.get("argv", []):
        return _line(job, last)
    from . import client

    if job["event"] == "SessionEnd" and last:  # the server ends a session some time after its terminal has left
        return {**last, "at": job["at"], "event": "session.end", "source": Payload(job["payload"]).cause()}
    facts = client.find(agent, job["session"], job["cwd"], last)
    with client.surroundings(facts["pid"]):
        return _line({**job, **facts}, last)


def _line(job: Job, last: Binding) -> Binding:
    argv, processes = job.get("argv", []), agents.get(job["agent"]).processes()
    kind = {"SessionStart": "start", "SessionEnd": "end"}.get(job["event"], "observed")
    # At a session's start the agent may not have written its name by the time of the hook.
    name = job.get("name") or processes.session_name(job.get("pid"), job["session"])
    if not name and kind != "start" and isinstance(last_name := last.get("name"), dict):
        name = {**last_name, "source": "last-known"}
    place, declared = _place(last)
    names = [str(found) for found in ((place or {}).get("session"), (name or {}).get("name")) if found]
    return {
        "at": job["at"],
        "event": f"session.{kind}",
        "source": Payload(job["payload"]).cause(),
        "agent": job["agent"],
        "session_id": job["session"],
        "cwd": job["cwd"],
        "transcript_path": job["transcript"],
        "host": config.host(),
        "user": dirs.user(),
        "boot_id": process.boot_id(),
        "pid": job.get("pid"),
        "pid_started": job.get("pid_started"),
        "argv": argv,
        "launch_alias": config.LAUNCH_ALIAS.text(),
        "name": name,
        "tmux": place,
        "team": team.resolve(job["cwd"], names, declared),
        "episode": episode.resolve(job["cwd"], processes.added_directories(argv)),
    }


def _place(last: Binding) -> tuple[Json | None, str]:
    try:
        return tmux.pane()
    except tmux.PaneGone:
        socket, _, pane_id = tmux.inherited()
        known, known_team = last.get("tmux") or {}, last.get("team") or {}
        if (dirs.expand(known.get("socket", "")), known.get("pane_id")) != (socket, pane_id):
            return None, ""
        return known, known_team["id"] if known_team.get("source") == "declared" else ""
