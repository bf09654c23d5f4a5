"""Choosing sessions: by the options that every reading verb shares, or by a prefix of an id."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import click

from .. import agents, config
from ..archive import sessions, tombstones
from ..archive.schema import Summary
from ..base import clock, dirs, git, program
from ..base.errors import Refused, reason_of
from ..history.catalog import Catalog
from ..history.session import Session
from ..terminal import team
from .times import Moment

_LABELS = {
    "agent": "Only this agent's, such as claude.",
    "user": "Only this user's.",
    "host": "Only this host's.",
    "team": "Only this team's.",
    "episode": "Only this episode's.",
}


@dataclass
class Selection:
    """The sessions that a verb's options choose, and whether any could not be read."""

    wanted: dict[str, str] = field(default_factory=dict)  # fields of a summary
    since: str = ""
    until: str = ""
    has_failed: bool = False

    def admits(self, session: Session) -> bool:
        if not self.wanted:
            return True
        return any(
            all(_label(summary, name) == value for name, value in self.wanted.items()) for _, summary in session.copies
        )

    def covers(self, first: str | None, last: str | None = None) -> bool:
        """Says whether any of this span of time lies within the one asked for."""
        if not (self.since or self.until):
            return True
        return bool(first) and str(last or first) >= self.since and str(first) <= (self.until or "9")

    @property
    def narrows(self) -> bool:
        return bool(self.wanted or self.since or self.until)

    def skip(self, name: str, reason: str) -> None:
        program.warn(f"{name}: skipped: {reason}")
        self.has_failed = True

    def load(self, catalog: Catalog, names: Iterable[str] | None = None) -> list[Session]:
        """Loads all sessions or some, newest first, whether admitted or not. A damaged one is named and skipped."""
        found = []
        for name in catalog.every() if names is None else names:
            try:
                found.append(self._narrowed(catalog.load(name, self.skip)))
            except Exception as error:  # one bad session must not stop the rest
                self.skip(name, reason_of(error))
        catalog.remember()
        return sorted(
            found, key=lambda s: (s.summary["updated_at"] or "", s.summary["captured_at"] or ""), reverse=True
        )

    def _narrowed(self, session: Session) -> Session:
        """Keeps the copies of the host or user that is asked for, as another's may have gone another way."""
        owner = {name: self.wanted[name] for name in ("host", "user") if name in self.wanted}
        if owner and len(session.copies) > 1:
            session.copies = [copy for copy in session.copies if owner.items() <= copy[1].items()] or session.copies
        return session

    def say_none(self, what: str) -> None:
        if not sessions.everywhere(config.root()):
            program.warn(f"no sessions in {dirs.contract(config.root())} yet; to begin, run: afterlog sweep --all")
        elif not self.has_failed and what:
            program.warn(f"no {what} for these options" if self.narrows else f"no {what}")


def _label(summary: Summary, name: str) -> object:
    return summary.get(name) or {"team": team.UNASSIGNED, "agent": agents.DEFAULT}.get(name)


def options(command: Callable[..., int]) -> Callable[..., int]:
    """Gives the command a `selection`."""

    @functools.wraps(command)
    def selecting(here: bool, since: float | None, until: float | None, **arguments: Any) -> int:
        wanted = {name: value for name in _LABELS if (value := arguments.pop(name)) is not None}
        wanted |= {"root_commit": _this_repository()} if here else {}
        first, last = ("" if moment is None else clock.stamp(moment) for moment in (since, until))
        return command(selection=Selection(wanted, first, last), **arguments)

    for option in reversed(
        [
            click.option("--here", is_flag=True, help="Only sessions of this repository, in any clone of it."),
            click.option("--since", type=Moment(), help="From this date, time or age, such as 2026-12-24 or 3d."),
            click.option("--until", type=Moment(end_of_day=True), help="Up to and including this."),
            *(click.option(f"--{name}", metavar="NAME", help=text) for name, text in _LABELS.items()),
        ]
    ):
        option(selecting)
    return selecting


def _this_repository() -> str:
    top = git.work_tree(os.getcwd())
    commit = git.root_commit(top)[0] if top else None
    if not commit:
        raise Refused("--here: " + ("this repository has no commit yet" if top else "not in a git repository"))
    return commit


def spelt_out(prefix: str, catalog: Catalog | None = None) -> str:
    """Gives the newest session's id for `last`, unless an id begins so, and any other prefix as it is."""
    if prefix != "last":
        return prefix
    catalog = Catalog(config.root()) if catalog is None else catalog
    if catalog.candidates(prefix):
        return prefix
    for session in Selection().load(catalog):
        if session.is_listed:
            return session.name
    raise Refused("no session has a copy yet; to begin, run: afterlog sweep --all")


def resolved(prefix: str, catalog: Catalog) -> str:
    places = catalog.folders
    if prefix and not any(name.startswith(prefix) for name in places):
        if forgotten := [name for name in tombstones.sessions(config.root()) if name.startswith(prefix)]:
            raise Refused(f"{min(forgotten)} was forgotten")
    if not places:
        raise Refused(
            f"no session's id begins with '{prefix}', as there are none yet; to begin, run: afterlog sweep --all"
        )
    prefix = spelt_out(prefix, catalog)
    return sessions.resolve(prefix, catalog.candidates(prefix))


def named(prefix: str, host: str | None = None) -> Session:
    catalog = Catalog(config.root())
    name = resolved(prefix, catalog)
    try:
        session = catalog.load(name, lambda part, reason: program.warn(f"{part}: skipped: {reason}"))
    except Refused as error:
        raise Refused(f"{name}: {error}") from None
    catalog.remember()
    if (head := catalog.families.head(name)) != name:
        program.warn(f"this is a part of the session {head}")
    hosts = list(dict.fromkeys(str(summary["host"]) for _, summary in session.copies))
    if host is None and hosts[1:]:
        program.warn(f"this is the latest copy, from {hosts[0]}; --host gives that of {' or '.join(hosts[1:])}")
    if host is not None and host not in hosts:
        raise Refused(f"{name}: has no copy from {host}, only from {' and '.join(hosts)}")
    return session.only([copy for copy in session.copies if host in (None, copy[1]["host"])])


def complete(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in sessions.everywhere(config.root()) if name.startswith(typed)]
