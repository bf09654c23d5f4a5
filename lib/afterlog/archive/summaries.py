"""The summaries of sound copies, for the verbs that read the archive."""

from __future__ import annotations

from .. import caches
from ..agents import edition
from . import description, layout, sessions
from .folder import Folder
from .schema import Manifest, Summary

_Kept = dict[str, tuple[object, Summary]]  # by folder, each with the mark of the files that it was made from


class Summaries:
    """Reads each summary afresh, but for what can be learned only from the copies."""

    def __init__(self) -> None:
        self._facts = caches.Memo(caches.FACTS, edition.of_everything)

    def of(self, folder: Folder) -> Summary:
        """Refuses a copy that was cut or removed."""
        return sessions.summary(folder, only_sound=True, memo=self._facts)

    def save(self) -> None:
        self._facts.save()


class CachedSummaries(Summaries):
    """Spares the reading of unchanged manifests. It is for a pass over every session, as it keeps no others."""

    def __init__(self) -> None:
        super().__init__()
        self._cache = caches.Cache(caches.SUMMARIES, edition.of_everything())
        self._cached: _Kept = self._cache.load() or {}
        self._kept: _Kept = {}
        self._has_news = False

    def of(self, folder: Folder) -> Summary:
        if folder.intent:  # what is committed can change while the files do not
            return super().of(folder)
        mark = folder.size(layout.TRANSCRIPT), folder.signature(layout.MANIFEST), folder.signature(layout.BINDINGS)
        if not (known := self._cached.get(folder.path)) or known[0] != mark:
            found = folder.manifest()
            summary = sessions.summary_by(folder, found, only_sound=True, memo=self._facts)
            if not _is_by_manifest(summary, found):
                return summary
            known, self._has_news = (mark, summary), True
        self._kept[folder.path] = known
        return known[1].copy()  # a session's parts add to it

    def save(self) -> None:
        super().save()
        if self._has_news or len(self._kept) != len(self._cached):
            self._cache.save(self._kept)


def _is_by_manifest(summary: Summary, found: Manifest | None) -> bool:
    """Knows a summary that tells only what our manifest does. Other files may be another hook's, and not redacted."""
    if not (found and description.is_current(found) and (entry := found["files"].get(layout.TRANSCRIPT))):
        return False
    told = entry["size"], found.get("team"), found.get("episode")
    return (summary["bytes"], summary["team"], summary["episode"]) == told
