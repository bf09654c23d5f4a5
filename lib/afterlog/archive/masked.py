"""Tells text that may be what a marker stands for from text that surely is not."""

from __future__ import annotations

from .. import state
from ..base import jsonio, markers
from ..base.keyed import fingerprint
from . import manifest
from .compare import any_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..schema import Outcome
    from .edit import SessionEdit
    from .schema import BooksRecord


_UNKNOWN_KEY = "unknown"
_SHORTEST_ENCODED = 16
_WORD = rb"[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|[a-z]?[0-9]{1,4}"  # as in a path, a link or a variable's name
_ESCAPE = rb"%[0-9A-Fa-f]{2}|[\x1b\0]|\\u00"


def note_key(edit: SessionEdit) -> None:
    """Notes that this machine's key has made findings in the folder, beside whichever keys did before."""
    edit.books.record["keys"] = _keys(edit) | {state.key_id(): True}


def note_unknown_key(books: BooksRecord) -> None:
    books["keys"] = books.get("keys", {}) | {_UNKNOWN_KEY: True}


def _keys(edit: SessionEdit) -> dict[str, bool]:
    """Gives the keys behind the manifest's findings. Version 0.1 did not note them."""
    keys = edit.books.record.get("keys", {})
    return keys | {_UNKNOWN_KEY: True} if edit.had_copies and not keys else keys


def judge(edit: SessionEdit, outcome: Outcome) -> Callable[[bytes], bool]:
    """Gives the test for one item. Unless all that was ever masked here is on record, any text may be a secret."""
    lists = [outcome.get("findings", []), *(entry.get("findings", []) for entry in edit.manifest["files"].values())]
    if _keys(edit).keys() != {state.key_id()} or any(len(found) >= manifest.MAX_FINDINGS for found in lists):
        return any_text
    known = {finding["fingerprint"] for found in lists for finding in found}

    def may_be_masked(text: bytes) -> bool:
        if markers.START_BYTES in text or _may_be_encoded(text):
            return True
        try:
            unescaped = jsonio.loads(b'"%b"' % text).encode(errors="surrogatepass") if b"\\" in text else text
        except ValueError:
            return True
        return b"\\" in unescaped or any(fingerprint(form, state.key()) in known for form in (text, unescaped))

    return may_be_masked


def _may_be_encoded(text: bytes) -> bool:
    """Knows text whose fingerprint would be that of its decoded form, or of a whole that it is one row of."""
    import re  # only a rewrite gets here

    is_one_blob = len(text) >= _SHORTEST_ENCODED and b" " not in text.strip()
    is_words = all(re.fullmatch(_WORD, piece) for piece in re.findall(rb"[A-Za-z0-9]+", text))
    return (is_one_blob and not is_words) or bool(re.search(_ESCAPE, text))
