"""Remembers which folders were found in step with a remote, so that they are not read again. It only saves time."""

from __future__ import annotations

from .. import notes, state
from ..base import dirs
from ..base.files import signature


def _folder_signature(path: str) -> str:
    found = (f"{file} {signature(status)}" if status else "?" for file, status in dirs.files_below(path))
    return "\n".join(sorted(found))


def mark(path: str, also: str = "") -> str:
    return state.digest(_folder_signature(path) + also)


class Synced:
    def __init__(self, verb: str, remote: str) -> None:
        self._name = state.digest(f"{verb} {remote}")  # keyed: a remote may hold a password
        self._before = notes.REMOTES.get(self._name)
        self._now: dict[str, list[str]] = {}

    @property
    def is_known(self) -> bool:
        """Says whether this machine has been in step with the remote before."""
        return bool(self._before)

    def is_settled(self, key: str, here: str, there: str) -> bool:
        if is_same := self._before.get(key) == [here, state.digest(there)]:
            self._now[key] = self._before[key]
        return is_same

    def was_altered_there(self, key: str, there: str) -> bool:
        return key in self._before and self._before[key][1] != state.digest(there)

    def settle(self, key: str, here: str, there: str) -> None:
        self._now[key] = [here, state.digest(there)]

    def save(self) -> None:
        if self._now != self._before:
            notes.REMOTES.put(self._name, self._now)
