"""Codex cannot have a result changed, but it gives the model a hook's reason in place of one that is blocked."""

from __future__ import annotations

from ...base import jsonio
from ...base.jsonio import Json
from ..shielding import Shielding, Write

_ADDED, _UPDATED = "*** Add File: ", "*** Update File: "
_NO_STATUS = " A command's exit status is missing from such output."  # Codex does not tell its hooks


class CodexShielding(Shielding):
    def writes(self) -> list[Write]:
        return _hunks(str(self._input.get("command", ""))) if self._tool == "apply_patch" else super().writes()

    def replacement(self, masked: object, explanation: str) -> Json:
        answer: Json = {
            "decision": "block",
            "reason": masked if isinstance(masked, str) else jsonio.dumps(masked).decode(),
        }
        if explanation:
            answer["hookSpecificOutput"] = {
                "hookEventName": "PostToolUse",
                "additionalContext": explanation + _NO_STATUS,
            }
        return answer


def _hunks(patch: str) -> list[Write]:
    hunks: list[tuple[str, list[str]]] = []  # the heading of each one's file, and its rows
    for row in patch.split("\n"):
        if row.startswith((_ADDED, _UPDATED)):
            hunks.append((row, []))
        elif hunks and row.startswith("@@"):
            hunks.append((hunks[-1][0], []))
        elif hunks and not row.startswith("***"):
            hunks[-1][1].append(row)
    return [
        Write(
            heading.partition(": ")[2].strip(), _without("-", rows), None if _ADDED in heading else _without("+", rows)
        )
        for heading, rows in hunks
    ]


def _without(sign: str, rows: list[str]) -> str:
    return "\n".join(row[1:] for row in rows if not row.startswith(sign)).strip("\n")
