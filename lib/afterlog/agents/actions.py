"""What a tool call does, in the same terms for every agent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

BEGIN_PATCH = "*** Begin Patch"
_PATCH = re.compile(r"\*\*\* Begin Patch(.*?)(?:^\*\*\* End Patch|\Z)", re.DOTALL | re.MULTILINE)
_FILE = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+)")
_CONTEXT = 3  # lines around a change
_MOST_PAIRS = 4_000_000  # of lines to compare: difflib takes quadratic time


class Edit(NamedTuple):
    """A change to one file: a text and what replaces it, or the rows of a patch."""

    path: str
    old: str = ""
    new: str = ""
    patch: Sequence[str] = ()
    keeps_rest: bool = False  # whether a new text with no old one is added to the file, and does not replace it
    moved_from: str = ""  # the file that has the old text, if that is another

    def replacements(self) -> Iterator[tuple[str | None, str]]:
        """Gives each old text and its new one. The old is empty for an addition, and None if it may be all."""
        hunks: list[list[str]] = [[]]
        for row in self.patch:
            if row.startswith("@@"):
                hunks.append([])
            else:
                hunks[-1].append(row)
        pairs = [(_without("+", rows), _without("-", rows)) for rows in hunks if rows] or [(self.old, self.new)]
        return ((old if old or self.keeps_rest else None, new) for old, new in pairs)

    def rows(self) -> Iterator[str]:
        """Gives the rows of a unified diff. The call does not say at which lines, so a bare @@ parts the hunks."""
        old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (self.old, self.new))
        if old and new and len(old) * len(new) <= _MOST_PAIRS:
            import difflib

            rows = list(difflib.unified_diff(old, new, n=_CONTEXT, lineterm=""))[3:]
            yield from ("@@" if row.startswith("@@") else row for row in rows)
        else:
            yield from (*self.patch, *(f"-{row}" for row in old), *(f"+{row}" for row in new))


class Action(NamedTuple):
    edits: Sequence[Edit] = ()
    script: str = ""  # for a shell
    directory: str = ""  # in which it runs, if the call says


def edit_of(path: object, old: object, new: object, keeps_rest: bool = False) -> list[Edit]:
    return [Edit(path, text(old), text(new), keeps_rest=keeps_rest)] if path and isinstance(path, str) else []


def patch_edits(patches: str) -> Iterator[Edit]:
    """Reads the patches that OpenAI's models write."""
    for patch in _PATCH.findall(patches):
        files: list[tuple[str, str, list[str]]] = []
        for row in patch.removesuffix("\n").split("\n"):
            if named := _FILE.match(row):
                files.append((named[1], named[2].strip(), []))
            elif files and not row.startswith("*** ") and (files[-1][2] or row != "@@"):
                files[-1][2].append(row)
        for index, (verb, path, rows) in enumerate(files):
            moved_from = files[index - 1][1] if verb == "Move to" else ""
            yield Edit(path, patch=rows, keeps_rest=verb in ("Update File", "Move to"), moved_from=moved_from)


def _without(sign: str, rows: list[str]) -> str:
    return "\n".join(row[1:] for row in rows if not row.startswith(sign)).strip("\n")


def text(value: object) -> str:
    return value if isinstance(value, str) else ""
