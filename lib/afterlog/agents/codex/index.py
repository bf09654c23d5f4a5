"""Codex's databases, which outlive a rollout and then contradict the one that `restore` writes."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from glob import escape, glob

from ... import config
from ...base import dirs
from ...base.errors import Refused
from ...base.sqlite import connect
from ..agent import Agent
from ..scopes import deciding
from .scopes import CodexScopes

_PROJECTION = ("thread_history_projection_state", "thread_turns", "thread_items")


def folder(agent: Agent) -> str:
    setting = deciding(CodexScopes(agent).of(), "sqlite_home")[0] or config.CODEX_DATABASES.text()
    return os.path.normpath(os.path.join(agent.home(), dirs.expand(str(setting))))


def point_at(agent: Agent, session: str, rollout: str) -> None:
    """Has Codex take a session from this file, and read it from its start. Touches no other session's rows."""
    for path in glob(f"{escape(folder(agent))}/state_*.sqlite"):
        change = "UPDATE threads SET rollout_path = :rollout, archived = 0, archived_at = NULL WHERE id = :session"
        _change(path, {"threads": change}, session, rollout)
    # A cache of the rollout, by byte offsets that redaction has moved. Codex fills it again.
    for path in glob(f"{escape(folder(agent))}/thread_history_*.sqlite"):
        drops = {table: f"DELETE FROM {table} WHERE thread_id = :session" for table in _PROJECTION}
        _change(path, drops, session, rollout)


def _change(path: str, by_table: dict[str, str], session: str, rollout: str) -> None:
    """Runs, in one transaction, the statements whose tables this release of Codex has."""
    try:
        connection = connect(path, "mode=rw")
        with closing(connection), connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            for table, statement in by_table.items():
                if table in tables:
                    connection.execute(statement, {"session": session, "rollout": rollout})
    except sqlite3.Error as error:
        raise Refused(f"{dirs.contract(path)} could not be brought up to date ({error})") from None
