"""Gemini CLI's command line."""

from __future__ import annotations

from ..processes import Processes


class GeminiProcesses(Processes):
    resume, headless = ("--resume",), ("-p", "--prompt")
    directory_flag = "--include-directories"

    def added_directories(self, argv: list[str]) -> list[str]:
        """Splits each value too, as it is a list with commas."""
        paths = (path.strip() for value in super().added_directories(argv) for path in value.split(","))
        return list(filter(None, paths))
