"""Which code has read a transcript. What other code made of it is not relied on, in a cache or in a manifest."""

from __future__ import annotations

import os
from hashlib import sha256

from ..base.dirs import entries

_AGENTS = os.path.dirname(__file__)
_DESCRIBING = ("records.py", "words.py", "reader.py", "rows.py")
_editions: dict[str, str] = {}


def of_facts(agent: str) -> str:
    """Digests the code that finds the title, the times and the branches in one agent's transcripts."""
    if agent not in _editions:
        paths = (f"{folder}/{name}" for folder in (_AGENTS, f"{_AGENTS}/{agent}") for name in _DESCRIBING)
        _editions[agent] = _digest([path for path in paths if os.path.exists(path)])
    return _editions[agent]


def of_everything() -> str:
    """Digests all the code that reads the archive's records."""
    if "" not in _editions:
        top = os.path.dirname(_AGENTS)
        _editions[""] = _digest([path for name in ("agents", "archive", "history") for path in _code(f"{top}/{name}")])
    return _editions[""]


def _code(folder: str) -> list[str]:
    found = []
    for entry in entries(folder):
        if entry.name.endswith(".py"):
            found.append(entry.path)
        elif entry.is_dir() and entry.name != "__pycache__":
            found += _code(entry.path)
    return sorted(found)


def _digest(paths: list[str]) -> str:
    digest = sha256()
    for path in paths:
        with open(path, "rb") as file:
            digest.update(file.read())
    return digest.hexdigest()[:12]
