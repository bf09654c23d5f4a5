"""The records that pass between the programs, by pipe or in the state folder. See afterlog-stream(7).

They are plain dicts at run time. Import this module only under TYPE_CHECKING: `typing` is slow to load.
"""

from __future__ import annotations

from typing import Any, Literal, NotRequired, Required, TypedDict, final

from .base.findings import Finding

Kind = Literal["lines", "file", "image", "event", "binding", "refusal", "done"]
Level = Literal["refused", "left-out", "skipped", "absent", "damaged"]


class Process(TypedDict, total=False):
    """The agent's process, as far as it was found."""

    pid: int | None
    argv: list[str]
    pid_started: str | None


class Job(Process, total=False):
    """One event of a session, or one pass over it."""

    session: Required[str]
    agent: Required[str]
    event: Required[str]
    at: Required[str]
    cwd: str
    project_dir: str
    transcript: str
    name: dict[str, Any] | None
    payload: dict[str, Any]
    transcripts: list[str]
    file: str
    live: bool
    withhold: bool
    attempt: int


class Meta(TypedDict, total=False):
    """The text of a begin line that may be stored, and so is redacted."""

    event: str
    at: str
    cwd: str | None
    root_commit: str | None
    shallow: bool
    source: str | None
    modified_at: str
    reason: str


class ProjectField(TypedDict):
    directories: list[str]
    live: bool


class Places(TypedDict, total=False):
    directories: list[str]
    transcript: str


_From = TypedDict("_From", {"from": str | None}, total=False)


class Details(_From, total=False):
    """The fields of a begin line that only some items have."""

    name: str
    origin: str
    source: str
    signature: str
    resumes: bool
    line: int
    carry: str
    withhold: bool
    rivals: bool
    rival: bool
    adopts: str
    opens: bool
    level: Level
    is_pass: bool
    has_source: bool
    places: Places


@final
class Begin(Details):
    """An item's first line."""

    begin: Kind
    job: int
    session: str
    agent: str
    project: NotRequired[ProjectField]
    missing: NotRequired[list[str]]
    meta: Meta


class Outline(TypedDict):
    """Lines of a source, by what masking leaves as it was."""

    digest: str
    lines: int
    is_ended: bool  # whether the last has its newline


class Position(TypedDict):
    """How far a source has been read."""

    consumed: int
    digests: list[str]
    lines: int
    signature: str
    checked: bool
    carry: NotRequired[str]
    rows: NotRequired[str]  # of a session in a database: the digest of each
    outline: NotRequired[Outline]  # while purge is at work on the source, or if it was killed


class Outcome(TypedDict, total=False):
    """What reading and redacting an item came to."""

    source: Position
    nul_lines: int
    withheld: list[int]
    carry: str
    findings: list[Finding]
    redactions: dict[str, int]


@final
class End(Outcome, total=False):
    """An item's last line."""

    end: Required[Kind]
    lines: int
    void: bool
    unterminated: bool
    seal: str


@final
class Damaged(TypedDict):
    """Stands for a control line that is not a JSON object."""

    damaged: bool


class Report(TypedDict, total=False):
    """What store made of one job."""

    job: int
    session_id: Required[str]
    files: Required[int]
    bytes: Required[int]
    redactions: Required[int]
    stale: bool
    skipped: str
    absent: str
    damaged: str
    refused: list[str]


class RefusalNote(TypedDict, total=False):
    """Something that was not stored, as `status` shows it."""

    file: str | None
    reason: Required[str]
    source: str | None


class RecordedRefusal(RefusalNote):
    session_id: str | None
    at: str


class Failures(TypedDict):
    """How often something has failed, and when and why it last did."""

    count: int
    at: str
    reason: str


class Mark(TypedDict):
    """What the user has said of a credential, and when."""

    mark: str
    at: str


class ShieldedValue(TypedDict):
    """A value that the shield has masked in one session."""

    rule: str
    first_at: str
    last_at: str


class Binding(TypedDict, total=False):
    """Which terminal held which session; see afterlog-archive(5). Another hook's line may lack or bend any field."""

    at: str
    event: str
    source: object  # why the session started or ended, as the agent's payload has it
    agent: str
    session_id: str
    cwd: str
    transcript_path: str
    host: str
    user: str
    boot_id: str | None
    pid: int | None
    pid_started: str | None
    argv: list[str]
    launch_alias: str
    name: dict[str, Any] | None
    tmux: dict[str, Any] | None
    team: dict[str, Any]
    episode: dict[str, Any] | None


class Facts(TypedDict, total=False):
    """What a main transcript says of its session."""

    started_at: str
    updated_at: str
    modified_at: str | None
    cwd: str
    title: str
    title_rank: int
    name: str  # that the user gave, if the agent keeps it outside the transcript
    branches: list[str]
    has_conversation: bool
    reader: str  # the edition of the code that found all this
    is_unsure: bool  # it would take a reading of the whole copy to be sure
