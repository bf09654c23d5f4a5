"""Brings one session's copies up to date from sealed items. What is there is never shortened or replaced by less."""

from __future__ import annotations

import os
from itertools import chain

from ..agents.records import merge_facts
from ..archive import compare, layout, manifest
from ..archive.books import Books, Stale
from ..archive.cursor import Cursor, token
from ..archive.segments import Segments
from ..base import clock, jsonio
from ..base.files import File, Readable
from ..base.jsonio import Json
from ..base.program import printable
from . import responses
from .item import Item, Outline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..archive.transaction import Transaction


class SessionWriter:
    def __init__(self, transaction: Transaction, agent: str, rules: str) -> None:
        self._transaction, self._folder, self._rules = transaction, transaction.folder, rules
        self.books = Books(transaction)
        self.manifest = self._folder.manifest()
        self._saved = jsonio.dumps(self.manifest)
        self.manifest = self.manifest or manifest.new(self._folder, agent)
        self._files: Json = self.manifest["files"]
        self._agent = agent

    def commit(self) -> None:
        self.manifest["redactions"] = manifest.total_redactions(self.manifest)
        if (current := jsonio.dumps(self.manifest)) != self._saved:
            self._transaction.put(layout.MANIFEST, [current + b"\n"])
            self._saved = current
        self.books.commit()

    def trace(self, message: str) -> None:
        self.books.append(layout.TRACE, Readable(f"{clock.stamp()} {printable(message)}\n".encode()))

    def describe(self, meta: Json) -> None:
        """Where the session ran. The first answer stands."""
        self.manifest["cwd"] = self.manifest["cwd"] or meta.get("cwd")
        if meta.get("root_commit") and not self.manifest["root_commit"]:
            self.manifest |= {"root_commit": meta["root_commit"], "shallow": meta.get("shallow", False)}

    def add(self, item: Item) -> bool:
        """Whether a copy changed. If the item fails, nothing of it is kept."""
        books = {name: dict(section) for name, section in self.books.record.items()}
        saved = self._transaction.savepoint(), dict(self._files)
        try:
            changed = self._add(item)
        except Exception:
            self._transaction.restore(saved[0])
            self._files = self.manifest["files"] = saved[1]
            self.books.record = books
            raise
        if origin := item.begin.get("source"):
            self.books.record["sources"][origin] = {"name": item.name, "signature": item.begin.get("signature")}
        if changed:
            missing = sorted({*self.manifest["missing_context"], *item.begin.get("missing", [])})
            self.manifest |= {"captured_at": clock.stamp(), "rules": self._rules, "missing_context": missing}
            self.manifest["left_out"].pop(item.name, None)
        return changed

    def _add(self, item: Item) -> bool:
        if "adopts" in item.begin:
            return self._adopt(item)
        if self._folder.is_foreign(item.name):
            raise Stale
        if "rival" in item.begin:
            return self._keep_rival(item)
        if item.kind != "lines":
            last = self._folder.books()["sources"].get(item.begin.get("source"), {}).get("signature")
            if last not in (item.begin.get("from"), item.begin.get("signature")):
                raise Stale
            return self._replace(item) is not None
        cursor = self._folder.cursor(item.name)
        if token(cursor) != item.begin["from"] or (item.outline and self._folder.is_foreign(layout.RESPONSES)):
            raise Stale
        return self._extend(item, cursor) if cursor and item.begin.get("resumes") else self._restart(item, cursor)

    def _adopt(self, item: Item) -> bool:
        if not self.books.adopt(item):
            return False
        if not layout.is_ledger(item.name):
            earlier = self._files.get(item.name, {})
            self._files[item.name] = manifest.entry(item.segments, earlier, item.end)
            had = earlier.get("cut_from", earlier.get("size", 0))
            if item.name == layout.TRANSCRIPT and item.segments.size < had:  # until the source is read again
                self._files[item.name]["cut_from"] = had
                self.trace(f"{item.name}: something else cut it from {had} bytes to {item.segments.size}")
        if item.name == layout.RESPONSES:
            self.books.record["unmerged"][item.name] = True
        if item.outline and not self._folder.is_foreign(layout.RESPONSES):
            self._merge_responses(item.outline)
            manifest.apply_facts(self.manifest, {"modified_at": item.meta.get("modified_at"), **item.outline.facts})
        return True

    def _extend(self, item: Item, cursor: Cursor) -> bool:
        segments = self._resume(item.name, cursor.entry)
        if not segments:  # the copy was changed behind our back: without its cursor it is taken over like any other
            os.unlink(self._folder.join(layout.cursor_name(item.name)))
            raise Stale
        for chunk in item.data.chunks():
            segments.update(chunk)
        self._transaction.append(item.name, item.data)
        self._files[item.name] = manifest.entry(segments, cursor.entry, item.end)
        facts = {}
        if item.outline:
            self._extend_responses(item, item.outline)
            facts = merge_facts(cursor.facts, item.outline.facts)
        self._put_cursor(item, facts)
        return True

    def _resume(self, name: str, entry: Json | None) -> Segments | None:
        if not entry or entry["size"] != self._folder.size(name):
            return None
        with File(self._folder.join(name)) as file:
            return Segments.resume(file, entry["size"], entry["sha256"], last=1)

    def _extend_responses(self, item: Item, outline: Outline) -> None:
        segments = self._resume(layout.RESPONSES, self._files.get(layout.RESPONSES))
        # Deleted or damaged; or another hook may have added these very replies.
        if not segments or self.books.record["unmerged"].get(layout.RESPONSES):
            self._merge_responses(Outline.of(self._agent, chain(self._folder.content(item.name), item.data.chunks())))
        elif outline.responses.size:
            for chunk in outline.responses.chunks():
                segments.update(chunk)
            self.books.append(layout.RESPONSES, outline.responses)
            self._files[layout.RESPONSES] = manifest.entry(segments)

    def _restart(self, item: Item, cursor: Cursor | None) -> bool:
        """The item is the whole source, which may or may not go on from the copy."""
        is_first = self._folder.size(item.name) is None
        if not is_first:
            with File(self._folder.join(item.name)) as old:
                overlap = compare.Overlap(old, item.data)
            if overlap.has_all_new and not overlap.has_all_old:
                self.books.record["prefixes"][item.name] = [item.end["source"]["signature"], old.size]
                return False
        old_size = self._replace(item, None if is_first else overlap)
        if old_size is None:
            segments = Segments()
            for chunk in self._folder.content(item.name):
                segments.update(chunk)
            self._files[item.name] = manifest.entry(segments, self._files.get(item.name), item.end, again=True)
        outline = item.outline
        if outline and not is_first:
            with File(self._folder.join(item.name)) as old:
                outline = Outline.of(self._agent, compare.successor(old, item.data, overlap))
        if outline:
            self._merge_responses(outline)
        self._put_cursor(item, outline.facts if outline else {})
        return old_size is not None

    def _replace(self, item: Item, overlap: compare.Overlap | None = None) -> int | None:
        """Makes the item the copy. Gives the size of the one before it, or None if that stays as it is."""
        name, earlier = item.name, self._files.get(item.name)
        if self._folder.size(name) is None:
            self.books.put(name, item.data, item.data.size)
            self._files[name] = manifest.entry(item.segments, None, item.end)
            return 0
        with File(self._folder.join(name)) as old:
            overlap = overlap or compare.Overlap(old, item.data)
            if overlap.has_all_new:
                return None
            if not (overlap.loses_nothing or (item.kind == "file" and compare.is_refined_by(old, item.data))):
                self._keep_version(name, old, earlier)
                earlier = None
            if not overlap.has_all_old and (values := self.manifest.get("rescrubbed_values")):
                self.manifest["rescrub_due"] = values  # one that only the user knows may be in the new lines
            self._put(name, compare.successor(old, item.data, overlap), earlier, item.end)
            return old.size

    def _put(self, name: str, content: Iterable[bytes], earlier: Json | None = None, end: Json | None = None) -> None:
        segments = Segments()
        self._transaction.put(name, segments.passing(content))
        self.books.record["sizes"][name] = segments.size
        self._files[name] = manifest.entry(segments, earlier, end, again=True)

    def _free_version(self, name: str, content: Readable) -> str | None:
        """A name for a new version, or None if an earlier one holds all of content."""
        number = 1
        while (version := layout.version_name(name, number)) in self._files or self._folder.size(version) is not None:
            if self._holds(version, content):
                return None
            number += 1
        return version

    def _holds(self, name: str, content: Readable) -> bool:
        if self._folder.size(name) is None:
            return False
        with File(self._folder.join(name)) as file:
            return compare.Overlap(file, content).has_all_new

    def _keep_version(self, name: str, old: File, entry: Json | None) -> None:
        if version := self._free_version(name, old):
            segments = Segments()
            for chunk in old.chunks():
                segments.update(chunk)
            self._transaction.keep(name, version)
            self.books.record["sizes"][version] = old.size
            self._files[version] = manifest.entry(segments, entry)

    def _keep_rival(self, item: Item) -> bool:
        """An older source with the same id."""
        version = None if self._holds(item.name, item.data) else self._free_version(item.name, item.data)
        if version and self._folder.size(item.name) is None:
            self._put(version, item.data.chunks(), None, item.end)
        elif version:
            with File(self._folder.join(item.name)) as copy:
                content = compare.successor(copy, item.data, compare.Overlap(copy, item.data))
                self._put(version, content, None, item.end)
        return bool(version)

    def _merge_responses(self, outline: Outline) -> None:
        self.books.record["unmerged"].pop(layout.RESPONSES, None)
        if self._folder.size(layout.RESPONSES) is None:
            self.books.put(layout.RESPONSES, outline.responses, outline.responses.size)
            self._files[layout.RESPONSES] = manifest.entry(outline.segments)
            return
        with File(self._folder.join(layout.RESPONSES)) as old:
            self._put(layout.RESPONSES, responses.merged(old, outline.responses))

    def _put_cursor(self, item: Item, facts: Json) -> None:
        entry = self._files[item.name]
        if item.outline:
            facts = {**facts, "modified_at": item.meta.get("modified_at")}
            manifest.apply_facts(self.manifest, facts)
        cursor = Cursor(entry["size"], {**item.end["source"], "carry": item.end["carry"]}, entry, facts)
        self._transaction.put(layout.cursor_name(item.name), [cursor.line()])
        self.books.record["sizes"].pop(item.name, None)
