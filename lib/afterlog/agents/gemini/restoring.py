"""How Gemini CLI takes a session back."""

from __future__ import annotations

import os

from ...base import clock, ids, jsonio
from ...base.jsonio import Json
from ..restoring import Restoring
from ..sources import SideName
from . import projects
from .sources import side_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


class GeminiRestoring(Restoring):
    def transcript_path(self, session: str, cwd: str, started_at: str, first: Json) -> str:
        home = self.agent.home()
        registry = projects.known(home)
        slug = registry.get(cwd)
        if not ids.is_valid(slug):
            words = "".join(c if c.isascii() and c.isalnum() else " " for c in os.path.basename(cwd).lower()).split()
            base = "-".join(words) or "project"
            slugs = (f"{base}-{number}" if number else base for number in range(1 << 20))
            slug = next(
                s for s in slugs if s not in registry.values() and projects.root_of(f"{home}/tmp/{s}") in ("", cwd)
            )
        minute = (started_at if clock.seconds(started_at) else clock.stamp())[:16].replace(":", "-")
        return f"{home}/tmp/{slug}/chats/session-{minute}-{session[:8]}.jsonl"

    def side_path(self, transcript: str, session: str, name: SideName) -> str | None:
        prefix, slash, rest = name.key.partition("/")
        folder = side_folders(transcript, session).get(prefix + slash)
        return folder and f"{folder}/{rest}"

    def companions(self, transcript: str, cwd: str) -> dict[str, bytes]:
        return {os.path.normpath(f"{transcript}/../../.project_root"): os.fsencode(cwd)}

    def resumable(self, lines: Iterable[bytes], cwd: str) -> Iterator[bytes]:
        """Adds the present time, since Gemini's clean-up goes by the time in the file."""
        line = b"\n"
        for line in lines:
            yield line
        if not line.endswith(b"\n"):
            yield b"\n"
        yield jsonio.dumps({"$set": {"lastUpdated": clock.stamp()}}) + b"\n"
