"""Sorts a session's sources by what becomes of them. Capture and purge must agree on which one the copy is of."""

from __future__ import annotations

from ..archive import tombstones

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..agents.sources import Source, Sources
    from ..archive.folder import Folder


class Roles:
    """A session's sources, sorted into transcripts, parts and those set aside."""

    def __init__(self, folder: Folder, sources: Sources, found: list[Source], named: str = "") -> None:
        """named: the transcript that an event has named, if any."""
        by_role: dict[str, list[Source]] = {"transcript": [], "set-aside": [], "part": []}
        for source in found:
            # The first release took some parts for sessions. Each stays with the folder that it got.
            role, former = sources.role(source), sources.former_id(source)
            if former == folder.name:
                by_role["transcript"].append(source)
            elif role == "transcript" or not (former and tombstones.is_taken(folder.root, former)):
                by_role[role].append(source)
        self.set_aside = sources.transcripts(by_role["set-aside"])
        self.transcripts = sources.transcripts(by_role["transcript"], named) + self.set_aside  # the copy's comes first
        self.parts = by_role["part"]  # those that lie apart from any transcript
