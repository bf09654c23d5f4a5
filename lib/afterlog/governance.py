"""Which rules govern a session that is already stored. Every verb that scans or masks one asks here."""

from __future__ import annotations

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
