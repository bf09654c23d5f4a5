"""The records in the archive's own files. afterlog-archive(5) says what each field means.

They are plain dicts at run time. Import this module only under TYPE_CHECKING: `typing` is slow to load.
"""

from __future__ import annotations

from typing import NotRequired, TypedDict

from ..base.findings import Finding


class Digest(TypedDict):
    size: int
    sha256: list[str]


class Entry(Digest, total=False):
    """What the manifest says of one copy."""

    redactions: dict[str, int]
    findings: list[Finding]
    withheld_lines: list[int]
    nul_lines: int
    cut_from: int  # its size before something else cut it


class Measure(Digest):
    """What an inventory says of one file."""

    lines: int
    outline: NotRequired[str]


class EventFinding(TypedDict):
    rule: str
    first_at: str
    last_at: str


class Labels(TypedDict, total=False):
    """What a session's binding lines add to its manifest."""

    team: str
    episode: str


class Manifest(Labels):
    format: int
    session_id: str
    agent: str
    host: str
    user: str
    cwd: str | None
    root_commit: str | None
    title: str | None
    started_at: str | None
    updated_at: str | None
    captured_at: str | None
    rules: str | None
    shallow: bool
    redactions: int
    missing_context: list[str]
    left_out: dict[str, str]
    files: dict[str, Entry]
    name: NotRequired[str]
    branches: NotRequired[list[str]]
    reader: NotRequired[str]
    event_findings: NotRequired[dict[str, EventFinding]]
    cleaned_at: NotRequired[str]
    rescrubbed_at: NotRequired[str]
    rescrubbed_values: NotRequired[list[str]]
    rescrub_due: NotRequired[list[str]]
    pushed: NotRequired[dict[str, Measure]]  # only on a remote, and in a copy pulled from one


class KnownSource(TypedDict):
    name: str  # of its copy
    signature: str | None  # when it was last read whole


class BooksRecord(TypedDict):
    """A folder's private bookkeeping."""

    sizes: dict[str, int]  # at which we left each file that has no cursor
    snapshots: dict[str, str]  # the time of each one's event
    sources: dict[str, KnownSource]  # side files and rivals, by a keyed digest of their names
    prefixes: dict[str, list[str | int | None]]  # the signature of a source that held less than its copy, and that size
    unmerged: dict[str, bool]  # the responses file, if another hook has added to it
    keys: NotRequired[dict[str, bool]]  # the ids of those that have made the manifest's fingerprints
    owed: NotRequired[dict[str, bool]]  # the shared ledgers that may lack a line of this session's
    backup: NotRequired[dict[str, object]]  # the members of the manifest that could not be rebuilt
    cleaned: NotRequired[dict[str, str]]  # of the shared folder: when a rescrub last changed it


class Intent(TypedDict):
    """A transaction's changes, noted before any is made."""

    appends: dict[str, list[int]]  # a file's size before and after
    moves: list[list[str]]  # a staged name, and the name that it gets
    removals: list[str]


class Summary(TypedDict):
    """A row of `afterlog list --json`."""

    session_id: str
    agent: str | None
    host: str | None
    user: str | None
    title: str | None
    cwd: str | None
    root_commit: str | None
    branch: str | None
    branches: list[str]
    started_at: str | None
    updated_at: str | None
    captured_at: str | None
    team: str | None
    episode: str | None
    shallow: bool | None
    bytes: int | None  # None if the session has no copy yet
    redactions: int | None
    is_silent: NotRequired[bool]  # its copy holds no conversation, and so it is not listed
