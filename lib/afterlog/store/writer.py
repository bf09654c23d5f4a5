"""Brings one session's copies up to date from sealed items. What is there is never shortened or replaced by less."""

from __future__ import annotations

import os
from itertools import chain

from .. import agents, traces
from ..agents.records import merge_facts
from ..archive import compare, layout, manifest, masked, succession
from ..archive.cursor import Cursor, token
from ..archive.segments import Segments
from ..base import clock
from ..base.files import File, Readable, signature
from ..base.lines import stored_blocks
from . import responses
from .derived import Derived
from .item import Item, Stale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..archive.books import Books
    from ..archive.edit import SessionEdit
    from ..archive.schema import Entry
    from ..schema import Facts, Outcome


def adopt(books: Books, item: Item) -> bool:
    """Replaces a file that was not ours with the same, redacted. Gives False if it has become ours meanwhile."""
    if not books.folder.is_foreign(item.name):
        return False
    if signature(os.lstat(books.folder.join(item.name))) != item.begin["adopts"]:
        raise Stale
    books.put(item.name, item.data, item.data.size)
    books.transaction.remove(layout.cursor_name(item.name))
    return True


def _unremembered(rescrubbed: list[str]) -> list[str]:
    """Picks the values that redact cannot know: they were given on another machine, or to an earlier release."""
    remembered = tuple(trace["fingerprint"] for trace in traces.given()) if rescrubbed else ()
    return [digest for digest in rescrubbed if not digest.endswith(remembered)]


