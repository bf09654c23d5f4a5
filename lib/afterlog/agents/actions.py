"""What a tool call does, in the same terms for every agent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

BEGIN_PATCH, _END_PATCH = "*** Begin Patch", "*** End Patch"
_FILE = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)")
_CONTEXT = 3  # lines around a change
_MOST_PAIRS = 4_000_000  # of lines to compare: difflib takes quadratic time


class Edit(NamedTuple):
    """A change to one file: a text and what replaces it, or the rows of a patch."""

    path: str
    old: str = ""
    new: str = ""
    patch: Sequence[str] = ()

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


def edit_of(path: object, old: object, new: object) -> list[Edit]:
    return [Edit(path, text(old), text(new))] if path and isinstance(path, str) else []


def patch_edits(patches: str) -> Iterator[Edit]:
    """Reads the patches that OpenAI's models write."""
    for patch in patches.split(BEGIN_PATCH)[1:]:
        files: list[tuple[str, list[str]]] = []
        for row in patch.partition(_END_PATCH)[0].removesuffix("\n").split("\n"):
            if named := _FILE.match(row):
                files.append((named[1].strip(), []))
            elif files and not row.startswith("*** ") and (files[-1][1] or row != "@@"):
                files[-1][1].append(row)
        yield from (Edit(path, patch=rows) for path, rows in files)


def text(value: object) -> str:
    return value if isinstance(value, str) else ""
