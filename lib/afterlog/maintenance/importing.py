"""Hands an archived session to an agent's own command for importing one. That adds what the agent lacks of it."""

from __future__ import annotations

import os
import subprocess
import tempfile

from ..agents.importing import Importing
from ..archive import layout
from ..base import atomic, dirs, jsonio, spawn
from ..base.errors import Refused
from ..history.session import Session
from .restore import Restored, Stored

_PATIENCE_SECONDS = 600


def hand_over(importing: Importing, session: Session, transcript: str, cwd: str) -> Restored:
    agent = session.agent
    if not (executable := spawn.locate(agent.name)):
        raise Refused(f"{agent.title} takes a session back only through its own command, and that is not on PATH")
    if not os.path.isdir(cwd):
        raise Refused(f"{dirs.contract(cwd)} does not exist here; give --cwd DIR")
    subagents = [(part, layout.TRANSCRIPT) for part in session.parts if part.folder.has(layout.TRANSCRIPT)]
    with tempfile.TemporaryDirectory() as scratch:
        for member, name in [(session, transcript), *subagents]:
            document = export(importing, member, name, cwd, scratch).path
            _run([executable, *importing.arguments, document], cwd)
    if not (found := agent.sources().of(session.name)):
        raise Refused(f"{agent.title} did not put it where afterlog looks, in {dirs.contract(agent.home())}")
    return Restored(found[0].id, 1 + len(subagents))


def export(importing: Importing, session: Session, transcript: str, cwd: str, folder: str) -> Restored:
    """Writes the document that the command reads."""
    path = os.path.join(folder, importing.document_name(session.name))
    if os.path.lexists(path):
        raise Refused(f"{dirs.contract(path)} is there already, and is left as it is")
    records = filter(None, map(jsonio.padded_record, Stored(session.folder, transcript, cwd)))
    atomic.write(path, [importing.document(records, cwd)], replace=False)
    return Restored(path, 1)


def _run(command: list[str], cwd: str) -> None:
    """Runs the agent's command.

    What it says goes to stderr, since stdout is for the command that resumes the session.
    """
    try:
        subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=2, timeout=_PATIENCE_SECONDS, check=True)
    except subprocess.SubprocessError:
        raise Refused(f"`{os.path.basename(command[0])} {command[1]}` failed") from None
