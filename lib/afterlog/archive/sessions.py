"""The archive's sessions, for the commands that read it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ..base import clock, ids
from ..base.errors import Refused
from ..base.jsonio import Json
from . import layout, manifest, tombstones
from .folder import Folder

_TEXTS = ("agent", "host", "user", "title", "cwd", "root_commit", "started_at", "updated_at", "captured_at")
_MAX_CANDIDATES = 10


def _subfolders(path: str) -> list[str]:
    try:
        return sorted(entry.name for entry in os.scandir(path) if entry.is_dir(follow_symlinks=False))
    except (FileNotFoundError, NotADirectoryError):
        return []


def names(root: str) -> list[str]:
    """On a shared root, other users' folders may be closed to us."""
    found = (name for name in _subfolders(root) if ids.is_valid(name))
    return [name for name in found if os.access(f"{root}/{name}", os.R_OK | os.X_OK)]


def folders(root: str) -> list[Folder]:
    return [Folder(root, name) for name in names(root)]


def roots(root: str) -> list[str]:
    """The root, and one like it for each host and user that a pull has brought."""
    hosts = (f"{root}/{layout.FLEET}/{host}" for host in _subfolders(f"{root}/{layout.FLEET}"))
    return [root, *(f"{host}/{user}" for host in hosts for user in _subfolders(host))]


def everywhere(root: str) -> dict[str, list[str]]:
    """Each session's id, and the roots that hold it."""
    found: dict[str, list[str]] = {}
    own = tombstones.sessions(root)
    for holder in roots(root):
        forgotten = own | tombstones.sessions(holder)
        for name in names(holder):
            if name not in forgotten:
                found.setdefault(name, []).append(holder)
    return found


def is_session(folder: Folder) -> bool:
    return any(name == layout.MANIFEST or layout.marks_a_session(name) for name in os.listdir(folder.path))


def resolve(prefix: str, known: Iterable[str]) -> str:
    """Any unique prefix names a session."""
    matches = sorted({name for name in known if prefix and name.startswith(prefix)})
    if not matches:
        raise Refused(f"no session's id begins with '{prefix}'; see afterlog list")
    if len(matches) > 1 and prefix not in matches:
        more = f" and {len(matches) - _MAX_CANDIDATES} more" if len(matches) > _MAX_CANDIDATES else ""
        raise Refused(f"'{prefix}' could be any of {', '.join(matches[:_MAX_CANDIDATES])}{more}")
    return matches[0]


def summary(folder: Folder, only_sound: bool = False) -> Json:
    """Its `bytes` is None if the session has no copy yet."""
    record, size = folder.manifest(), folder.size(layout.TRANSCRIPT)
    if only_sound and (damage := folder.damage(record, size)):
        raise Refused(f"{damage}; to mend it or keep what is left, run: {folder.remedy}")
    if size is not None and not record.get("updated_at"):
        record = _without_manifest(folder, record)
    if "team" not in record and os.access(folder.join(layout.BINDINGS), os.F_OK):  # the lines may be another hook's
        from . import bindings

        record |= bindings.labels(bindings.read(folder))
    texts = {
        name: value if isinstance(value := record.get(name), str) else None for name in (*_TEXTS, "team", "episode")
    }
    counts = {"bytes": size, "redactions": record.get("redactions")}
    return {"session_id": folder.name, **texts, "shallow": record.get("shallow"), **counts}


def _without_manifest(folder: Folder, record: Json) -> Json:
    """Another hook made this copy, or our manifest is lost."""
    from ..store.item import Outline

    record = {"agent": "claude", "cwd": None, "title": None, "started_at": None, "redactions": 0, **record}
    if cursor := folder.cursor(layout.TRANSCRIPT):
        facts, record["redactions"] = cursor.facts, sum(cursor.entry.get("redactions", {}).values())
    else:
        facts = Outline.of(record["agent"], folder.content(layout.TRANSCRIPT), with_responses=False).facts
    modified = clock.stamp(os.lstat(folder.locate(layout.TRANSCRIPT)).st_mtime)
    manifest.apply_facts(record, {"modified_at": modified, **facts})
    return record
