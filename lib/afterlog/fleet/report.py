"""What became of each session in a push or a pull."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..base.errors import reason_of
from ..policy.scan import Fault, fault

UPDATED, UNCHANGED, FORGOTTEN, KEPT, REFUSED = "updated", "unchanged", "forgotten", "kept", "refused"


@dataclass
class TransferReport:
    host: str
    user: str
    session_id: str
    outcome: str = UNCHANGED
    files: int = 0
    bytes: int = 0
    faults: list[Fault] = field(default_factory=list)

    def refuse(self, reason: str | Exception) -> None:
        self.outcome, self.files, self.bytes = REFUSED, 0, 0
        self.faults.append(fault(None, reason if isinstance(reason, str) else reason_of(reason)))

    def moved(self, sizes: list[int]) -> None:
        self.outcome, self.files, self.bytes = UPDATED, len(sizes), sum(sizes)
