"""Puts what is in the archive through today's rules. A session's files are replaced whole, in one commit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypedDict

from .. import agents, caches, config, state, traces
from ..agents.placeholder import placeholder
from ..archive import layout, manifest, masked, sessions, tombstones
from ..archive.cursor import Cursor
from ..archive.edit import SessionEdit
from ..archive.folder import Folder
from ..archive.permissions import Permissions
from ..archive.schema import Manifest
from ..archive.segments import Segments
from ..archive.transaction import PATIENCE_SECONDS, Transaction
from ..base import clock, encoding, jsonio
from ..base.errors import Refused, reason_of
from ..base.keyed import fingerprint
from ..base.lines import stored_blocks
from ..policy import projects
from ..redaction.engine import Progress, Redactor, Survivor
from ..schema import Facts, Outcome


class RescrubbedFile(TypedDict):
    """A file that a rescrub changes, or cannot."""

    session_id: str
    file: str
    redactions: int
    fault: str | None


class Rescrub:
    def __init__(self, is_dry: bool, withholds: bool, values: list[bytes]) -> None:
        self.is_dry, self._withholds = is_dry, withholds
        self._key = state.key_id()
        self._values = {self._key + fingerprint(value, state.key()) for value in values}

    def _progress(self) -> Progress:
        progress = Progress(state.key())
        progress.withhold = placeholder if self._withholds else None
        return progress

    def session(self, folder: Folder, redactor: Redactor) -> Iterator[RescrubbedFile]:
        """Cleans one session. A value that is found in one of its files is masked in all."""
        memory = redactor.memory
        assert memory is not None
        changes = self._survey(folder, redactor)
        if memory.learned:  # the files before the one that held them were judged too soon
            changes = self._survey(folder, redactor)
        if self.is_dry:
            yield from changes.values()
            return
        if memory.learned:
            traces.add_found(folder.name, memory.learned)
        try:
            with _editing(folder) as edit:
                for name, change in changes.items():
                    if not change["fault"]:
                        self._carry_out(change, edit, name, redactor)
                self._describe(edit, redactor, any(not change["fault"] for change in changes.values()))
                edit.commit()
                edit.transaction.remove_empty_folders()
        except _NoManifest:
            if not tombstones.has(folder):  # else it has just been forgotten
                raise
            return
        yield from changes.values()

    def _survey(self, folder: Folder, redactor: Redactor) -> dict[str, RescrubbedFile]:
        """Finds the files that would change, or cannot."""
        changes = {}
        for name in folder.names():
            change = RescrubbedFile(session_id=folder.name, file=redactor.redact_text(name), redactions=0, fault=None)
            try:
                progress = self._progress()
                if _would_change(folder, name, redactor, progress) or _new_name(name, redactor) != name:
                    changes[name] = change | {"redactions": sum(progress.counts.values())}
            except (Refused, OSError) as error:
                changes[name] = change | {"fault": redactor.redact_text(reason_of(error))}
        return changes

    def _carry_out(self, change: RescrubbedFile, edit: SessionEdit, name: str, redactor: Redactor) -> None:
        try:
            self._replace(edit, name, redactor)
        except (Refused, OSError) as error:
            change.update({"redactions": 0, "fault": redactor.redact_text(reason_of(error))})

    def _replace(self, edit: SessionEdit, name: str, redactor: Redactor) -> None:
        books, files, progress, segments = edit.books, edit.manifest["files"], self._progress(), Segments()
        folder, transaction, new_name = edit.folder, edit.transaction, _new_name(name, redactor)
        cursor, content = folder.cursor(name), stored_blocks(folder.content(name))
        with folder.open(name) as file:
            is_image = encoding.is_image(file.read(0, 64))
        content = content if is_image else redactor.redact_all(content, progress)
        if layout.is_main_transcript(name):
            content = _retitling(content, edit.manifest, folder.cursor(layout.TRANSCRIPT), cursor)
        transaction.put(new_name, segments.passing(content))
        if not layout.is_from_events(name):
            outcome: Outcome = {"withheld": progress.withheld}
            if name != layout.RESPONSES:  # the replies repeat the transcript, where they are counted
                outcome |= {"redactions": progress.counts, "findings": progress.findings()}
            files[new_name] = manifest.entry(segments, files.pop(name, None), outcome)
        books.drop_size(name)
        _note_cleaning(edit.manifest)
        masked.note_key(edit)
        if cursor:
            _mask_descriptions(cursor.facts, redactor)
            moved = Cursor(segments.size, cursor.source, files[new_name], cursor.facts)
            transaction.put(layout.cursor_name(new_name), [moved.line()])
        else:
            books.vouch_for(new_name, segments.size)
        if new_name != name:
            transaction.remove(name)
            transaction.remove(layout.cursor_name(name))
            books.rename(name, new_name)

    def _describe(self, edit: SessionEdit, redactor: Redactor, has_changed: bool) -> None:
        record, before = edit.manifest, edit.manifest.copy()
        record["left_out"] = {redactor.redact_text(name): reason for name, reason in record["left_out"].items()}
        _mask_descriptions(record, redactor)
        manifest.apply_name(record)
        if record != before:
            _note_cleaning(record)
        if self._values and has_changed:
            record["rescrubbed_at"] = clock.stamp()
            record["rescrubbed_values"] = sorted({*record.get("rescrubbed_values", []), *self._values})
        due = sorted({*record.pop("rescrub_due", [])} - self._values)
        if due := [value for value in due if value.startswith(self._key) or not self._values]:
            record["rescrub_due"] = due


def clean_state(redactors: dict[str, Redactor]) -> None:
    """Cleans what lies outside the sessions, once these sessions have been rescrubbed."""
    caches.drop_archive_copies()
    _drop_abandoned(config.root())
    for session, redactor in redactors.items():
        projects.forget_places(session, redactor.is_clean)


def _drop_abandoned(root: str) -> None:
    for name in sessions.names(root):
        if sessions.is_abandoned(f"{root}/{name}"):
            with suppress(Refused, OSError), Transaction(Folder(root, name), Permissions(root), patience=0):
                pass  # a transaction begins by clearing up after the last


def dismiss_reminder(folder: Folder) -> None:
    """Stops `status` from asking for values that the user no longer has."""
    with _editing(folder) as edit:
        edit.manifest.pop("rescrub_due", None)


def note_context(folder: Folder, captured_at: str | None, missing: list[str]) -> bool:
    """Notes what a session still lacks after a cleaning, and says whether nothing was captured meanwhile."""
    with _editing(folder) as edit:
        if is_current := edit.manifest["captured_at"] == captured_at:
            edit.manifest["missing_context"] = missing
    return is_current


class _NoManifest(Refused):
    def __init__(self) -> None:
        super().__init__("its manifest is missing or damaged, and no sweep has made it again; see afterlog status")


@contextmanager
def _editing(folder: Folder) -> Iterator[SessionEdit]:
    with Transaction(folder, Permissions(folder.root), PATIENCE_SECONDS) as transaction:
        if not folder.manifest():
            raise _NoManifest
        edit = SessionEdit(transaction)
        yield edit
        edit.commit()


def _would_change(folder: Folder, name: str, redactor: Redactor, progress: Progress) -> bool:
    with folder.open(name) as file:
        is_image = encoding.is_image(head := file.read(0, encoding.HEAD))
        if not is_image and folder.is_foreign(name) and not encoding.is_editable(head, layout.grows(name)):
            raise Refused("another tool left it, and it is not UTF-8 text")
        changes = [redactor.redact(block, progress) != block for block in stored_blocks(file.chunks(0, file.size))]
    if is_image and progress.counts:
        raise Refused("an image with a secret in it, which masking would break; delete it, or forget the session")
    return any(changes) and not is_image


def _note_cleaning(record: Manifest) -> None:
    """Tells push and pull that files which no longer extend their earlier selves are to replace them."""
    record["cleaned_at"] = clock.after(record.get("cleaned_at"))


def _retitling(content: Iterator[bytes], record: Manifest, main: Cursor | None, own: Cursor | None) -> Iterator[bytes]:
    """Makes the title again as the content passes. It may be cut within a secret, and no rule would know that part."""
    reader = agents.get(record["agent"]).records().reader()
    for block in content:
        reader.read(block)
        yield block
    title = reader.facts.get("title")
    if title and own:
        own.facts["title"] = title
    if title and (own or not (main and main.facts.get("title"))):
        record["title"] = title
    if own and reader.facts.get("is_unsure"):
        own.facts["is_unsure"] = True
        record.pop("reader", None)


def _mask_descriptions(described: Manifest | Facts, redactor: Redactor) -> None:
    record: Any = described
    for field in manifest.DESCRIPTIONS:
        if isinstance(record.get(field), str | list):
            try:
                record |= jsonio.loads(redactor.redact(jsonio.dumps({field: record[field]}), Progress()))
            except Survivor:  # as in a title made from a line that is now withheld
                record[field] = [] if field == "branches" else None


def _new_name(name: str, redactor: Redactor) -> str:
    """Masks a file's name, and keeps it distinct from the others."""
    top, slash, rest = name.partition("/") if layout.is_reserved(name) else ("", "", name)
    if not layout.may_be_renamed(name) or (cleaned := redactor.redact_text(rest)) == rest:
        return name
    parent, separator, base = cleaned.rpartition("/")
    return f"{top}{slash}{parent}{separator}{state.digest(name)[:8]}-{base}"
