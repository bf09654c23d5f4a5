"""Rules out, from raw bytes, the files and lines in which a pattern cannot match once they are decoded."""

from __future__ import annotations

import os
import re

from ..base.lines import BLOCK
from ..redaction.triggers import Hyperscan

_ESCAPED = frozenset("\"\\/<>&'`=+")  # by one JSON writer or another
_SHORTEST = 2
_TOKEN = re.compile(r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{[0-9,]+\}|\\.|.", re.DOTALL)


def needles(pattern: str, is_fixed: bool, ignores_case: bool) -> list[str]:
    """Finds strings of which every match holds one, as written. Gives none if there is no telling."""
    if not is_fixed and re.search(r"\\[QpPx0-9]", pattern):
        return []
    ignores_case |= not is_fixed and "(?" in pattern
    branches, depth = [[""]], 0  # for each alternative, the runs of characters that it requires
    for token in list(pattern) if is_fixed else _TOKEN.findall(pattern):
        runs = branches[-1]
        is_literal = is_fixed or (len(token) == 1 and token not in ".^$|()?*+") or re.fullmatch(r"\\\W", token)
        character = token[-1]
        has_twin = ignores_case and not character.isascii() and character.lower() != character.upper()
        if is_literal and not depth and character.isprintable() and character not in _ESCAPED and not has_twin:
            runs[-1] += character
            continue
        if not is_literal:
            depth += {"(": 1, ")": -1}.get(token, 0)
            if token[0] in "?*{":
                runs[-1] = runs[-1][:-1]
            elif token == "|" and not depth:
                branches.append([""])
        runs.append("")
    # A command's name and its arguments are stored apart, and shown with a space between them.
    found = [max((part for run in runs for part in run.split(" ", 1)), key=len)[:64].encode() for runs in branches]
    return [needle.decode() for needle in found] if min(map(len, found)) >= _SHORTEST else []


class Prefilter:
    def __init__(self, wanted: list[str]) -> None:
        self.passes_all = not wanted
        # Any character may be written as an escape, though an ordinary one seldom is.
        spellings = [f"\\u00{digit}" for digit in "234567"] if "".join(wanted).isascii() else ["\\u"]
        self._needles = [needle.encode().lower() for needle in (*wanted, *spellings)]
        try:
            patterns = ["(?i)" + "".join(f"\\x{byte:02x}" for byte in needle) for needle in self._needles]
            self._scanner: Hyperscan | None = Hyperscan(Hyperscan.compile(patterns))
        except Exception:  # missing, or not for this processor
            self._scanner = None

    def passes(self, text: bytes) -> bool:
        if self.passes_all:
            return True
        if self._scanner:
            return self._scanner.occurs_in(text)
        text = text.lower()
        return any(needle in text for needle in self._needles)

    def passes_file(self, path: str) -> bool:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            offset, overlap = 0, max(map(len, self._needles))
            while not self.passes(block := os.pread(descriptor, BLOCK, offset)):
                if len(block) < BLOCK:
                    return False
                offset += BLOCK - overlap
            return True
        finally:
            os.close(descriptor)
