"""Puts what is in the archive through today's rules. Each file is replaced whole, with its cursor and its entry."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from .. import state
from ..agents.placeholder import placeholder
from ..archive import layout, manifest
from ..archive.books import Books
from ..archive.cursor import Cursor
from ..archive.folder import Folder
from ..archive.permissions import Permissions
from ..archive.segments import Segments
from ..archive.transaction import Transaction
from ..base import clock, encoding, ids, jsonio
from ..base.errors import Refused, reason_of
from ..base.jsonio import Json
from ..base.lines import MAX_LINE, blocks
from ..redaction.engine import Progress, Redactor, Survivor
from ..store.item import Outline
from ..store.writer import SessionWriter


class Scrub:
    def __init__(self, is_dry: bool, withholds: bool, values: list[bytes]) -> None:
        self._is_dry, self._withholds = is_dry, withholds
        self._key = state.digest("")[:4]  # tells which digests this machine can check
        self._values = {self._key + state.digest(os.fsdecode(value)) for value in values}

    def _progress(self) -> Progress:
        progress = Progress(state.key())
        progress.withhold = placeholder if self._withholds else None
        return progress

    def session(self, folder: Folder, redactor: Redactor) -> Iterator[Json]:
        """A report on each file that changes, or cannot."""
        has_changed = False
        for name in folder.names():
            report: Json = {
                "session_id": folder.name,
                "file": redactor.redact_text(name),
                "redactions": 0,
                "fault": None,
            }
            try:
                progress = self._progress()
                if self._would_change(folder, name, redactor, progress) or _new_name(name, redactor) != name:
                    if not self._is_dry:
                        self._locked(folder, lambda writer: self._replace(writer, name, redactor))  # noqa: B023
                    has_changed = True
                    yield report | {"redactions": sum(progress.counts.values())}
            except (Refused, OSError) as error:
                yield report | {"fault": redactor.redact_text(reason_of(error))}
        if not self._is_dry:
            self._locked(folder, lambda writer: self._describe(writer, redactor, has_changed))

    def _would_change(self, folder: Folder, name: str, redactor: Redactor, progress: Progress) -> bool:
        with folder.open(name) as file:
            is_image = encoding.is_image(head := file.read(0, 8192))
            if not is_image and folder.is_foreign(name) and (encoding.is_binary(head) or encoding.wide_encoding(head)):
                raise Refused("another tool left it, and it is not UTF-8 text")
            changes = [redactor.redact(b, progress) != b for b in blocks(file.chunks(0, file.size), 16 * MAX_LINE)]
        if is_image and progress.counts:
            raise Refused("an image with a secret in it, which masking would break; delete it, or forget the session")
        return any(changes) and not is_image

    def _locked(self, folder: Folder, change: Callable[[SessionWriter], None]) -> None:
        with Transaction(folder, Permissions(folder.root)) as transaction:
            if folder.manifest():  # else it has just been forgotten
                change(writer := SessionWriter(transaction, "", ""))
                writer.commit()

    def _replace(self, writer: SessionWriter, name: str, redactor: Redactor) -> None:
        books, files, progress, segments = writer.books, writer.manifest["files"], self._progress(), Segments()
        folder, transaction, new_name = books.folder, books.transaction, _new_name(name, redactor)
        cursor, content = folder.cursor(name), blocks(folder.content(name), 16 * MAX_LINE)
        with folder.open(name) as file:
            is_image = encoding.is_image(file.read(0, 64))
        content = content if is_image else redactor.redact_all(content, progress)
        if layout.is_main_transcript(name):
            content = _retitling(content, writer.manifest, folder.cursor(layout.TRANSCRIPT), cursor)
        transaction.put(new_name, segments.passing(content))
        if not layout.is_ledger(name):
            # The replies repeat the transcript, where they are counted.
            found = {"redactions": progress.counts, "findings": progress.findings()} if name != layout.RESPONSES else {}
            files[new_name] = manifest.entry(segments, files.pop(name, None), {**found, "withheld": progress.withheld})
        books.record["sizes"].pop(name, None)
        _note_cleaning(writer.manifest)
        if cursor:
            moved = Cursor(segments.size, cursor.source, files[new_name], _described(cursor.facts, redactor))
            transaction.put(layout.cursor_name(new_name), [moved.line()])
        else:
            books.record["sizes"][new_name] = segments.size
        if new_name != name:
            transaction.remove(name)
            transaction.remove(layout.cursor_name(name))
            _rename_in_books(books, name, new_name)

    def _describe(self, writer: SessionWriter, redactor: Redactor, has_changed: bool) -> None:
        record = writer.manifest
        left_out = {redactor.redact_text(name): reason for name, reason in record["left_out"].items()}
        if (described := _described(record, redactor) | {"left_out": left_out}) != record:
            record |= described
            _note_cleaning(record)
        if self._values and has_changed:
            record["rescrubbed_at"] = clock.stamp()
            record["rescrubbed_values"] = sorted({*record.get("rescrubbed_values", []), *self._values})
        due = sorted({*record.pop("rescrub_due", [])} - self._values)
        if due := [value for value in due if value.startswith(self._key) or not self._values]:
            record["rescrub_due"] = due
        writer.books.transaction.remove_empty_folders()

    def shared(self, folder: Folder, redactor_for: Callable[[Json], Redactor | None]) -> Iterator[Json]:
        """Each line comes under the rules of its own session, and is left if that is not to be touched."""
        for name in layout.SHARED_LEDGERS:
            progress = Progress()
            progress.withhold = _shared_placeholder  # one session's line must not hold up all the others'

            def scrubbed(line: bytes, progress: Progress = progress) -> bytes:
                redactor, progress.carry = redactor_for(jsonio.record(line) or {}), ""
                return redactor.redact(line, progress) if redactor else line

            if sum(scrubbed(line) != line for line in folder.lines(name)):
                yield {
                    "session_id": folder.name,
                    "file": name,
                    "redactions": sum(progress.counts.values()),
                    "fault": None,
                }
                if not self._is_dry:
                    with Transaction(folder, Permissions(folder.root)) as transaction:
                        (books := Books(transaction)).rewrite(name, scrubbed)
                        books.record["cleaned"] = {"at": clock.after(books.record.get("cleaned", {}).get("at"))}
                        books.commit()


def _note_cleaning(record: Json) -> None:
    """What tells push and pull that files which no longer extend their earlier selves are to replace them."""
    record["cleaned_at"] = clock.after(record.get("cleaned_at"))


def _shared_placeholder(line: bytes, reason: str) -> bytes:
    """It keeps its session, so that forget finds it and a push puts it in the place of the line."""
    session = (jsonio.record(line) or {}).get("session_id")
    kept = {"session_id": session} if ids.is_valid(session) else {}
    return jsonio.dumps(jsonio.loads(placeholder(line, reason)) | kept)


def dismiss_reminder(folder: Folder) -> None:
    """For a user who no longer has the values that `status` asks for."""
    with Transaction(folder, Permissions(folder.root)) as transaction:
        (writer := SessionWriter(transaction, "", "")).manifest.pop("rescrub_due", None)
        writer.commit()


def _retitling(content: Iterator[bytes], record: Json, main: Cursor | None, own: Cursor | None) -> Iterator[bytes]:
    """A title is cut short, perhaps within a secret, and no rule would know that part. So it is made again."""
    outline = Outline(record["agent"])
    for block in content:
        outline.read(block, with_responses=False)
        yield block
    title = outline.facts.get("title")
    if title and own:
        own.facts["title"] = title
    if title and (own or not (main and main.facts.get("title"))):
        record["title"] = title


def _described(record: Json, redactor: Redactor) -> Json:
    described = dict(record)
    for field in (field for field in manifest.DESCRIPTIONS if isinstance(record.get(field), str)):
        try:
            described |= jsonio.loads(redactor.redact(jsonio.dumps({field: record[field]}), Progress()))
        except Survivor:  # as in a title made from a line that is now withheld
            described[field] = None
    return described


def _new_name(name: str, redactor: Redactor) -> str:
    """A masked name must stay distinct."""
    top, slash, rest = name.partition("/") if layout.is_reserved(name) else ("", "", name)
    if not layout.may_be_renamed(name) or (masked := redactor.redact_text(rest)) == rest:
        return name
    parent, separator, base = masked.rpartition("/")
    return f"{top}{slash}{parent}{separator}{state.digest(name)[:8]}-{base}"


def _rename_in_books(books: Books, name: str, new_name: str) -> None:
    for section in books.record.values():
        if name in section:
            section[new_name] = section.pop(name)
    sources = books.record["sources"]
    sources |= {origin: {**known, "name": new_name} for origin, known in sources.items() if known["name"] == name}
