"""Takes back changes to a large table at the cost of those changes. A copy for each file would be quadratic."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ABSENT = object()


class UndoableDict(dict[str, "Any"]):
    """A dict that can undo what has been assigned and popped since its savepoint."""

    def __init__(self, entries: dict[str, Any]) -> None:
        super().__init__(entries)
        self._before: dict[str, Any] = {}

    def __setitem__(self, key: str, value: Any) -> None:
        self._before.setdefault(key, self.get(key, _ABSENT))
        super().__setitem__(key, value)

    def pop(self, key: str, *default: Any) -> Any:
        self._before.setdefault(key, self.get(key, _ABSENT))
        return super().pop(key, *default)

    def savepoint(self) -> None:
        self._before = {}

    def restore(self) -> None:
        for key, value in self._before.items():
            if value is _ABSENT:
                super().pop(key, None)
            else:
                super().__setitem__(key, value)
