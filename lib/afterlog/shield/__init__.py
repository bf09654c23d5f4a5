"""hooks/shield: keeps the secrets in a tool's output from the model. See afterlog-shield(1).

Whatever is raised here becomes the reason that the script records for `afterlog status`.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would load `enum` before every write and command
import os

from .. import agents
from ..base import ids, jsonio, markers, payloads, program
from ..base.errors import Misuse, Refused
from ..base.lines import write_all
from .call import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.jsonio import Json

USAGE = """\
usage: shield [--agent NAME] < payload

Masks the secrets in a tool's output, and denies a write that would put a marker in place of one.

  --agent NAME   the agent that sent the payload (default: claude)
"""
_SECONDS = 45  # an agent gives up on a hook after a minute or more, and would leave no sign of that


def main(arguments: list[str]) -> int:
    _signal.alarm(_SECONDS)
    options, operands = program.parse_options(arguments, USAGE)
    if operands:
        raise Misuse("takes its payload on stdin, and no operands")
    agent, payload = agents.get(options.get("agent")), payloads.read()
    if not (tool := agent.shielding(payload)):
        return 0
    event = str(payload.get("hook_event_name"))
    event = agent.event_names.get(event, event)
    named = (payload.get("cwd") or os.getcwd(), os.environ.get(agent.project_variable))
    session = payload["session_id"] if ids.is_valid(payload.get("session_id")) else "unnamed"
    call = Call(session, tool.subagent(), list(map(str, filter(None, named))))
    answer = None
    if event == "PostToolUse":
        from .output import replacement

        answer = replacement(tool, call)
    elif event == "PreToolUse" and tool.input_holds(markers.START_BYTES):
        from .writes import denial

        answer = denial(tool, call)
    if answer:
        _give(answer)
    if call.fault:
        raise Refused(call.fault)
    return 0


def _give(answer: Json) -> None:
    try:
        write_all(1, jsonio.dumps(answer) + b"\n")
    except BrokenPipeError:
        raise Refused("the agent did not wait for its answer") from None
