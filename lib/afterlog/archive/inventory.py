"""What one place holds of a session: its manifest, and the size, digests and line count of every file."""

from __future__ import annotations

from hashlib import sha256

from ..agents.placeholder import landmarks
from ..base.lines import each_line
from . import check, layout
from .segments import Segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from .folder import Folder
    from .schema import Manifest, Measure

    Watch = Callable[[str, Iterable[bytes]], Iterable[bytes]]


_ID_OR_TIME = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9]{4}-[0-9-]{5}T[0-9:.]{8,15}Z"


class Inventory:
    def __init__(self, manifest: Manifest | None = None, files: dict[str, Measure] | None = None) -> None:
        self.manifest, self.files = manifest, files or {}
        self.flaws: dict[str, check.Flaw] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Inventory) and (self.manifest, self.files) == (other.manifest, other.files)

    @property
    def cleaned_at(self) -> str:
        return str(self.manifest and self.manifest.get("cleaned_at") or "")

    @property
    def captured_at(self) -> str:
        return str(self.manifest and self.manifest.get("captured_at") or "")

    @property
    def rescrubbed_values(self) -> set[str]:
        return set(self.manifest.get("rescrubbed_values", [])) if self.manifest else set()


def measure(content: Iterable[bytes], name: str = "") -> Measure:
    segments = Segments()
    if not layout.is_main_transcript(name):
        lines = sum(chunk.count(b"\n") for chunk in segments.passing(content))
        return {"size": segments.size, "sha256": segments.digests(), "lines": lines}
    digest, lines = outline(each_line(segments.passing(content)))
    return {"size": segments.size, "sha256": segments.digests(), "lines": lines, "outline": digest}


def outline(lines: Iterable[bytes]) -> tuple[str, int]:
    """Digests the records' ids and times, and counts them. No rescrub changes either, so they identify a history."""
    import re

    digest, count, is_landmark = sha256(), 0, re.compile(_ID_OR_TIME).fullmatch
    for line in (line for line in lines if line.endswith(b"\n")):
        digest.update(" ".join(filter(is_landmark, landmarks(line))).encode() + b"\n")
        count += 1
    return digest.hexdigest(), count


def survey(folder: Folder, watch: Watch | None = None) -> Inventory:
    """Takes stock of the files that travel. watch is handed the content of each that is known to be redacted."""
    return check.settled(folder, lambda manifest: _survey(folder, manifest, watch), lambda found: not found.flaws)


def _survey(folder: Folder, manifest: Manifest | None, watch: Watch | None) -> Inventory:
    listed, left_out = check.listed_in(manifest), manifest["left_out"] if manifest else {}
    inventory = Inventory(manifest.copy() if manifest else None)
    if inventory.manifest:
        inventory.manifest.pop("pushed", None)
    for name in sorted({*folder.names(), *listed} - {layout.TRACE}):
        if name in listed or name not in left_out:

            def watched(content: Iterable[bytes], name: str = name) -> Measure:
                return measure(watch(name, content) if watch and not folder.is_foreign(name) else content, name)

            found, flaw = check.examine(folder, name, listed.get(name), watched)
            if found:
                inventory.files[name] = found
            if flaw:
                inventory.flaws[name] = flaw
    return inventory
