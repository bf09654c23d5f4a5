"""The images in a session's records. They are known by their content, so that no agent's shape matters."""

from __future__ import annotations

from collections.abc import Iterator

from ..agents.records import timestamp
from ..base import jsonio
from ..base.jsonio import Json
from ..history.conversation import files
from ..history.session import Session
from ..redaction.jsonwalk import IMAGE, IMAGE_STARTS
from ..redaction.patterns import regex


class Pictures:
    def __init__(self, session: Session) -> None:
        self._files = {file.shown: file for file in files(session)}
        self._found: dict[str, dict[str | None, list[str]]] = {}  # by file, and by their message's time

    def take(self, name: str, at: str | None) -> list[str]:
        """Gives a message's images as data URLs, once."""
        if name not in self._found:
            self._found[name] = self._read(name)
        return list(dict.fromkeys(self._found[name].pop(at, []))) if at else []

    def _read(self, name: str) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        starts = [start.encode() for start in IMAGE_STARTS]
        file = self._files.get(name)
        for line in file.holder.folder.lines(file.name) if file else ():
            if any(start in line for start in starts):
                for at, url in _images(jsonio.padded_record(line) or {}):
                    found.setdefault(at, []).append(url)
        return found


def _images(record: Json) -> Iterator[tuple[str | None, str]]:
    """Gives each with the time of the nearest object around it that has one."""
    pending: list[tuple[object, str | None]] = [(record, None)]
    while pending:
        value, at = pending.pop()
        if isinstance(value, dict):
            pending += ((member, timestamp(value) or at) for member in reversed(value.values()))
        elif isinstance(value, list):
            pending += ((item, at) for item in reversed(value))
        elif isinstance(value, str) and value.isascii() and regex(IMAGE).fullmatch(value.encode()):
            digits = value.rpartition(",")[2]
            kind = next(kind for start, kind in IMAGE_STARTS.items() if digits.startswith(start))
            yield at, f"data:image/{kind};base64,{digits}"
