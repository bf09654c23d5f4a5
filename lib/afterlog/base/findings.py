"""What may be written down of a secret. Import this module only under TYPE_CHECKING: `typing` is slow to load."""

from __future__ import annotations

from typing import NotRequired, TypedDict


class Finding(TypedDict):
    """One value that was masked in one file."""

    rule: str
    fingerprint: str
    count: int
    first_line: int
    last_line: int
    marker: NotRequired[int]  # how many markers stand before its own in the first line


class Trace(TypedDict):
    """What is kept of a secret so that it can be found again. See redaction/memory.py."""

    rule: str
    fingerprint: str
    size: int
    hint: str
    lead: int  # the bytes of the value before the hinted ones
    is_escaped: bool  # whether JSON has to escape some of it
    is_word: bool  # whether it counts only where no letter or digit touches it
    encoding: NotRequired[str]  # the trace is of the value in this form: "base64", "form" or "sql"
    is_passed: NotRequired[bool]  # it was found in another folder of the session
