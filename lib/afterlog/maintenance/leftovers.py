"""What keeps a stored session from being clean, beside its files' content. verify, push and share all ask here."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..archive import layout
from ..archive.manifest import DESCRIPTIONS
from ..archive.schema import Manifest
from ..base import jsonio
from ..policy.scan import Fault, fault, secrets, worded
from ..redaction.engine import Redactor


def in_name(name: str, redactor: Redactor, remedy: str = "") -> Iterator[Fault]:
    if layout.may_be_renamed(name) and next(redactor.check([os.fsencode(name)]), None):
        yield fault(name, "its name holds a secret" + remedy)


def in_manifest(manifest: Manifest, redactor: Redactor, remedy: str = "") -> Iterator[Fault]:
    """Scans the members that come from the session. The rest is our own words, and digests."""
    texts = {field: manifest.get(field) for field in DESCRIPTIONS if field != "title"}
    yield from secrets(layout.MANIFEST, [jsonio.dumps(texts | {"left": list(manifest["left_out"])})], redactor, remedy)
    if isinstance(title := manifest.get("title"), str):
        found = redactor.plainly_in(title.encode(errors="replace"))
        yield from worded(layout.MANIFEST, ((1, span.rule) for span in found), remedy)


def _in_doubt(manifest: Manifest, redactor: Redactor, remedy: str = "") -> Iterator[Fault]:
    """Gives what may or may not be a secret. It keeps a session on this machine, but is no fault for verify."""
    if manifest.get("rescrub_due"):
        session = manifest["session_id"]
        yield fault(None, f"a value that was rescrubbed may be back; give it again to: afterlog rescrub {session}")
    # A title joins a prompt's lines, and so may put a name beside a word that it did not tell of.
    yield from secrets(layout.MANIFEST, [jsonio.dumps({"title": manifest.get("title")})], redactor, remedy)


def before_leaving(manifest: Manifest, redactor: Redactor, remedy: str = "") -> list[Fault]:
    return list(in_manifest(manifest, redactor, remedy)) or list(_in_doubt(manifest, redactor, remedy))


def with_masked_names(faults: list[Fault], redactor: Redactor) -> list[Fault]:
    return [{**entry, "file": entry["file"] and redactor.redact_text(entry["file"])} for entry in faults]
