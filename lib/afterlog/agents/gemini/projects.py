"""Which directory a Gemini CLI chat belongs to. The chat itself does not say."""

from __future__ import annotations

import os

from ... import config
from ...base.dirs import entries
from ...base.errors import Refused
from ...base.files import Readable, read_text
from ...base.jsonio import Json, members
from ..settings import read_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


_MAX_PATH = 4096
_EXCLUDED_LEVELS, _MAX_FOLDERS = 3, 500


def known(home: str) -> Json:
    """Gives Gemini's list of projects: each one's root, and the name of its folder."""
    return members(read_settings(f"{home}/projects.json", allows_comments=True).get("projects"))


def find_root(home: str, project: str, transcript: Readable) -> str:
    """Asks the project's folder and then Gemini's list. In the older layout the folder's name is the root's hash."""
    return listed_root(home, project) or _with_hash(
        os.path.basename(project), _likely_roots(transcript, [*known(home)])
    )


def listed_root(home: str, project: str) -> str:
    return root_of(project) or next((root for root, slug in known(home).items() if project.endswith(f"/{slug}")), "")


def root_of(project: str) -> str:
    try:
        return os.fsdecode(read_text(f"{project}/.project_root", _MAX_PATH)).strip()
    except Refused:
        return ""


def _likely_roots(transcript: Readable, listed: list[str]) -> Iterator[str]:
    """Gives the known projects, the folders above any path in the chat, and the excluded folders' first levels."""
    import re

    yield from listed
    for path in set(re.findall(rb'(?<=[" ])/[^"\\]{1,1024}', transcript.read(0, 1 << 20))):
        parts = os.fsdecode(path).split("/")[:16]
        yield from ("/".join(parts[:depth]) for depth in range(2, len(parts) + 1))
    level = config.EXCLUDE.get()
    for _ in range(_EXCLUDED_LEVELS):
        yield from level
        level = [entry.path for folder in level[:_MAX_FOLDERS] for entry in entries(folder) if entry.is_dir()]


def _with_hash(digest: str, paths: Iterator[str]) -> str:
    from hashlib import sha256

    fitting = (path for path in paths if sha256(path.encode(errors="replace")).hexdigest() == digest)
    return next(fitting, "") if len(digest) == 64 else ""
