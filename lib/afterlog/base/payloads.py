"""Reads the JSON object that an agent gives a hook on stdin."""

from __future__ import annotations

import os
import select
import time

from . import jsonio
from .errors import Refused
from .jsonio import Json
from .lines import BLOCK, MAX_LINE

_FIRST_SECONDS = 1.0  # the agent gives a SessionEnd hook 1.5 s
_STALL_SECONDS = 5.0  # a writer that has begun will go on
_TOTAL_SECONDS = 10.0


class Lost(Refused):
    """A real event was on its way, and could not be read."""


def _is_ready(seconds: float) -> bool:
    return bool(select.select([0], [], [], max(0, seconds))[0])


def read() -> Json:
    """Reads the payload, only until a whole object has come: the agent may never close our stdin."""
    data, deadline = bytearray(), time.monotonic() + _TOTAL_SECONDS
    try:
        while _is_ready(min(_STALL_SECONDS if data else _FIRST_SECONDS, deadline - time.monotonic())):
            chunk = os.read(0, BLOCK)
            data += chunk
            if len(data) > MAX_LINE:
                raise Lost("the payload is too large: over the limit of 64 MiB")
            if not chunk or time.monotonic() > deadline:
                break
            paused = chunk.rstrip().endswith(b"}") and not _is_ready(0.02)
            if paused and (payload := jsonio.record(bytes(data))) is not None:
                return payload
        else:
            if data.strip() and jsonio.record(bytes(data)) is None:
                raise Lost("the payload is not valid JSON: its sender stopped in the middle of it")
    except OSError as error:
        raise Refused(f"stdin: {error.strerror}") from None
    return _parse(bytes(data))


def _parse(data: bytes) -> Json:
    if b"\0" in data[:4]:
        from .encoding import as_utf8

        data = b"".join(as_utf8([data]))
    if not data.strip():
        raise Refused("the payload is empty")
    try:
        payload = jsonio.loads(data)
    except ValueError as error:
        raise Refused(f"the payload is not valid JSON: {error}") from None
    if not isinstance(payload, dict):
        raise Refused("the payload is not a JSON object")
    return payload
