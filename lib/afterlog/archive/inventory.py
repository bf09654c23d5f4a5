"""What one place holds of a session: its manifest, and the size, digests and line count of every file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256

from ..agents.placeholder import links
from ..base import dirs, ids, jsonio
from ..base.errors import Refused
from ..base.files import Missing
from ..base.jsonio import Json
from ..base.lines import each_line
from ..fleet import names
from . import layout
from .folder import Folder, is_whole, require_known_format
from .manifest import entry as manifest_entry
from .manifest import total_redactions
from .segments import Segments

INVENTORY = "pushed"  # the member that a pushed manifest gains
MAX_MANIFEST = 64 << 20
_ATTEMPTS = 5
_ID_OR_TIME = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9]{4}-[0-9-]{5}T[0-9:.]{8,15}Z")


class Damaged(Refused):
    def __init__(self, fault: str) -> None:
        super().__init__(f"its manifest on the remote {fault}")


@dataclass
class Holding:
    manifest: Json = field(default_factory=dict)
    files: dict[str, Json] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict, compare=False)  # files that are not as afterlog left them

    @property
    def cleaned_at(self) -> str:
        return str(self.manifest.get("cleaned_at") or "")

    def dumps(self) -> bytes:
        return jsonio.dumps({**self.manifest, INVENTORY: self.files}) + b"\n"


def entry(content: Iterable[bytes], name: str = "") -> Json:
    segments = Segments()
    if layout.is_main_transcript(name):
        found = outline(each_line(segments.passing(content)))
    else:
        found = {"lines": sum(chunk.count(b"\n") for chunk in segments.passing(content))}
    return {"size": segments.size, "sha256": segments.digests(), **found}


def outline(lines: Iterable[bytes]) -> Json:
    """A digest of the records' ids and times, which no rescrub changes: it tells one history from another."""
    digest, count = sha256(), 0
    for line in (line for line in lines if line.endswith(b"\n")):
        fields = (str(value) for name, value in links(line).items() if name in ("uuid", "timestamp"))
        digest.update(" ".join(filter(_ID_OR_TIME.fullmatch, fields)).encode() + b"\n")
        count += 1
    return {"lines": count, "outline": digest.hexdigest()}


def agrees(listed: Json, found: Json) -> bool:
    return all(listed.get(member) == found.get(member) for member in ("size", "sha256"))


def parse(content: bytes, session: str) -> Holding:
    """A manifest from a remote, of which nothing is taken on trust."""
    manifest = jsonio.record(content) or {}
    require_known_format(manifest)
    files, values = manifest.pop(INVENTORY, None), manifest.get("rescrubbed_values", [])
    if not (
        manifest.get("format") == layout.FORMAT
        and (session == ids.SHARED_FOLDER or _describes(manifest, session))
        and isinstance(manifest.get("cleaned_at", ""), str)
        and isinstance(values, list)
        and all(isinstance(value, str) for value in values)
        and isinstance(files, dict)
        and all(map(_is_entry, files.values()))
    ):
        raise Damaged("is damaged, or was not written by afterlog push")
    for name, fault in names.unfit(files).items():
        raise Damaged(f"lists '{name[:100]}', and {fault}")
    if session != ids.SHARED_FOLDER and not all(agrees(e, files.get(n, {})) for n, e in manifest["files"].items()):
        raise Damaged("contradicts itself")
    return Holding(manifest, files)


def _describes(manifest: Json, session: str) -> bool:
    if not is_whole(manifest) or manifest.get("session_id") != session:
        return False
    try:
        for listed in manifest["files"].values():
            manifest_entry(Segments(), listed)
        total_redactions(manifest)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False
    return True


def _is_entry(value: object) -> bool:
    kinds = {name: type(member) for name, member in jsonio.members(value).items()}
    return kinds.pop("outline", str) is str and kinds == {"size": int, "sha256": list, "lines": int}


def survey(folder: Folder, copy_to: str = "") -> Holding:
    """The folder as of one commit. Takes no lock, so it starts again if a file is replaced under it."""
    for _ in range(_ATTEMPTS):
        folder.refresh()
        before = folder.manifest(), folder.books()
        holding = _survey(folder, before[0], copy_to)
        folder.refresh()
        if not holding.faults or before == (folder.manifest(), folder.books()):
            break
    return holding


def _survey(folder: Folder, manifest: Json, copy_to: str) -> Holding:
    holding = Holding({name: value for name, value in manifest.items() if name != INVENTORY})
    listed = manifest.get("files", {}) | jsonio.members(manifest.get(INVENTORY))
    for name in sorted({*folder.names(), *listed} - {layout.TRACE}):
        if name not in listed and name in manifest.get("left_out", {}):
            continue
        try:
            if not layout.is_safe(name):
                raise Missing("no such file")
            with folder.open(name) as file:
                is_foreign = folder.is_foreign(name)
                # A capture may have added to it since the manifest was read.
                size = listed[name]["size"] if name in listed and not is_foreign else file.size
                content = file.chunks(0, min(size, file.size))
                holding.files[name] = entry(_copying(content, f"{copy_to}/{name}") if copy_to else content, name)
        except Missing:
            holding.faults[name] = "missing"
            continue
        if is_foreign:
            holding.faults[name] = "something else has written to it, so it may not be redacted"
        elif name in listed and not agrees(listed[name], holding.files[name]):
            holding.faults[name] = "its digest does not match the manifest"
        elif name not in listed and not layout.is_ledger(name):
            holding.faults[name] = "not in the manifest"
    return holding


def _copying(content: Iterable[bytes], path: str) -> Iterator[bytes]:
    dirs.make(os.path.dirname(path))
    with open(path, "wb") as file:
        for chunk in content:
            file.write(chunk)
            yield chunk
