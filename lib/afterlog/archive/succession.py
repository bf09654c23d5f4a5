"""Whether one copy holds all of another, and so may take its place.

It does if it goes on from the other, or keeps it as a version, or is a small JSON file that was only refined.
store has the bytes of both. Push and pull have one side's bytes and only the inventory of the other.
"""

from __future__ import annotations

from itertools import islice

from ..base import jsonio, markers
from ..base.lines import each_line
from . import layout
from .check import agrees
from .inventory import Inventory, outline
from .segments import Segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..base.files import Readable
    from .compare import Overlap
    from .schema import Measure

    Opener = Callable[[str], Readable]


_MAX_REFINED = 1 << 20


def may_replace(name: str, old: Readable, new: Readable, overlap: Overlap) -> bool:
    """Says whether new can be the copy with no version kept of old."""
    return overlap.loses_nothing or (_may_be_refined(name, max(old.size, new.size)) and _is_refined(old, new))


def _may_be_refined(name: str, size: int) -> bool:
    """Knows the small JSON files that the agent replaces as it goes."""
    return name.endswith(".json") and not layout.is_version(name) and size <= _MAX_REFINED


def _is_refined(old: Readable, new: Readable) -> bool:
    """Says whether new only adds members, or flips switches."""
    before, after = (jsonio.record(b"".join(file.chunks())) for file in (old, new))
    if before is None or after is None:
        return False
    return all(name in after and (after[name] == value or value is False) for name, value in before.items())


def supersedes(new: Inventory, old: Inventory, open_new: Opener) -> bool:
    return not (misses_a_rescrub(new, old) or lacking(new, old, open_new))


def misses_a_rescrub(new: Inventory, old: Inventory) -> bool:
    """Says whether new may hold what was taken out of old."""
    return new.cleaned_at < old.cleaned_at or not new.rescrubbed_values >= old.rescrubbed_values


def lacking(new: Inventory, old: Inventory, open_new: Opener) -> list[str]:
    """Lists the files of old that hold something which new does not."""
    is_cleaner = new.cleaned_at > old.cleaned_at and _has_history_of(new, old, open_new)

    def holds(name: str, earlier: Measure) -> bool:
        later = new.files[name]
        if agrees(later, earlier):
            return True
        if is_cleaner:  # masking changes any byte, but never the number of lines
            return later["lines"] >= earlier["lines"]
        if later["size"] <= earlier["size"]:
            return False
        with open_new(name) as file:
            return Segments.resume(file, earlier["size"], earlier["sha256"]) is not None

    lost = [
        name
        for name, earlier in old.files.items()
        if not (_is_replaced(name, new, old) or any(holds(heir, earlier) for heir in _heirs(name, new)))
    ]
    # A rescrub masks names too. Nothing says which became which, as that would keep the old name.
    gone = {name for name in lost if name not in new.files}
    masked = [name for name in new.files if name not in old.files and markers.START in name]
    return [name for name in lost if name not in gone] if is_cleaner and len(gone) <= len(masked) else lost


def _has_history_of(new: Inventory, old: Inventory, open_new: Opener) -> bool:
    """Tells a cleaned copy from one that went another way, which may have as many lines and a later rescrub too."""

    def begins_with(name: str, earlier: Measure) -> bool:
        if new.files[name]["lines"] < earlier["lines"]:
            return False
        with open_new(name) as file:
            found, _ = outline(islice(each_line(file.chunks(0, file.size)), max(0, earlier["lines"])))
        return found == earlier["outline"]

    return all(
        any(begins_with(heir, earlier) for heir in _heirs(name, new))
        for name, earlier in old.files.items()
        if "outline" in earlier and not any(agrees(new.files[heir], earlier) for heir in _heirs(name, new))
    )


def _heirs(name: str, inventory: Inventory) -> Iterator[str]:
    """Gives the file itself, and its versions."""
    if name in inventory.files:
        yield name
    yield from layout.versions(name, inventory.files.__contains__)


def _is_replaced(name: str, new: Inventory, old: Inventory) -> bool:
    """Says whether it is a file that capture has replaced without keeping a version."""
    if name not in new.files:
        return False
    if name == layout.RESPONSES:  # merged anew after a rewrite
        return new.files[name]["lines"] >= old.files[name]["lines"]
    is_refined = _may_be_refined(name, old.files[name]["size"]) and new.captured_at > old.captured_at
    return layout.is_snapshot(name) or is_refined
