"""Puts text in Markdown's code blocks and spans, where no markup of its own takes effect."""

from __future__ import annotations

import re


def fenced(text: str, language: str) -> list[str]:
    fence = _ticks(text, 3)
    return [fence + language, *text.split("\n"), fence]


def span(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else text and f"`{text}`"


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, max(map(len, re.findall("`+", text)), default=0) + 1)
