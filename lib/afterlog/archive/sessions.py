"""The archive's sessions, for the commands that read it."""

from __future__ import annotations

import os

from .. import clock, ids
from ..errors import Refused
from ..jsonio import Json
from . import bindings, layout, manifest
from .folder import Folder
from .item import Outline

_SUMMARY = (
    "agent",
    "host",
    "user",
    "title",
    "cwd",
    "root_commit",
    "shallow",
    "started_at",
    "updated_at",
    "captured_at",
    "team",
    "episode",
)
_MAX_CANDIDATES = 10


def folders(root: str) -> list[Folder]:
    try:
        names = sorted(entry.name for entry in os.scandir(root) if entry.is_dir(follow_symlinks=False))
    except (FileNotFoundError, NotADirectoryError):
        return []
    # On a shared root, other users' folders may be closed to us.
    return [
        Folder(root, name) for name in names if ids.is_valid(name) and os.access(f"{root}/{name}", os.R_OK | os.X_OK)
    ]


def resolve(prefix: str, known: list[str]) -> str:
    """Any unique prefix names a session."""
    matches = [prefix] if prefix in known else sorted({name for name in known if prefix and name.startswith(prefix)})
    if not matches:
        raise Refused(f"no session's id begins with '{prefix}'; see afterlog list")
    if len(matches) > 1:
        more = f" and {len(matches) - _MAX_CANDIDATES} more" if len(matches) > _MAX_CANDIDATES else ""
        raise Refused(f"'{prefix}' could be any of {', '.join(matches[:_MAX_CANDIDATES])}{more}")
    return matches[0]


def find(root: str, prefix: str) -> Folder:
    if ids.is_valid(prefix) and os.path.isdir(os.path.join(root, prefix)):
        return Folder(root, prefix)
    return Folder(root, resolve(prefix, [folder.name for folder in folders(root)]))


def summary(folder: Folder) -> Json | None:
    """None if the session has no copy yet."""
    record = folder.manifest()
    size = folder.size(layout.TRANSCRIPT)
    if size is None:
        return None
    if not record.get("updated_at"):
        record = _without_manifest(folder, record)
    fields = {name: record.get(name) for name in _SUMMARY}
    if "team" not in record:  # the lines may be another hook's
        fields |= bindings.labels(bindings.read(folder))
    return {"session_id": folder.name, **fields, "bytes": size, "redactions": record.get("redactions")}


def _without_manifest(folder: Folder, record: Json) -> Json:
    """Another hook made this copy, or our manifest is lost."""
    record = {"agent": "claude", "cwd": None, "title": None, "started_at": None, "redactions": 0, **record}
    if cursor := folder.cursor(layout.TRANSCRIPT):
        facts, record["redactions"] = cursor.facts, sum(cursor.entry.get("redactions", {}).values())
    else:
        facts = Outline.of(record["agent"], folder.content(layout.TRANSCRIPT), with_responses=False).facts
    modified = clock.stamp(os.lstat(folder.locate(layout.TRANSCRIPT)).st_mtime)
    manifest.apply_facts(record, {"modified_at": modified, **facts})
    return record
