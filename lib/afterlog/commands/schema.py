"""The records that one module of a verb gathers and another lays out. The verb's man page says what each field means.

--json prints them as they are.
"""

from __future__ import annotations

from typing import TypedDict

from ..schema import RecordedRefusal


class HooksOff(TypedDict):
    agent: str
    project: str | None
    reason: str


class Incomplete(TypedDict):
    """A session with no full copy."""

    session_id: str
    state: str
    running: bool
    deleted_at: str | None
    deleted_by: str | None


class StandingRefusal(RecordedRefusal):
    deleted_at: str | None


class MissingContext(TypedDict):
    session_id: str
    missing: list[str]


class Unread(TypedDict):
    path: str
    reason: str


class StatusReport(TypedDict):
    """What `afterlog status` finds."""

    ok: bool
    wired: list[str]
    agents: dict[str, list[str]]
    hooks_off: list[HooksOff]
    shield: bool
    shield_failures: int
    last_hook_at: str | None
    last_sweep_at: str | None
    last_push_at: str | None
    last_pull_at: str | None
    remote: str | None
    timer: bool
    timer_syncs: bool
    root: str
    bytes: int
    sessions: int
    pulled_sessions: int
    live_sessions: int
    engine: str | None
    rules: str | None
    log: str
    notes: list[str]
    problems: list[str]
    incomplete: list[Incomplete]
    refusals: list[StandingRefusal]
    missing_context: list[MissingContext]
    unread: list[Unread]


class Sighted(TypedDict):
    """What a credential's sightings alone tell of it."""

    fingerprint: str
    rule: str
    kind: str
    is_guess: bool
    first_seen: str
    last_seen: str
    sessions: list[str]
    advice: str | None
    shielded_in: list[str]
    kept_from_model: bool


class Credential(Sighted):
    """A row of `afterlog secrets`."""

    name: str | None
    excerpt: str | None
    session_id: str | None
    message: int | None
    file: str | None
    line: int | None
    forgotten: bool
    mark: str | None
    marked_at: str | None
    held_in: list[str] | None  # None if that cannot be known
