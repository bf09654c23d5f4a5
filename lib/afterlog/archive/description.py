"""What a session's copies say of it, for when its manifest cannot be taken at its word.

That is so if other code wrote the manifest, such as an earlier release, or if the main transcript does not tell all.
"""

from __future__ import annotations

import os
from functools import partial

from .. import agents
from ..agents import edition
from ..agents.records import merge_facts
from ..base import clock
from ..base.jsonio import members
from ..caches import Memo
from ..schema import Facts
from . import bindings, layout, manifest
from .folder import Folder
from .schema import Manifest


def is_current(found: Manifest) -> bool:
    return found.get("reader") == edition.of_facts(agents.get(found["agent"]).name)


def described(folder: Folder, found: Manifest | None, memo: Memo | None) -> tuple[Manifest, bool]:
    """Gives the manifest as it would be written today, and whether the session holds a conversation."""
    record = found.copy() if found else manifest.blank(folder.name, manifest.agent_by_copy(folder, agents.DEFAULT))
    files, size = record["files"], folder.size(layout.TRANSCRIPT)
    # Another hook's copy may not be redacted, and so nothing of it is cached.
    if memo and found and size == members(files.get(layout.TRANSCRIPT)).get("size"):
        sound = [name for name in files if layout.holds_records(name)]
        mark = [record.get("cleaned_at"), record["captured_at"], *((name, files[name]["size"]) for name in sound)]
        facts = memo.get(folder.path, mark, lambda: _facts(folder, record["agent"], _unchanged(folder, record, sound)))
    else:
        facts = _facts(folder, record["agent"], folder.names())
    if not found and (cursor := folder.cursor(layout.TRANSCRIPT)):
        record["redactions"] = sum(cursor.entry.get("redactions", {}).values())
    if size is not None or facts.get("has_conversation"):
        facts = facts | {"modified_at": record["updated_at"] or record["captured_at"] or _modified(folder)}
        record["title"] = None
        manifest.apply_name(record, record.get("name") or facts.get("name"))
        manifest.apply_facts(record, facts)
    return record, bool(facts.get("has_conversation")) or record["agent"] not in agents.NAMES


def _unchanged(folder: Folder, record: Manifest, names: list[str]) -> list[str]:
    return [name for name in names if folder.size(name) == record["files"][name]["size"]]


def _modified(folder: Folder) -> str:
    path = folder.locate(layout.TRANSCRIPT) if folder.has(layout.TRANSCRIPT) else folder.path
    return clock.stamp(os.lstat(path).st_mtime)


def _facts(folder: Folder, agent: str, names: list[str]) -> Facts:
    """Reads the transcript. If nothing was said in that, its earlier versions and the subagents speak for it."""
    records = agents.get(agent).records()

    def read(name: str) -> Facts:
        return records.facts_in(partial(folder.blocks, name))

    facts = read(layout.TRANSCRIPT)
    if not facts.get("has_conversation"):
        versions = [name for name in reversed(folder.versions()) if name in names]
        for other in map(read, (*versions, *filter(layout.is_subagent, names))):
            if other.get("has_conversation"):
                facts = merge_facts(facts, other)
        facts.pop("is_unsure", None)
    if records.names_elsewhere:
        lines = [] if folder.is_foreign(layout.BINDINGS) else bindings.read(folder)
        noted = (members(line.get("name")).get("name") for line in reversed(lines))
        if name := read(layout.NAMES).get("name") or next((name for name in noted if isinstance(name, str)), None):
            facts["name"] = name
    return facts
