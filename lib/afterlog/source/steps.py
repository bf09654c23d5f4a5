"""The steps of a plan: what is to be copied, and what cannot be."""

from __future__ import annotations

from ..base.errors import reason_of
from ..base.files import Missing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..schema import Details, Kind, Level, Meta, Outcome


class Copy:
    """Bytes that the archive lacks. The content can be read only until the plan is asked for its next step."""

    def __init__(
        self, kind: Kind, name: str, source: str, content: Iterable[bytes], details: Details, meta: Meta
    ) -> None:
        self.kind, self.name, self.source, self.content = kind, name, source, content
        self.details, self.meta = details, meta
        self.outcome: Outcome = {}  # filled in as the content is read
        self.is_foreign = False  # it is a file that another tool left in the archive


class Refusal:
    """Word of something that will not be stored."""

    def __init__(self, level: Level, reason: str, name: str = "", source: str = "") -> None:
        self.level, self.reason, self.name, self.source = level, reason, name, source


Step = Copy | Refusal


def refusals(error: Exception, name: str = "", source: str = "") -> Iterator[Refusal]:
    """Turns an error in reading into a refusal, unless the agent has just renamed or removed the file."""
    if not isinstance(error, Missing):
        yield Refusal("refused", str(error.strerror) if isinstance(error, OSError) else reason_of(error), name, source)


def isolated(steps: Iterator[Step], name: str, source: str = "") -> Iterator[Step]:
    """Keeps one file's fault from costing the others."""
    try:
        yield from steps
    except Exception as error:
        yield from refusals(error, name, source)
