"""The remote that push, pull and sync use when they are given none, and how the last sync ended."""

from __future__ import annotations

import os

from .. import config, notes
from ..base import clock, dirs
from ..base.errors import Misuse, Refused
from .address import Address

_SYNC = "sync"


def remote() -> Address | None:
    text = notes.USUAL_REMOTES.get(config.root()).get("remote")
    return Address(text) if text and isinstance(text, str) else None


def chosen(given: str | None) -> Address:
    if given is not None:
        return Address(given)
    if not (address := remote()):
        raise Misuse("give REMOTE, a folder or NAME:PATH; it is then remembered, unless it is a connection string")
    if _is_missing(address):  # a push would make it, on the wrong disk
        raise Refused(f"{address.shown} is not there; mount it, or give it as REMOTE to have it made again")
    return address


def remember(address: Address) -> bool:
    """Says whether it is remembered now. One that may hold a credential never is."""
    if address.is_private:
        return False
    if _is_missing(address):  # there was nothing to push yet
        dirs.make(address.text)
    return notes.USUAL_REMOTES.update(config.root(), lambda _: {"remote": address.text})


def _is_missing(address: Address) -> bool:
    return address.text.startswith("/") and not os.path.isdir(address.text)


def note_sync(failure: str | None) -> None:
    """Keeps the outcome for `status`, since nobody reads what a timer prints."""
    notes.RUNS.put(_SYNC, {"at": clock.stamp(), "failure": failure})


def sync_failure() -> tuple[str, str] | None:
    """Gives the time of the last sync and the reason, if it failed."""
    note = notes.RUNS.get(_SYNC)
    return (note["at"], note["failure"]) if note.get("failure") else None


def dismiss_failure() -> None:
    if (note := notes.RUNS.get(_SYNC)).get("failure"):
        notes.RUNS.put(_SYNC, note | {"failure": None})
