"""Recent strings that held nothing. A tool's output often stands twice in its record, and again in later ones."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .memory import Memory

# A string, its depth, what the one before it carried over, and whether it lay under base64.
Occurrence = tuple[bytes, int, str, bool]

_ROOM = 2 << 20  # bytes
_ENTRY_SIZE = 200


class Harmless:
    def __init__(self) -> None:
        self.carries: dict[Occurrence, str] = {}  # what each leaves for the next string
        self._size = 0
        self._known: tuple[Memory | None, int] = None, 0

    def check_against(self, memory: Memory | None) -> None:
        """Forgets all the strings if there are other values to look for now."""
        known = (memory, len(memory)) if memory else (None, 0)
        if known != self._known:
            self._known, self.carries, self._size = known, {}, 0

    def add(self, occurrence: Occurrence, carry: str) -> None:
        size = len(occurrence[0]) + _ENTRY_SIZE
        if size > _ROOM:
            return
        self.carries[occurrence] = carry
        self._size += size
        if self._size > _ROOM:
            self.carries, self._size = {occurrence: carry}, size
