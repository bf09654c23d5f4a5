"""What `afterlog install` did to a settings file or an extension, that the file alone does not tell."""

from __future__ import annotations

from . import notes

TYPE_CHECKING = False
if TYPE_CHECKING:  # a hook's sweep reads receipts, and `typing` is slow to load
    from typing import TypedDict

    class Receipt(TypedDict, total=False):
        """It is kept with only the fields that are not false or empty."""

        agent: str
        home: str
        scripts: list[str]  # ours that the hooks run, by which they are known after afterlog has moved
        created: bool  # the file was not there before
        older_hooks_in: str | None  # the backup in which they are still on
        git_guard: bool  # install turned it on
        shield: bool  # likewise


def of(path: str) -> Receipt:
    return notes.INSTALLS.get(path)  # type: ignore[return-value]


def every() -> list[Receipt]:
    return notes.INSTALLS.all()  # type: ignore[return-value]


def add(path: str, receipt: Receipt) -> None:
    """Keeps what an earlier run did and this one did not, since uninstall must undo both."""
    notes.INSTALLS.put(path, notes.INSTALLS.get(path) | {name: value for name, value in receipt.items() if value})


def drop(path: str) -> None:
    notes.INSTALLS.drop(path)
