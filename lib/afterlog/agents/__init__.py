"""All that is known of each agent. Each is a package here, and nothing outside knows the shape of its records."""

from __future__ import annotations

import os

from .. import config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..base.files import Readable
    from ..base.jsonio import Json
    from .agent import Agent
    from .plugin import Plugin
    from .sources import Source, Strays


NAMES = ("claude", "codex", "gemini", "pi", "opencode", "hermes")
DEFAULT = "claude"
_TELLING_LINES = 16
_HEAD, _LONGEST_HEAD = 1 << 15, 64 << 20
_loaded: dict[str, Agent] = {}


def get(name: str | None) -> Agent:
    """Gives an agent by name. One with no package of its own is taken to send and write what the default does."""
    package = name if name and name in NAMES else DEFAULT
    if package not in _loaded:
        _loaded[package] = __import__(f"{__name__}.{package}", fromlist=["AGENT"]).AGENT
    return _loaded[package]


def are_alike(one: str, other: str) -> bool:
    """Says whether the transcripts of two agents are read in the same way."""
    return get(one) is get(other)


def sender_of(payload: Json) -> str:
    """Names the agent behind a hook that names none: others run the default's hooks, or import them as they are."""
    if transcript := str(payload.get("transcript_path") or ""):
        for name in NAMES:  # the default is first, so that its own hooks load no other package
            if get(name).could_write(transcript, str(payload.get("session_id"))):
                return name
    return DEFAULT


def uncaptured_sender_of(payload: Json) -> str | None:
    """Names the client that sent a payload, if it runs the default's hooks but its sessions cannot be read."""
    return "Cursor" if "cursor_version" in payload else None


def every() -> list[Agent]:
    """Gives each agent in the folder that the settings name, and again in any other that `install` has wired."""
    from .. import receipts

    found = {(name, get(name).home()): get(name) for name in NAMES}
    within = {profile.home() for agent in found.values() for profile in agent.profiles()}
    for receipt in receipts.every():
        if receipt.get("agent") in NAMES and receipt["home"] not in within:
            found.setdefault((receipt["agent"], receipt["home"]), get(receipt["agent"]).at(receipt["home"]))
    return list(found.values())


def plugins() -> list[Plugin]:
    """Gives the role of each agent that can install afterlog as a plugin."""
    return [plugin for name in NAMES if (plugin := get(name).plugin())]


def all_sessions(strays: Strays | None = None) -> dict[str, tuple[Agent, list[Source]]]:
    """Finds every session on this machine and its sources, and notes what it passes over."""
    found: dict[str, tuple[Agent, list[Source]]] = {}
    for agent in every():
        for session, own in agent.sources().every(strays).items():
            found.setdefault(session, (agent, []))[1].extend(own)
    return found


def note_usual_homes(strays: Strays) -> None:
    """Notes each usual folder that holds sessions, though a setting has moved the agent to another."""
    read = {os.path.realpath(agent.home()) for agent in every()}
    for usual in (get(name).at(get(name).home_for("")) for name in NAMES):
        if os.path.realpath(usual.home()) not in read and usual.sources().every():
            strays[usual.home()] = f"holds sessions, but {config.AGENT_HOMES[usual.name].name} names another folder"


def first_records(transcript: Readable) -> Iterator[Json]:
    """Gives the records that may say whose a transcript is. It reads no further than it is asked to."""
    from ..base import jsonio

    size, parsed = _HEAD, 0
    while True:
        lines = transcript.read(0, size).split(b"\n", _TELLING_LINES)
        is_all = size >= min(transcript.size, _LONGEST_HEAD) or len(lines) > _TELLING_LINES
        for line in lines[parsed : _TELLING_LINES if is_all else -1]:
            if record := jsonio.padded_record(line):
                yield record
        if is_all:
            return
        size, parsed = 8 * size, len(lines) - 1


def owner_of(name: str, first: Iterable[Json]) -> tuple[str, str] | None:
    """Gives the session that a transcript is only a part of, and what kind of part it is."""
    from itertools import tee

    asked = zip(NAMES, tee(first, len(NAMES)), strict=True)
    return next(filter(None, (get(agent).records().owner(name, records) for agent, records in asked)), None)


def writer_of(lines: Iterable[bytes]) -> str | None:
    """Names the agent that wrote a transcript, if its first records show that."""
    from itertools import islice

    from ..base import jsonio

    for record in filter(None, map(jsonio.padded_record, filter(None, islice(lines, _TELLING_LINES)))):
        for name in NAMES:
            if get(name).records().is_own(record):
                return name
    return None
