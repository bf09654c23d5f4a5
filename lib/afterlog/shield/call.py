"""One tool call: whose it is, and where it stands."""

from __future__ import annotations


class Call:
    def __init__(self, session: str, subagent: str, directories: list[str]) -> None:
        """directories: the working directory first."""
        self.session, self.subagent, self.directories = session, subagent, list(dict.fromkeys(directories))
        self.fault = ""  # what went wrong, although there may be an answer
