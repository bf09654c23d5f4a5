"""Which rules govern a session that is already stored. verify, push, restore and rescrub all ask here."""

from __future__ import annotations

from ..archive.folder import Folder
from ..base import dirs
from ..policy import projects
from ..policy.redactors import Redactors
from ..redaction.engine import Redactor


def governing(folder: Folder, redactors: Redactors, also: str = "") -> Redactor:
    """Gives the user's rules, those of every project that the session has been in, and the values found in it.

    also: the directory that it is going to, if it is being restored.
    """
    directories = [also]
    if not folder.owner:  # another host's paths mean nothing here
        manifest = folder.manifest()
        directories += [dirs.expand(manifest and manifest["cwd"] or ""), *projects.remembered_directories(folder.name)]
    redactor, _ = redactors.get(list(dict.fromkeys(filter(None, directories))), live=False)
    return redactor.remembering(redactors.memory(folder.name))
