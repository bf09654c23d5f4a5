"""Reads the secrets that a user gives, so that they reach neither a command line nor a disk."""

from __future__ import annotations

import os
import select
import stat
import sys

import click

from .. import agents
from ..archive import sessions, tombstones
from ..base import program
from ..base.encoding import as_utf8
from ..base.errors import Refused
from ..base.files import capped
from ..base.lines import chunks
from ..redaction import keys
from .fitting import SHORT_ID

_SHORTEST_VALUE = 6
_MAX_BYTES = 1 << 20


def piped() -> list[bytes]:
    if sys.stdin is None or stat.S_ISCHR(os.fstat(0).st_mode):
        return []
    if not select.select([0], [], [], 2)[0]:
        program.warn("waiting for values on stdin; if there are none, add </dev/null")
    try:
        text = b"".join(as_utf8(capped(chunks(0), _MAX_BYTES))).removeprefix(b"\xef\xbb\xbf")
    except Refused as error:
        raise Refused(f"stdin: {error}") from None
    return _checked(text.splitlines())


def asked() -> list[bytes]:
    def ask() -> str:
        return str(click.prompt("A value, or nothing to go on", "", hide_input=True, show_default=False, err=True))

    return _checked([os.fsencode(value) for value in iter(ask, "")])


def _checked(lines: list[bytes]) -> list[bytes]:
    lines = [b"" if keys.is_common(line.strip()) else line for line in lines]
    for number, line in enumerate(lines, 1):
        if 0 < len(line.strip()) < _SHORTEST_VALUE:
            raise click.UsageError(
                f"value {number} has under {_SHORTEST_VALUE} bytes, and would be masked everywhere for good"
            )
    return [value for value in dict.fromkeys(map(bytes.strip, lines)) if value]


def refuse_ids(values: list[bytes], root: str) -> None:
    """Stops a shell loop over sessions from feeding the rest of its list to us, to be masked for good."""
    known = {*sessions.everywhere(root), *tombstones.sessions(root), *agents.all_sessions()} if values else set()
    # A row of such a list may go on after the id, and `list` shortens it.
    words = {os.fsdecode(value.split()[0]) for value in values}
    sizes = {len(word) for word in words if len(word) >= SHORT_ID}
    if found := sorted(session for session in known if words & {session, *(session[:size] for size in sizes)}):
        raise click.UsageError(
            f"stdin holds the id of the session {found[0]}; add </dev/null, or to mask it all the same, the operand -"
        )
