"""payload-parse: turns one hook payload into one job. The agent waits for this, so it does as little as it can."""

from __future__ import annotations

import os
import select
import time

from .. import clock, ids, jsonio, program
from ..errors import Misuse, Refused
from ..jsonio import Json
from ..lines import BLOCK, MAX_LINE, write_all

USAGE = """\
usage: payload-parse [--agent NAME] [--field NAME] < payload

Checks a hook's payload and prints it as a job for guarded-read.

  --agent NAME   the agent that sent it (default: claude)
  --field NAME   print this field of the payload instead
"""
_IDLE_SECONDS = 1.0  # the agent gives a SessionEnd hook 1.5 s
_TOTAL_SECONDS = 10.0


def main(arguments: list[str]) -> int:
    options, operands = program.parse_options(arguments, USAGE)
    if operands:
        raise Misuse("takes its payload on stdin, and no operands")
    program.logs_failure = "field" not in options
    agent = options.get("agent", "claude")
    if not ids.is_valid(agent):
        raise Misuse(f"the agent's name {ids.RULE}")
    at = clock.stamp()
    payload = _read_payload()
    job = _job(payload, agent, at)
    write_all(1, (_field(payload, options["field"]) if "field" in options else jsonio.dumps(job)) + b"\n")
    return 0


def _read_payload() -> Json:
    """Goes on as soon as a whole object has come: the agent may never close our stdin."""
    data, deadline = bytearray(), time.monotonic() + _TOTAL_SECONDS
    try:
        while select.select([0], [], [], max(0, min(_IDLE_SECONDS, deadline - time.monotonic())))[0]:
            chunk = os.read(0, BLOCK)
            data += chunk
            if len(data) > MAX_LINE:
                raise Refused("the payload is too large: over the limit of 64 MiB")
            if not chunk or time.monotonic() > deadline:
                break
            paused = chunk.rstrip().endswith(b"}") and not select.select([0], [], [], 0.02)[0]
            if paused and (payload := jsonio.record(bytes(data))) is not None:
                return payload
    except OSError as error:
        raise Refused(f"stdin: {error.strerror}") from None
    return _parse(bytes(data))


def _parse(data: bytes) -> Json:
    if b"\0" in data[:4]:
        from ..encoding import as_utf8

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


def _path(payload: Json, field: str, base: str) -> str:
    value = payload.get(field)
    if value is None or value == "":
        return ""
    try:
        if isinstance(value, str) and b"\0" not in os.fsencode(value):
            return os.path.join(base, os.path.expanduser(value))
    except UnicodeError:
        pass
    raise Refused(f"the payload's {field} is not a path")


def _job(payload: Json, agent: str, at: str) -> Json:
    if "session_id" not in payload:
        raise Refused("the payload has no session_id")
    if not ids.is_valid(payload["session_id"]):
        raise Refused(f"the payload's session_id is invalid: a session id {ids.RULE}")
    event = payload.get("hook_event_name") or ""
    if not isinstance(event, str):
        raise Refused("the payload's hook_event_name is not a string")
    try:
        here = os.getcwd()
    except OSError:
        here = "/"
    cwd = _path(payload, "cwd", here) or here
    from ..terminal import process

    return {
        "session": payload["session_id"],
        "agent": agent,
        "event": event,
        "at": at,
        "cwd": cwd,
        "project_dir": _path(dict(os.environ), "CLAUDE_PROJECT_DIR", here),
        "transcript": _path(payload, "transcript_path", cwd),
        **process.of_agent(agent),
        "payload": payload,
    }


def _field(payload: Json, name: str) -> bytes:
    if name not in payload:
        raise Refused(f"the payload has no {name}")
    value = payload[name]
    return value.encode(errors="replace") if isinstance(value, str) else jsonio.dumps(value)
