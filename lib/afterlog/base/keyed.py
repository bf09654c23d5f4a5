"""Names for what may not be written down."""

from __future__ import annotations

from hashlib import blake2b


def fingerprint(value: bytes, key: bytes) -> str:
    """Digests a value with a key, or a reader could test guesses at a password."""
    return blake2b(value, key=key, digest_size=8).hexdigest()
