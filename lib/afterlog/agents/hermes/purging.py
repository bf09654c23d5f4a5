"""Where Hermes keeps copies of what passed through a session."""

from __future__ import annotations

from ...base import jsonio
from ..purging import Kind, Purging

_PROGRAMS = ("hermes-agent", "bin", "node", "plugins", "skills", "sandboxes")


class HermesPurging(Purging):
    layout = (
        (Kind.UNREAD, "credentials", (".env", "auth.json", "*oauth*.json", "mcp-tokens", "pairing", "whatsapp")),
        (Kind.UNREAD, "programs, and homes of their own", (*_PROGRAMS, "profiles")),
        (Kind.OTHER, "settings", ("config.yaml*",)),
        (Kind.BACKUP, "copy for rollback", ("checkpoints/*",)),
        (Kind.RECORD, "database", ("state.db*", "verification_evidence.db*")),
        (Kind.RECORD, "session file", ("sessions/*", "cache/delegation/*")),
        (Kind.RECORD, "prompt history", (".hermes_history",)),
        (Kind.RECORD, "paste cache", ("pastes/*",)),
        (Kind.RECORD, "memory", ("memories/*",)),
        (Kind.RECORD, "log", ("logs/*",)),
    )

    def resumable_cell(self, cell: bytes, masked: bytes) -> bytes:
        """Drops changed thinking from what is sent again, since the API would refuse its signature."""
        if not (masked.startswith(b"[{") and b'"signature"' in masked):
            return masked
        try:
            pairs = zip(jsonio.loads(cell), jsonio.loads(masked), strict=True)
            return jsonio.dumps([new for old, new in pairs if new == old or "signature" not in jsonio.members(new)])
        except ValueError:
            return masked