class CopyWriter:
    def __init__(self, edit: SessionEdit, agent: str, rules: str) -> None:
        self._edit, self._agent, self._rules = edit, agent, rules
        self._transaction, self._folder, self._books = edit.transaction, edit.folder, edit.books
        self._manifest, self._files = edit.manifest, edit.manifest["files"]
        self._outcome: Outcome = {}  # of the item in hand

    def add(self, item: Item) -> bool:
        """Applies an item, and says whether a copy changed. If the item fails, nothing of it is kept."""
        self._outcome = item.outcome
        changed = self._edit.attempt(lambda: self._add(item))
        if origin := item.begin.get("source"):
            self._books.record["sources"][origin] = {"name": item.name, "signature": item.begin.get("signature")}
        if changed:
            masked.note_key(self._edit)
            manifest.note_missing(self._manifest, item.begin.get("missing", []))
            self._manifest.update({"captured_at": clock.stamp(), "rules": self._rules})
            self._manifest["left_out"].pop(item.name, None)
        return changed

    def _add(self, item: Item) -> bool:
        if item.mode == "adopt":
            return self._adopt(item)
        if self._folder.is_foreign(item.name):
            raise Stale
        if item.mode == "rival":
            return self._keep_rival(item)
        if item.mode == "whole":
            known = self._folder.books()["sources"].get(item.begin.get("source", ""))
            if (known["signature"] if known else None) not in (item.begin.get("from"), item.begin.get("signature")):
                raise Stale
            return self._replace(item)
        cursor = self._folder.cursor(item.name)
        if token(cursor) != item.begin["from"] or (item.derived and self._folder.is_foreign(layout.RESPONSES)):
            raise Stale
        return self._extend(item, cursor) if cursor and item.mode == "extend" else self._restart(item)

    def _adopt(self, item: Item) -> bool:
        if not adopt(self._books, item):
            return False
        if not layout.is_from_events(item.name):
            masked.note_unknown_key(self._books.record)  # its markers may be another machine's
            earlier = self._files.get(item.name)
            self._files[item.name] = manifest.entry(item.segments, earlier, item.outcome)
            had = earlier.get("cut_from", earlier["size"]) if earlier else 0
            if item.name == layout.TRANSCRIPT and item.segments.size < had:  # until the source is read again
                self._files[item.name]["cut_from"] = had
                self._edit.trace(f"{item.name}: something else cut it from {had} bytes to {item.segments.size}")
        if item.name == layout.RESPONSES:
            self._books.record["unmerged"][item.name] = True
        if item.derived and not self._folder.is_foreign(layout.RESPONSES):
            self._merge_responses(item.derived)
            manifest.apply_facts(self._manifest, {"modified_at": item.meta.get("modified_at"), **item.derived.facts})
        return True

    def _extend(self, item: Item, cursor: Cursor) -> bool:
        segments = self._resume(item.name, cursor.entry)
        if not segments:  # the copy was changed behind our back: without its cursor it is taken over like any other
            os.unlink(self._folder.join(layout.cursor_name(item.name)))
            raise Stale
        for chunk in item.data.chunks():
            segments.update(chunk)
        self._transaction.append(item.name, item.data)
        self._files[item.name] = manifest.entry(segments, cursor.entry, item.outcome)
        facts: Facts = {}
        if item.derived:
            self._extend_responses(item, item.derived)
            facts = merge_facts(cursor.facts, item.derived.facts)
        self._put_cursor(item, facts)
        return True

    def _resume(self, name: str, entry: Entry | None) -> Segments | None:
        if not entry or entry["size"] != self._folder.size(name):
            return None
        with self._open(name) as file:
            return Segments.resume(file, entry["size"], entry["sha256"], last=1)

    def _extend_responses(self, item: Item, derived: Derived) -> None:
        segments = self._resume(layout.RESPONSES, self._files.get(layout.RESPONSES))
        # Deleted or damaged; or another hook may have added these very replies.
        if not segments or self._books.record["unmerged"].get(layout.RESPONSES):
            self._merge_responses(Derived.of(self._agent, chain(self._folder.content(item.name), item.data.chunks())))
        elif derived.responses.size:
            for chunk in derived.responses.chunks():
                segments.update(chunk)
            self._books.append(layout.RESPONSES, derived.responses)
            self._files[layout.RESPONSES] = manifest.entry(segments)

    def _restart(self, item: Item) -> bool:
        """Applies an item that is the whole source, which may or may not go on from the copy."""
        derived = item.derived
        if derived and not agents.are_alike(self._manifest["agent"], self._agent):
            self._manifest["agent"] = self._agent  # guarded-read has gone by the transcript itself
        if not self._folder.has(item.name):
            changed = self._replace(item)
        else:
            with self._open(item.name) as old:
                overlap = self._overlap(old, item.data)
                if overlap.has_all_new and not overlap.has_all_old:
                    self._books.record["prefixes"][item.name] = [item.outcome["source"]["signature"], old.size]
                    return False
                if not (changed := self._succeed(item, old, overlap)):
                    segments, earlier = Segments.of(old.chunks()), self._files.get(item.name)
                    self._files[item.name] = manifest.entry(segments, earlier, item.outcome, again=True)
                if derived:
                    derived = Derived.of(self._agent, self._successor(old, item.data, overlap))
        if derived:
            self._merge_responses(derived)
        self._put_cursor(item, derived.facts if derived else {})
        return changed

    def _replace(self, item: Item) -> bool:
        """Makes the item the copy, and says whether that changes anything."""
        if not self._folder.has(item.name):
            self._books.put(item.name, item.data, item.data.size)
            self._files[item.name] = manifest.entry(item.segments, None, item.outcome)
            return True
        with self._open(item.name) as old:
            return self._succeed(item, old, self._overlap(old, item.data))

    def _succeed(self, item: Item, old: File, overlap: compare.Overlap) -> bool:
        """Puts the item in the place of the old copy, unless that holds all of it."""
        if overlap.has_all_new:
            return False
        earlier = self._files.get(item.name)
        if not succession.may_replace(item.name, old, item.data, overlap):
            self._keep_version(item.name, old, earlier)
            earlier = None
        if not overlap.has_all_old:
            self._ask_for_a_rescrub()
        self._put(item.name, self._successor(old, item.data, overlap), earlier, item.outcome)
        return True

    def _ask_for_a_rescrub(self) -> None:
        """A value that only the user knows may be in the earlier lines that are about to be stored."""
        if values := _unremembered(self._manifest.get("rescrubbed_values", [])):
            self._manifest["rescrub_due"] = values

    def _overlap(self, old: Readable, new: Readable) -> compare.Overlap:
        return compare.Overlap(old, new, masked.judge(self._edit, self._outcome))

    def _successor(self, old: Readable, new: Readable, overlap: compare.Overlap) -> Iterable[bytes]:
        return compare.successor(old, new, overlap, agents.get(self._agent).records())

    def _open(self, name: str) -> File:
        return File(self._folder.join(name))

    def _put(
        self, name: str, content: Iterable[bytes], earlier: Entry | None = None, outcome: Outcome | None = None
    ) -> None:
        segments = Segments()
        self._transaction.put(name, segments.passing(content))
        self._books.vouch_for(name, segments.size)
        self._files[name] = manifest.entry(segments, earlier, outcome, again=True)

    def _new_version(self, name: str, content: Readable) -> str | None:
        """Names a version for content, unless an earlier one holds all of it."""

        def is_taken(version: str) -> bool:
            return version in self._files or self._folder.has(version)

        if any(self._holds(version, content) for version in layout.versions(name, is_taken)):
            return None
        return layout.next_version(name, is_taken)

    def _holds(self, name: str, content: Readable) -> bool:
        if not self._folder.has(name):
            return False
        with self._open(name) as file:
            return self._overlap(file, content).has_all_new

    def _keep_version(self, name: str, old: File, entry: Entry | None) -> None:
        if version := self._new_version(name, old):
            self._transaction.keep(name, version)
            self._books.vouch_for(version, old.size)
            self._files[version] = manifest.entry(Segments.of(old.chunks()), entry)

    def _keep_rival(self, item: Item) -> bool:
        if self._holds(item.name, item.data) or not (version := self._new_version(item.name, item.data)):
            return False
        self._ask_for_a_rescrub()
        if not self._folder.has(item.name):
            self._put(version, item.data.chunks(), None, item.outcome)
            return True
        with self._open(item.name) as copy:
            self._put(version, self._successor(copy, item.data, self._overlap(copy, item.data)), None, item.outcome)
        return True

    def _merge_responses(self, derived: Derived) -> None:
        self._books.record["unmerged"].pop(layout.RESPONSES, None)
        if not self._folder.has(layout.RESPONSES):
            self._books.put(layout.RESPONSES, derived.responses, derived.responses.size)
            self._files[layout.RESPONSES] = manifest.entry(derived.segments)
            return
        with self._open(layout.RESPONSES) as old:
            self._put(layout.RESPONSES, responses.merged(old, derived.responses, agents.get(self._agent).records()))

    def _put_cursor(self, item: Item, facts: Facts) -> None:
        entry = self._files[item.name]
        if item.derived:
            facts = {**facts, "modified_at": item.meta.get("modified_at")}
            manifest.apply_facts(self._manifest, facts)
        elif item.name == layout.NAMES:
            name = agents.get(self._agent).records().facts_in(lambda: stored_blocks(item.data.chunks())).get("name")
            facts = {"name": name} if name else {}
            manifest.apply_name(self._manifest, name)
        cursor = Cursor(entry["size"], {**item.outcome["source"], "carry": item.outcome["carry"]}, entry, facts)
        self._transaction.put(layout.cursor_name(item.name), [cursor.line()])
        self._books.drop_size(item.name)
