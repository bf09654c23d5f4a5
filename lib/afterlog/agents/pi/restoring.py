"""How pi takes a session back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...base import clock, jsonio
from ...base.jsonio import Json
from ..records import text_of
from ..restoring import Restoring, may_be_masked
from .records import unsigned
from .sources import PiSources


class PiRestoring(Restoring):
    def transcript_path(self, session: str, cwd: str, started_at: str, first: Json) -> str:
        project = re.sub(r"[/\\:]", "-", cwd.removeprefix("/"))
        folder = PiSources(self.agent).chosen_folder() or f"{self.agent.home()}/sessions/--{project}--"
        return f"{folder}/{re.sub('[:.]', '-', clock.stamp(clock.seconds(started_at)))}_{session}.jsonl"

    def resumable(self, lines: Iterable[bytes], cwd: str) -> Iterator[bytes]:
        """Puts cwd in the header: pi works in the directory that it names, and does not know ~."""
        for number, line in enumerate(lines):
            header = None if number else jsonio.record(line)
            if header and "cwd" in header:
                yield jsonio.dumps(header | {"cwd": cwd}) + b"\n"
            else:
                yield unsigned(line, lambda _, part: may_be_masked(text_of(part.get("thinking"))))
