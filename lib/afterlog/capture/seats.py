"""Bounds the workers that one session has at a time, each of which holds its payload in memory."""

from __future__ import annotations

import fcntl
import os

from .. import state
from ..base.keyed import hashed
from ..base.locks import Lock

SEATS = 256
_BYTES_A_SEAT = 1 << 20


def take(session: str, payload_bytes: int) -> bool:
    """Takes seats until this process ends, and says whether there was room. A seat is a lock on one byte."""
    count = 1 + payload_bytes // _BYTES_A_SEAT
    first = int(hashed(session, 5), 16) * SEATS
    try:
        descriptor = Lock.at(state.path("seats.lock")).descriptor
        for seat in range(first, first + SEATS - count + 1):
            try:
                fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, count, seat, os.SEEK_SET)
            except (BlockingIOError, PermissionError):
                continue
            return True
    except OSError:
        return True  # capture goes on without a state folder
    return False
