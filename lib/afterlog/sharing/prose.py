"""Reads a reply as Markdown. HTML stays text, and a link must lead to the web or to mail."""

from __future__ import annotations

from markdown_it import MarkdownIt
from markdown_it.token import Token

_LONGEST = 200_000  # characters; a longer text is a listing that was pasted


def _is_safe(url: str) -> bool:
    return url.strip().lower().startswith(("https://", "http://", "mailto:"))


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return _is_safe(url)


PARSER = _Parser("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])


def parse(text: str) -> list[Token]:
    """Gives its tokens, with a link in the place of each image. What is too long or too deep is one block of code."""
    tokens = PARSER.parse(text) if len(text) <= _LONGEST else []
    if not tokens or max(token.level for token in tokens) >= PARSER.options["maxNesting"] - 1:  # the rest is dropped
        return [Token("fence", "code", 0, content=text + "\n", block=True)] if text.strip() else []
    for token in tokens:
        if token.children:
            token.children = [piece for child in token.children for piece in _without_image(child)]
    return tokens


def _without_image(token: Token) -> list[Token]:
    if token.type != "image":
        return [token]
    return [
        Token("link_open", "a", 1, attrs={"href": token.attrs["src"]}),
        Token("text", "", 0, content=f"image: {token.content}" if token.content else "image"),
        Token("link_close", "a", -1),
    ]
