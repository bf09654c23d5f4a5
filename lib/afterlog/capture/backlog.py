"""Says what a sweep would find to do for a session, and changes nothing."""

from __future__ import annotations

from .. import state
from ..archive import layout
from ..archive.folder import Folder
from ..base import encoding
from ..base.errors import Refused
from ..base.files import File, Missing, Readable
from ..policy import projects
from ..source.growth import Growth, is_readable_by_lines
from .sweep import Due

NO_COPY, BEHIND, FOREIGN, DAMAGED = "no copy", "behind", "not redacted", "damaged"
_NO_LIMIT = 32 << 30


def lacking(root: str, due: Due) -> str | None:
    """None if the session is wholly in the archive, has nothing to copy, or is excluded."""
    folder = Folder(root, due.session)
    try:
        if due.transcripts and _is_excluded(due):
            return None
        if (size := folder.size(layout.TRANSCRIPT)) is not None and folder.damage(folder.manifest(), size):
            return DAMAGED
        for transcript in due.agent.heads(due.newest_first())[:1]:
            with due.agent.open(transcript, _NO_LIMIT, among=due.transcripts) as file:
                if _is_behind(folder, layout.TRANSCRIPT, file):
                    return NO_COPY if folder.size(layout.TRANSCRIPT) is None else BEHIND
            if any(_side_file_is_behind(folder, due, *s[:2]) for s in due.agent.side_files(transcript) if not s[2]):
                return BEHIND
        left_out = folder.manifest().get("left_out", {})
        return FOREIGN if any(folder.is_foreign(name) and name not in left_out for name in folder.names()) else None
    except Missing:
        return None
    except (Refused, OSError):
        return NO_COPY if folder.size(layout.TRANSCRIPT) is None else BEHIND


def _is_excluded(due: Due) -> bool:
    def recorded() -> list[str]:
        try:
            with due.agent.open(due.transcripts[0], _NO_LIMIT) as file:
                return due.agent.directories_in(file, due.transcripts[0])
        except Refused:
            return []

    return bool(projects.Project({"session": due.session}, recorded).skipped)


def _is_behind(folder: Folder, name: str, source: Readable) -> bool:
    if folder.is_known_prefix(name, source.signature):
        return False
    growth = Growth(source, folder.cursor(name), thorough=True)
    return bool(growth.unread and next(growth.new_lines(_NO_LIMIT), b""))


def _side_file_is_behind(folder: Folder, due: Due, relative: str, path: str) -> bool:
    known = folder.books()["sources"].get(state.digest(relative), {})
    name = known.get("name", due.agent.copy_name(relative))
    if name in folder.manifest().get("left_out", {}):
        return False
    try:
        with File(path) as file:
            if layout.grows(relative) and is_readable_by_lines(file):
                return _is_behind(folder, name, file)
            head = file.read(0, 8192)
    except Missing:
        return False
    return known.get("signature") != file.signature and (encoding.is_image(head) or not encoding.is_binary(head))
