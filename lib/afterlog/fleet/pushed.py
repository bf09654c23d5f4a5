"""A manifest as it is on a remote: the archive's own, and in `pushed` the measure of every file."""

from __future__ import annotations

from typing import Any

from ..archive import layout
from ..archive.check import agrees
from ..archive.folder import as_manifest, require_known_format
from ..archive.inventory import Inventory
from ..archive.manifest import entry, total_redactions
from ..archive.segments import Segments
from ..base import ids, jsonio
from ..base.errors import Refused
from . import names

MAX_BYTES = 64 << 20


class DamagedManifest(Refused):
    def __init__(self, fault: str) -> None:
        super().__init__(f"its manifest on the remote {fault}")


def dumps(inventory: Inventory) -> bytes:
    return jsonio.dumps({**(inventory.manifest or {}), "pushed": inventory.files}) + b"\n"


def parse(content: bytes, session: str) -> Inventory:
    """Reads a manifest from a remote, of which nothing is taken on trust."""
    manifest: Any = jsonio.record(content) or {}
    require_known_format(manifest)
    files, values = manifest.pop("pushed", None), manifest.get("rescrubbed_values", [])
    if not (
        manifest.get("format") == layout.FORMAT
        and (session == ids.SHARED_FOLDER or _describes(manifest, session))
        and isinstance(manifest.get("cleaned_at", ""), str)
        and isinstance(values, list)
        and all(isinstance(value, str) for value in values)
        and isinstance(files, dict)
        and all(map(_is_measure, files.values()))
    ):
        raise DamagedManifest("is damaged, or was not written by afterlog push")
    for name, fault in names.unfit(files).items():
        raise DamagedManifest(f"lists '{name[:100]}', and {fault}")
    if session != ids.SHARED_FOLDER and not all(
        n in files and agrees(e, files[n]) for n, e in manifest["files"].items()
    ):
        raise DamagedManifest("contradicts itself")
    return Inventory(manifest, files)


def _describes(record: object, session: str) -> bool:
    manifest = as_manifest(record)
    if not manifest or manifest.get("session_id") != session:
        return False
    try:
        for listed in manifest["files"].values():
            entry(Segments(), listed)
        total_redactions(manifest)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False
    return True


def _is_measure(value: object) -> bool:
    kinds = {name: type(member) for name, member in jsonio.members(value).items()}
    return kinds.pop("outline", str) is str and kinds == {"size": int, "sha256": list, "lines": int}
