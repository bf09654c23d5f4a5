"""Gemini CLI's command line."""

from __future__ import annotations

from ..processes import Processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


class GeminiProcesses(Processes):
    resume, headless = ("--resume",), ("-p", "--prompt")
