"""Which rules govern a session that is already stored. Every verb that scans or masks one asks here."""

from __future__ import annotations

from collections.abc import Iterable

from . import config, traces
from .archive import sessions
from .archive.families import Families
from .archive.folder import Folder
from .base import dirs
from .policy import projects
from .policy.redactors import Redactors
from .redaction.engine import Redactor
from .redaction.memory import Memory


def governing(folder: Folder, redactors: Redactors, also: str = "") -> Redactor:
    """Gives the user's rules, those of every project that the session has been in, and the values found in it.

    also: the directory that it is going to, if it is being restored.
    """
    directories = list(dict.fromkeys(filter(None, [also, *directories_of(folder)])))
    return redactors.get(directories, live=False)[0].remembering(redactors.memory(folder.name, directories))


def memory_of(folder: Folder, redactors: Redactors) -> Memory:
    return redactors.memory(folder.name, directories_of(folder))


def directories_of(folder: Folder) -> list[str]:
    if folder.owner:  # another host's paths mean nothing here
        return []
    manifest = folder.manifest()
    return [dirs.expand(manifest and manifest["cwd"] or ""), *projects.remembered_directories(folder.name)]


def share_values(names: Iterable[str] | None = None) -> set[str]:
    """Passes the values found in these folders, or in any not yet cleaned, to the other folders of the same session.

    Gives those that had something to learn. A subagent that is captured later takes its owner's by itself.
    """
    root = config.root()
    names = traces.sessions_with_unapplied() if names is None else names
    if not (stored := [name for name in names if Folder(root, name).exists()]):
        return set()
    families, learners = Families(root, sessions.everywhere(root)), set()
    tellers: dict[str, list[str]] = {}
    for name in sorted(set(stored) - families.left_behind):
        tellers.setdefault(families.head(name), []).append(name)
    for head, members in tellers.items():
        # The head's own owner, if it has one, is yet to be archived.
        if len(family := {head, families.owners.get(head, head), *families.parts(head)}) > 1:
            found = traces.to_pass_on(members)
            learners |= {name for name in family if traces.add_missing(name, found)}
    return {name for name in learners if Folder(root, name).exists()}
