"""The archive's sessions, for the commands that read it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import cast

from ..base import ids
from ..base.errors import Refused
from ..base.jsonio import Json
from ..caches import Memo
from . import bindings, description, layout, tombstones
from .folder import INTENT, Folder
from .schema import Labels, Manifest, Summary

_TEXTS = (
    "agent",
    "host",
    "user",
    "title",
    "cwd",
    "root_commit",
    "started_at",
    "updated_at",
    "captured_at",
    "team",
    "episode",
)
_SHOWN_BY_COPY = ("agent", "title", "cwd", "started_at", "updated_at", "redactions", "branches")
_MAX_CANDIDATES = 10


def _subfolders(path: str) -> list[str]:
    try:
        return sorted(entry.name for entry in os.scandir(path) if entry.is_dir(follow_symlinks=False))
    except (FileNotFoundError, NotADirectoryError):
        return []


def all_names(root: str) -> list[str]:
    """Lists the folders that are named as a session is. A link is none."""
    return list(filter(ids.is_valid, _subfolders(root)))


def names(root: str) -> list[str]:
    """Lists the sessions' ids, but for other users' folders that are closed to us."""
    return [name for name in all_names(root) if os.access(f"{root}/{name}", os.R_OK | os.X_OK)]


def folders(root: str) -> list[Folder]:
    return [Folder(root, name) for name in names(root)]


def roots(root: str) -> list[str]:
    """Lists the root, and one like it for each host and user that a pull has brought."""
    hosts = (f"{root}/{layout.FLEET}/{host}" for host in _subfolders(f"{root}/{layout.FLEET}"))
    return [root, *(f"{host}/{user}" for host in hosts for user in _subfolders(host))]


def everywhere(root: str) -> dict[str, list[str]]:
    """Finds each session that is not forgotten, and the roots that hold it."""
    found: dict[str, list[str]] = {}
    own = tombstones.sessions(root)
    for holder in roots(root):
        forgotten = own | tombstones.sessions(holder)
        for name in names(holder):
            if name not in forgotten:
                found.setdefault(name, []).append(holder)
    return found


def is_own(path: str) -> bool:
    return os.lstat(path).st_uid == os.geteuid()


def is_abandoned(path: str) -> bool:
    """Knows the folder of a first commit that was cut off. It holds no session, but may hold staged text."""
    if os.path.lexists(f"{path}/{layout.MANIFEST}") or not os.path.lexists(f"{path}/{layout.LOCK}"):
        return False
    files = (os.path.relpath(f"{parent}/{name}", path) for parent, _, found in os.walk(path) for name in found)
    return all(name in (layout.LOCK, INTENT) or _is_staged(name) for name in files)


def _is_staged(name: str) -> bool:
    return os.path.dirname(name) == layout.STAGING and os.path.basename(name).isdigit()


def is_session(folder: Folder) -> bool:
    return any(name == layout.MANIFEST or layout.marks_a_session(name) for name in os.listdir(folder.path))


def resolve(prefix: str, known: Iterable[str]) -> str:
    """Gives the session that a unique prefix names."""
    matches = sorted({name for name in known if prefix and name.startswith(prefix)})
    if not matches:
        raise Refused(f"no session's id begins with '{prefix}'; see afterlog list")
    if len(matches) > 1 and prefix not in matches:
        more = f" and {len(matches) - _MAX_CANDIDATES} more" if len(matches) > _MAX_CANDIDATES else ""
        raise Refused(f"'{prefix}' could be any of {', '.join(matches[:_MAX_CANDIDATES])}{more}")
    return matches[0]


def summary(folder: Folder, only_sound: bool = False, memo: Memo | None = None) -> Summary:
    """Describes a session, whether or not it has a manifest. only_sound: refuse a copy that was cut or removed."""
    return summary_by(folder, folder.manifest(), only_sound, memo)


def summary_by(folder: Folder, found: Manifest | None, only_sound: bool, memo: Memo | None) -> Summary:
    """Describes a session by a manifest that the caller has just read."""
    size = folder.size(layout.TRANSCRIPT)
    if only_sound and (damage := folder.damage(found, size)):
        raise Refused(f"{damage}; to mend it or keep what is left, run: {folder.remedy}")
    record: Json = dict(found or {})
    marks: Json = {}
    if not (found and description.is_current(found)) and (size is not None or (found and found["files"])):
        current, has_conversation = description.described(folder, found, memo)
        record |= {name: value for name, value in current.items() if name in _SHOWN_BY_COPY}
        if not has_conversation:
            marks["is_silent"] = True
        elif size is None and layout.TRANSCRIPT not in current["files"]:
            size = 0  # only its subagents are left
    if "team" not in record and os.access(folder.join(layout.BINDINGS), os.F_OK):  # the lines may be another hook's
        bindings.label(cast("Labels", record), bindings.read(folder))
    texts = {name: value if isinstance(value := record.get(name), str) else None for name in _TEXTS}
    branches = list(map(str, listed)) if isinstance(listed := record.get("branches"), list) else []
    marks |= {"branch": branches[-1] if branches else None, "branches": branches}
    counts = {"shallow": record.get("shallow"), "bytes": size, "redactions": record.get("redactions")}
    return cast("Summary", {"session_id": folder.name, **texts, **marks, **counts})
