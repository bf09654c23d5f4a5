"""Which strings may name a session or an agent. Both end up in paths."""

from __future__ import annotations

_ALNUM = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
_LATER = _ALNUM | frozenset("._-")
SHARED_FOLDER = "data"
RULE = "must be 1 to 128 letters, digits, dots, hyphens or underscores, start with a letter or digit, and not be 'data'"


def is_valid(name: object) -> bool:
    if not isinstance(name, str) or not 0 < len(name) <= 128:
        return False
    return name[0] in _ALNUM and _LATER.issuperset(name) and name.lower() != SHARED_FOLDER


def is_uuid(name: str) -> bool:
    return [len(part) for part in name.split("-")] == [8, 4, 4, 4, 12]


def shown(session: str) -> str:
    """Shortens an id for a message that redact has not seen. Only a UUID or a short name cannot be a token."""
    return session if is_uuid(session) or len(session) < 16 else session[:8] + "…"


def typed(session: str) -> str:
    """Shortens an id for a command that is to run as printed. Any unique prefix names a session."""
    return shown(session).removesuffix("…")
