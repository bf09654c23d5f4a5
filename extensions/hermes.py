# afterlog install keeps this file up to date. Take this line out to keep your own changes.
"""A plugin for Hermes that runs afterlog's hook. See afterlog-hook(1)."""

import json
import os
import subprocess
from contextlib import suppress
from typing import Any

HOOK = "the path of hooks/capture"

_begun: set[str] = set()


def _send(session: str, event: str, **fields: object) -> None:
    """The hook detaches within milliseconds, and no failure of its is the agent's concern."""
    with suppress(OSError, subprocess.SubprocessError):
        payload = {"hook_event_name": event, "session_id": session, "cwd": os.getcwd(), **fields}
        subprocess.run(
            [HOOK, "--agent", "hermes"],
            input=json.dumps(payload, default=str).encode(),
            env={**os.environ, "_AFTERLOG_AGENT_PID": str(os.getpid())},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=5,
        )


def _prompt(session_id: str = "", platform: str = "", **facts: object) -> None:
    if not session_id or platform == "subagent":  # a session too, but it holds no pane
        return
    if platform == "cli":  # which holds one session, and does not tell when /branch or /resume leaves it
        for left in _begun - {session_id}:
            _end(left, "switch")
    if session_id not in _begun:
        _begun.add(session_id)
        _send(session_id, "SessionStart", source="startup" if facts.get("is_first_turn") else "resume")
    _send(session_id, "UserPromptSubmit", prompt=facts.get("user_message"))


def _end_of_turn(session_id: str = "", platform: str = "", **_: object) -> None:
    if session_id and platform != "subagent":
        _send(session_id, "Stop")


def _end_of_subagent(parent_session_id: str = "", child_session_id: str = "", **_: object) -> None:
    if parent_session_id and child_session_id:
        _send(
            parent_session_id, "SubagentStop", agent_id=child_session_id, agent_transcript_path=f"#{child_session_id}"
        )


def _end(session_id: str = "", reason: str = "", **_: object) -> None:
    if session_id in _begun:
        _begun.remove(session_id)
        _send(session_id, "SessionEnd", reason=reason)


def register(context: Any) -> None:
    context.register_hook("pre_llm_call", _prompt)
    context.register_hook("on_session_end", _end_of_turn)  # despite its name
    context.register_hook("subagent_stop", _end_of_subagent)
    context.register_hook("on_session_finalize", _end)
