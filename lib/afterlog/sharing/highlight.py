"""Code and diffs as HTML."""

from __future__ import annotations

import posixpath
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from html import escape

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.util import ClassNotFound

from .story import MARKER

_LONGEST = 100_000  # characters
_PATIENCE = 2.0  # seconds of processor time for one listing: some lexers take exponential time on odd input
_STYLES = {"light": "default", "dark": "github-dark"}
_FORMATTER = HtmlFormatter(nowrap=True)
_ROW_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


class _TooSlow(Exception):
    pass


def marked(text: str) -> str:
    """Escapes text, and makes its markers stand out."""
    return MARKER.sub(r"<mark>\g<0></mark>", escape(text, quote=False))


class Highlighter:
    def __init__(self) -> None:
        self._slow: set[type[Lexer]] = set()

    def code(self, text: str, language: str = "", path: str = "") -> str:
        """Gives as many rows as text has. A lexer would take a marker apart, so text with one stays plain."""
        lexer = _lexer(language.lower(), posixpath.basename(path))
        if not lexer or lexer in self._slow or len(text) > _LONGEST or MARKER.search(text):
            return marked(text)
        ready = lexer(stripnl=False)
        try:
            with _patience():
                coloured = highlight(text + "\n", ready, _FORMATTER)
        except _TooSlow:
            self._slow.add(lexer)
            return marked(text)
        return coloured.removesuffix("\n") if coloured.count("\n") == text.count("\n") + 1 else marked(text)

    def diff(self, text: str, path: str) -> str:
        rows = text.split("\n")
        coloured = self.code("\n".join("" if row.startswith("@") else row[1:] for row in rows), path=path).split("\n")
        return "".join(
            f'<span class="row {_ROW_CLASSES.get(row[:1], "")}">'
            f"{marked(row) if row.startswith('@') else escape(row[:1]) + code}\n</span>"
            for row, code in zip(rows, coloured, strict=True)
        )


def styles() -> Iterator[str]:
    """Gives the rules for the classes of tokens, in both schemes."""
    for scheme, style in _STYLES.items():
        rules = HtmlFormatter(style=style).get_token_style_defs("pre")
        kept = (rule.partition(" /*")[0] for rule in rules if not rule.startswith("pre .err "))  # excerpts look wrong
        yield f"@media (prefers-color-scheme: {scheme}) {{ {' '.join(kept)} }}"


@cache
def _lexer(language: str, name: str) -> type[Lexer] | None:
    try:
        return find_lexer_class_by_name(language) if language else name and find_lexer_class_for_filename(name) or None
    except ClassNotFound:
        return None


@contextmanager
def _patience() -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise _TooSlow

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
