"""What the user has said of a credential: that it is rotated, or that it is no secret. Each is kept by fingerprint."""

from __future__ import annotations

from . import notes
from .base import clock
from .base.jsonio import Json, members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from .schema import Mark

ROTATED, NOT_SECRET = "rotated", "not-secret"
_ALL = ""


def every() -> dict[str, Mark]:
    """Gives the marks, by fingerprint."""
    return members(notes.MARKS.get(_ALL).get("marks"))


def not_secrets() -> set[str]:
    return {digest for digest, entry in every().items() if entry["mark"] == NOT_SECRET}


def put(fingerprints: Collection[str], mark: str | None) -> bool:
    """Marks credentials, or with None takes their marks away. Says whether that worked."""

    def changed(note: Json) -> Json:
        kept = {digest: entry for digest, entry in members(note.get("marks")).items() if digest not in fingerprints}
        return {"marks": kept | {digest: {"mark": mark, "at": clock.stamp()} for digest in fingerprints if mark}}

    return notes.MARKS.update(_ALL, changed)
