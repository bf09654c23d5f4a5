"""Tells what the user typed from what a client put before it, after it or in its place."""

from __future__ import annotations

_LONGEST_TAG = 64


class Additions:
    """The forms in which one client adds to a prompt."""

    def __init__(self, tags: tuple[str, ...], openings: tuple[str, ...]) -> None:
        """tags: the elements that it adds; one that ends in - or _ stands for all that begin so.

        openings: how the texts begin that are wholly its own.
        """
        self._tags, self._openings = tags, openings
        self._families = tuple(tag for tag in tags if tag.endswith(("-", "_")))

    def split(self, text: str) -> list[tuple[str, bool]]:
        """Gives a text's pieces in order, and for each whether it was typed.

        Only elements at either end are the client's: in the middle, the user is quoting one.
        """
        start, end, before, after = _skip(text, 0), len(text.rstrip()), [], []
        while tag := self._tag(text, start, "<"):
            closed = text.find(f"</{tag}>", start)
            stop = closed + len(tag) + 3 if closed > 0 else end
            before.append((text[start:stop], False))
            start = _skip(text, stop)
        if text.startswith(self._openings, start):
            return [*before, (text[start:end], False)]
        while end > start and text[end - 1] == ">" and (tag := self._tag(text, text.rfind("</", start, end), "</")):
            opened = text.rfind(f"\n<{tag}", start, end)
            if opened < 0 or not text.endswith(f"</{tag}>", start, end):
                break
            after.append((text[opened + 1 : end], False))
            end = opened
            while end > start and text[end - 1].isspace():
                end -= 1
        if not (before or after):
            return [(text, True)] if start < end else []
        return [*before, *([(text[start:end], True)] if start < end else []), *reversed(after)]

    def _tag(self, text: str, at: int, bracket: str) -> str:
        """Names the client's tag that stands at a position, if one does."""
        if at < 0 or not text.startswith(bracket, at):
            return ""
        name = text[at + len(bracket) : at + _LONGEST_TAG].partition(">")[0].partition(" ")[0].partition("\n")[0]
        return name if name in self._tags or name.startswith(self._families) else ""


def _skip(text: str, at: int) -> int:
    while at < len(text) and text[at].isspace():
        at += 1
    return at


def between(text: str, tag: str) -> str:
    """Gives the content of the first element with this tag."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
