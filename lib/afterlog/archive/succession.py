"""Whether one holding of a session may take another's place. Push and pull ask the same question."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from ..base.files import Readable
from ..base.jsonio import Json
from ..base.lines import each_line
from . import layout
from .inventory import Holding, agrees, outline
from .segments import Segments

Opener = Callable[[str], Readable]
MARKER = "[REDACTED:"
_SMALL = 1 << 20


def supersedes(new: Holding, old: Holding, open_new: Opener) -> bool:
    return not (misses_a_rescrub(new, old) or lacking(new, old, open_new))


def misses_a_rescrub(new: Holding, old: Holding) -> bool:
    """Then new may hold what was taken out of old."""
    values = [set(holding.manifest.get("rescrubbed_values", [])) for holding in (new, old)]
    return new.cleaned_at < old.cleaned_at or not values[0] >= values[1]


def lacking(new: Holding, old: Holding, open_new: Opener) -> list[str]:
    """The files of old that hold something which new does not."""
    is_cleaner = new.cleaned_at > old.cleaned_at and _has_history_of(new, old, open_new)

    def holds(name: str, earlier: Json) -> bool:
        later = new.files[name]
        if agrees(later, earlier):
            return True
        if is_cleaner:  # masking changes any byte, but never the number of lines
            return bool(later["lines"] >= earlier["lines"])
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
    masked = [name for name in new.files if name not in old.files and MARKER in name]
    return [name for name in lost if name not in gone] if is_cleaner and len(gone) <= len(masked) else lost


def _has_history_of(new: Holding, old: Holding, open_new: Opener) -> bool:
    """A copy that went another way may have as many lines, and a later rescrub too."""

    def begins_with(name: str, earlier: Json) -> bool:
        with open_new(name) as file:
            found = outline(islice(each_line(file.chunks(0, file.size)), max(0, earlier["lines"])))
        return bool(found["outline"] == earlier["outline"])

    return all(
        any(begins_with(heir, earlier) for heir in _heirs(name, new) if not _is_shorter(new.files[heir], earlier))
        for name, earlier in old.files.items()
        if "outline" in earlier and not any(agrees(new.files[heir], earlier) for heir in _heirs(name, new))
    )


def _is_shorter(one: Json, other: Json) -> bool:
    return bool(one["lines"] < other["lines"])


def _heirs(name: str, holding: Holding) -> Iterator[str]:
    """The file itself, and its versions."""
    if name in holding.files:
        yield name
    number = 1
    while (version := layout.version_name(name, number)) in holding.files:
        yield version
        number += 1


def is_snapshot(name: str) -> bool:
    """Each event replaces it, and a ledger keeps them all."""
    return layout.is_ledger(name) and not name.startswith(("_claude_", layout.BINDINGS))


def _is_replaced(name: str, new: Holding, old: Holding) -> bool:
    """Is it a file that capture replaces without keeping a version?"""
    if name not in new.files:
        return False
    if name == layout.RESPONSES:  # merged anew after a rewrite
        return bool(new.files[name]["lines"] >= old.files[name]["lines"])
    is_later = str(new.manifest.get("captured_at") or "") > str(old.manifest.get("captured_at") or "")
    is_refined = name.endswith(".json") and not name.startswith(layout.VERSIONS) and old.files[name]["size"] <= _SMALL
    return is_snapshot(name) or (is_refined and is_later)
