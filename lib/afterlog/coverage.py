"""Says what a sweep would find to do for a session, and changes nothing."""

from __future__ import annotations

from . import encoding, projects, state
from .agents import claude
from .archive import layout
from .archive.folder import Folder
from .errors import Refused
from .growth import Growth, is_readable_by_lines
from .guarded import File, Missing
from .sweep import Due

NO_COPY, BEHIND, FOREIGN = "no copy", "behind", "not redacted"


def lacking(root: str, due: Due) -> str | None:
    """None if the session is wholly in the archive, has nothing to copy, or is excluded."""
    folder = Folder(root, due.session)
    try:
        if due.transcripts and _is_excluded(due):
            return None
        if any(_is_behind(folder, layout.TRANSCRIPT, path) for path in due.newest_first()[:1]):
            return NO_COPY if folder.size(layout.TRANSCRIPT) is None else BEHIND
        for transcript in due.newest_first()[:1]:
            if any(_side_file_is_behind(folder, *side[:2]) for side in claude.side_files(transcript) if not side[2]):
                return BEHIND
        left_out = folder.manifest().get("left_out", {})
        return FOREIGN if any(folder.is_foreign(name) and name not in left_out for name in folder.names()) else None
    except (Refused, OSError):
        return NO_COPY if folder.size(layout.TRANSCRIPT) is None else BEHIND


def _is_excluded(due: Due) -> bool:
    def recorded() -> list[str]:
        try:
            with File(due.transcripts[0]) as file:
                return claude.directories_in(file)
        except Refused:
            return []

    return bool(projects.Project({"session": due.session}, recorded).skipped)


def _is_behind(folder: Folder, name: str, path: str) -> bool:
    try:
        with File(path) as file:
            if folder.is_known_prefix(name, file.signature):
                return False
            growth = Growth(file, folder.cursor(name), thorough=True)
            return bool(growth.unread and next(growth.new_lines(file.size + (1 << 30)), b""))
    except Missing:
        return False


def _side_file_is_behind(folder: Folder, relative: str, path: str) -> bool:
    known = folder.books()["sources"].get(state.digest(relative), {})
    name = known.get("name", claude.copy_name(relative))
    if name in folder.manifest().get("left_out", {}):
        return False
    try:
        with File(path) as file:
            if claude.grows(relative) and is_readable_by_lines(file):
                return _is_behind(folder, name, path)
            head = file.read(0, 8192)
    except Missing:
        return False
    return known.get("signature") != file.signature and (encoding.is_image(head) or not encoding.is_binary(head))
