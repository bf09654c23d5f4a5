"""Changes a JSON document and leaves the text of everything else as its owner wrote it."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class _Child(NamedTuple):
    key: str | None  # None in an array
    value: Any
    lead: int  # where the space before it begins
    start: int  # of its value
    end: int
    stop: int  # where the next comma is, or for the last child its end


def without_comments(text: str) -> str:
    """Blanks out comments, keeping the length and the lines."""
    return _STRING_OR_COMMENT.sub(lambda m: m[0] if m[0][0] == '"' else re.sub(r"[^\r\n]", " ", m[0]), text)


def rewritten(text: str, value: Any) -> str:
    """Edits text, which is valid but for comments, so that it holds value."""
    editor = _Editor(text)
    start = editor.skip(0)
    old, end = _DECODER.raw_decode(editor.plain, start)
    return text[:start] + editor.edit(start, end, old, value, 0) + text[end:]


class _Editor:
    def __init__(self, text: str) -> None:
        self.text, self.plain = text, without_comments(text)
        self.newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'\n([ \t]+)"', self.plain)
        self.unit = indented[1] if indented else "  "

    def skip(self, position: int) -> int:
        space = _SPACE.match(self.plain, position)
        return space.end() if space else position

    def children(self, opening: int) -> list[_Child]:
        found, lead = [], opening + 1
        while self.plain[start := self.skip(lead)] not in "]}":
            key = None
            if self.plain[opening] == "{":
                key, after = _DECODER.raw_decode(self.plain, start)
                start = self.skip(self.skip(after) + 1)
            value, end = _DECODER.raw_decode(self.plain, start)
            is_last = self.plain[self.skip(end)] != ","
            found.append(_Child(key, value, lead, start, end, end if is_last else self.skip(end)))
            lead = found[-1].stop if is_last else found[-1].stop + 1
        return found

    def fresh(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self.unit, ensure_ascii=False).replace("\n", self.line(depth))

    def line(self, depth: int) -> str:
        return self.newline + self.unit * depth

    def edit(self, start: int, end: int, old: Any, new: Any, depth: int) -> str:
        if _is_same(old, new):
            return self.text[start:end]
        if type(old) is not type(new) or not isinstance(new, dict | list):
            return self.fresh(new, depth)
        children = self.children(start)
        pieces, added = [], list(new.items()) if isinstance(new, dict) else [(None, value) for value in new]
        for child in children:
            if isinstance(new, dict) and child.key in new:
                # Of a key given twice only the last counts, so an earlier one is left alone.
                value = new[child.key] if _is_same(child.value, old[child.key]) else child.value
                added = [entry for entry in added if entry[0] != child.key]
            elif isinstance(new, list) and added and _is_same(added[0][1], child.value):
                value = added.pop(0)[1]
            elif isinstance(new, list) and added and _is_edit_of(child.value, added[0][1], old):
                value = added.pop(0)[1]
            else:
                continue
            edited = self.edit(child.start, child.end, child.value, value, depth + 1)
            pieces.append(self.text[child.lead : child.start] + edited + self.text[child.end : child.stop])
        for key, value in added:
            name = "" if key is None else json.dumps(key) + ": "
            pieces.append(self.line(depth + 1) + name + self.fresh(value, depth + 1))
        tail = self.text[children[-1].stop if children else start + 1 : end - 1]
        if not tail.strip() and not (children and pieces):
            tail = self.line(depth) if pieces else ""
        return self.text[start] + ",".join(pieces) + tail + self.text[end - 1]


def _is_same(one: Any, other: Any) -> bool:
    """Compares as JSON does: Python takes true for 1."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _is_edit_of(old: Any, new: Any, siblings: list[Any]) -> bool:
    return isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys() and new not in siblings
