"""What the index holds of one session."""

from __future__ import annotations

import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ...agents import records
from ...agents.records import Message
from ...archive import layout
from ...archive.folder import Folder
from ...base import jsonio
from ...base.errors import reason_of
from ..catalog import Catalog
from ..conversation import conversation, identity
from ..deeds import Commit, Deeds
from ..session import Session
from . import words

if TYPE_CHECKING:
    from ...policy.redactors import Redactors

SPOKEN = (records.USER, records.ASSISTANT)
_WORTH_KEEPING = 20  # how many times its speech a session must weigh, for an excerpt not to be read from it
_HEAD, _TAIL = 4000, 2000  # characters of a long tool call or result
Numbered = tuple[Session, int, Message]  # a copy, and a message with its number there


class IndexEntry(NamedTuple):
    lineage: str
    opening: str  # the title, and the first prompt or the plan that stands in its place
    said: tuple[str, str]  # prompts, and replies
    ran: str  # the words of tool calls, results, thinking and notices
    changes: list[str]
    commits: list[Commit]
    speech: bytes | None  # the prompts and replies, packed


def mark(members: dict[str, list[str]]) -> str:
    """Gives what changes whenever a session does. Each commit renames a file, and another hook may only append."""
    found = []
    for folder in (f"{root}/{name}" for name, roots in members.items() for root in roots):
        for part in ("", layout.TRANSCRIPT):
            try:
                status = os.lstat(f"{folder}/{part}")
                found.append(f"{status.st_ino}:{status.st_size}:{status.st_ctime_ns}")
            except OSError:
                found.append("")
    return " ".join(found)


def read(name: str, catalog: Catalog) -> IndexEntry | str:
    """Gives a session's entry, or the reason that it cannot be read."""
    try:
        return _entry(catalog.load(name))
    except Exception as error:  # one bad session must not stop the rest
        return reason_of(error)


def numbered(session: Session) -> Iterator[Numbered]:
    """Gives each message once, with the first copy that has it and its number there."""
    seen: set[int] = set()
    for copy in (session.only([copy]) for copy in session.copies):
        for number, (message, _, _) in enumerate(conversation(copy), 1):
            if (known := identity(message)) not in seen:
                seen.add(known)
                yield copy, number, message


def searched_text(message: Message) -> str:
    """Leaves out the middle of a long call or result. Its start says what it is, and its end how it went."""
    text = message.text
    if message.kind in SPOKEN or len(text) <= _HEAD + _TAIL:
        return text
    return f"{text[:_HEAD]} … {text[-_TAIL:]}"


def _entry(session: Session) -> IndexEntry:
    folders = [folder for member in (session, *session.parts) for folder, _ in member.copies]
    lineage = " ".join(sorted(filter(None, map(_lineage, folders))))
    mask = next(map(_masking, filter(_is_unredacted, folders)), str)
    texts: defaultdict[str, list[str]] = defaultdict(list)
    speech, deeds = [], Deeds(session)
    for _, number, message in numbered(session):
        message.text = mask(message.text)
        texts[message.kind].append(searched_text(message))
        deeds.note(number, message)
        if message.kind in SPOKEN:
            speech.append((number, message.kind, message.at, message.text))
    first = [mask(session.summary["title"] or ""), *(text for *_, text in speech[:1])]
    opening, prompts, replies = (
        words.spaced("\n".join(part)) for part in (first, texts[records.USER], texts[records.ASSISTANT])
    )
    ran = words.distinct("\n".join(text for kind in texts.keys() - SPOKEN for text in texts[kind]))
    commits = [commit._replace(subject=commit.subject and mask(commit.subject)) for commit in deeds.commits]
    is_kept = not session.copies[1:] and _WORTH_KEEPING * len(prompts + replies) < (session.summary["bytes"] or 0)
    packed = zlib.compress(jsonio.dumps(speech), 1) if is_kept else None
    return IndexEntry(lineage, opening, (prompts, replies), ran, list(map(mask, deeds.changes)), commits, packed)


def unpacked(session: Session, speech: bytes) -> list[Numbered]:
    kept = jsonio.loads(zlib.decompress(speech))
    return [(session, number, Message(kind, text, at, None)) for number, kind, at, text in kept]


def _lineage(folder: Folder) -> str:
    """Gives what stays the same for as long as nothing is taken out of a copy."""
    manifest = folder.manifest()
    return "unredacted" if _is_unredacted(folder) else str(manifest and manifest.get("cleaned_at") or "")


def _is_unredacted(folder: Folder) -> bool:
    return folder.is_foreign(layout.TRANSCRIPT)


def _masking(folder: Folder) -> Callable[[str], str]:
    """Keeps the secrets in another hook's raw copy from reaching the cache."""
    from ...governance import governing

    redactor = governing(folder, _redactors())
    return lambda text: redactor.redact_text(text.encode(errors="replace").decode())


@cache
def _redactors() -> Redactors:
    from ...policy.redactors import Redactors

    return Redactors(secrets_only=True)
