"""Checks a folder against its manifest, for verify, push and pull alike."""

from __future__ import annotations

from ..base.files import Missing
from . import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeVar

    from .folder import Folder
    from .schema import Digest, Manifest

    Found = TypeVar("Found")
    Measured = TypeVar("Measured", bound=Digest)


_ATTEMPTS = 5


class Flaw:
    """How a file is not as afterlog left it."""

    def __init__(self, text: str, is_foreign: bool = False, sweep_mends: bool = False) -> None:
        self.text, self.is_foreign, self.sweep_mends = text, is_foreign, sweep_mends


def agrees(one: Digest, other: Digest) -> bool:
    return (one["size"], one["sha256"]) == (other["size"], other["sha256"])


def listed_in(manifest: Manifest | None) -> dict[str, Digest]:
    """Gives the files that a manifest vouches for. That of a pulled copy lists the ledgers too."""
    return {**manifest.get("pushed", {}), **manifest["files"]} if manifest else {}


def settled(folder: Folder, look: Callable[[Manifest | None], Found], is_sound: Callable[[Found], bool]) -> Found:
    """Looks at a folder as of one commit. Readers take no lock, so a flaw counts only if nothing changed meanwhile."""
    for _ in range(_ATTEMPTS):
        folder.refresh()
        before = folder.manifest(), folder.books()
        found = look(before[0])
        folder.refresh()
        if is_sound(found) or before == (folder.manifest(), folder.books()):
            break
    return found


def examine(
    folder: Folder, name: str, listed: Digest | None, measure: Callable[[Iterable[bytes]], Measured]
) -> tuple[Measured | None, Flaw | None]:
    """Has measure read one file, and compares its answer with what the manifest lists, if anything."""
    if not layout.is_safe(name):
        return None, Flaw("missing")
    try:
        with folder.open(name) as file:
            is_foreign = folder.is_foreign(name)
            if listed and not is_foreign and _has_grown(folder, name, listed, file.size):
                file.size = listed["size"]
            found = measure(file.chunks(0, file.size))
    except Missing:
        return None, Flaw("missing")
    return found, _flaw(name, listed, found, is_foreign)


def _has_grown(folder: Folder, name: str, listed: Digest, size: int) -> bool:
    """Says whether a capture has added to a file since the manifest was read."""
    return (
        isinstance(listed["size"], int) and size > listed["size"] and listed_in(folder.manifest()).get(name) != listed
    )


def _flaw(name: str, listed: Digest | None, found: Digest, is_foreign: bool) -> Flaw | None:
    if not listed and not (layout.is_from_events(name) or name in layout.SHARED_LEDGERS):
        return Flaw("not in the manifest", is_foreign, sweep_mends=True)
    if listed and found["size"] != listed["size"]:
        return Flaw(f"has {found['size']} bytes, and the manifest says {listed['size']}", is_foreign)
    if listed and not agrees(found, listed):
        return Flaw("its digest does not match the manifest", is_foreign)
    if is_foreign:
        return Flaw("something else has written to it", is_foreign, sweep_mends=True)
    return None
