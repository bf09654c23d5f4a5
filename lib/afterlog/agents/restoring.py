"""How an agent takes a session back."""

from __future__ import annotations

from ..base import markers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..base.jsonio import Json
    from .agent import Agent
    from .sources import SideName, Source


class Restoring:
    """The role that `restore` asks."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def transcript_path(self, session: str, cwd: str, started_at: str, first: Json) -> str:
        """Says where the agent looks for a session's transcript. first: its first record."""
        raise NotImplementedError

    def expect(self, session: str, transcript: str) -> None:
        """Brings what else the agent remembers of a session in line with the transcript that it is about to get."""

    def side_path(self, transcript: str, session: str, name: SideName) -> str | None:
        """Says where a side file goes back to. Gives None if the agent has no use for it."""
        return None

    def version_path(self, transcript: str, name: str) -> str:
        """Says where an export puts an earlier version, so that token counters find what a rewrite dropped."""
        return f"{transcript.removesuffix('.jsonl')}/{name}"

    def companions(self, transcript: str, cwd: str) -> dict[str, bytes]:
        """Gives the files without which it would not find that transcript."""
        return {}

    def builds_on(self, first: Json) -> str | None:
        """Names the session whose file holds the earlier history, going by a transcript's first record."""
        return None

    def resumable(self, lines: Iterable[bytes], cwd: str) -> Iterable[bytes]:
        """Rewrites a copy's lines so that the agent can take them back. They can be gone through more than once."""
        return lines

    def end_of(self, transcript: Source) -> str | None:
        """Names the file in which a transcript that the agent has goes on. Gives None if no lines can be added."""
        return transcript.id if transcript.id.endswith(".jsonl") else None

    def following(self, earlier: Iterable[bytes], more: Iterable[bytes]) -> Iterable[bytes]:
        """Rewrites the lines that another host added, so that they can follow those that the agent has here."""
        return more


def may_be_masked(text: str) -> bool:
    """Says whether we may have changed signed text. A ~ is surely the model's own only before a word or a number."""
    has_home = any(not (after[:1].isalnum() or after[:2].strip().isdigit()) for after in text.split("~")[1:])
    return has_home or markers.START in text
