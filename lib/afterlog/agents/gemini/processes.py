"""Gemini CLI's command line."""

from __future__ import annotations

from ..processes import Processes


class GeminiProcesses(Processes):
    resume, headless = ("--resume",), ("-p", "--prompt")
