"""The archive's redaction, for secrets only, under the rules and remembered values of a call's session."""

from __future__ import annotations

from .. import state
from ..base import jsonio, markers
from ..base.errors import Refused
from ..policy.redactors import Redactors
from ..redaction.engine import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..base.findings import Finding
    from .call import Call


class OutputMasker:
    def __init__(self, call: Call) -> None:
        self._call, self._directories = call, call.directories
        self._redactors = Redactors(secrets_only=True)
        self._redactors.judges_late = True
        self.memory = self._redactors.memory(call.session, call.directories)

    def mask(self, output: object, command: str = "") -> tuple[object, list[Finding]]:
        """Gives the masked output, and what was found in it. A command can tell that what it prints is a secret."""
        try:
            return self._mask(output, command)
        except Refused as error:
            if not self._directories:
                raise
            # A project can only add rules, so one whose rules are broken must not take the others away.
            self._directories, self._call.fault = [], f"{error}; it went on without the project's rules and values"
            return self._mask(output, command)

    def _mask(self, output: object, command: str) -> tuple[object, list[Finding]]:
        redactor = self._redactors.get(self._directories)[0].remembering(self.memory)
        called = Progress()
        if command:
            redactor.redact(jsonio.dumps({"input": {"command": command}}), called)
        progress, line = Progress(state.key(), carry=called.carry), jsonio.dumps({"output": output})
        masked = redactor.redact(line, progress)
        return output if masked == line else jsonio.loads(masked)["output"], progress.findings()


def marked_rows(texts: Iterable[str]) -> set[str]:
    """Gives the rows that hold a marker, without the white space around them."""
    return {row.strip() for text in texts if markers.START in text for row in text.split("\n") if markers.START in row}
