"""Reads the JSON files in which agents keep their settings and their own notes."""

from __future__ import annotations

from ..base import jsonio
from ..base.errors import Refused
from ..base.files import read_text
from ..base.jsonio import Json

MAX_BYTES = 16 << 20


def read_settings(path: str, allows_comments: bool = False) -> Json:
    """Reads one such file. One that is missing or broken is empty."""
    try:
        content = read_text(path, MAX_BYTES, follow=True)
    except Refused:
        return {}
    if allows_comments:
        from ..base.jsonedit import without_comments

        content = without_comments(content.decode(errors="replace")).encode()
    return jsonio.record(content) or {}
