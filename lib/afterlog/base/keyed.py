"""Short names for any text: keyed for what may not be written down, and plain for the rest."""

from __future__ import annotations

from _blake2 import blake2b  # hashlib's own, without the OpenSSL that is slow to load


def fingerprint(value: bytes, key: bytes) -> str:
    """Digests a value with a key, or a reader could test guesses at a password."""
    return blake2b(value, key=key, digest_size=8).hexdigest()


def hashed(text: str | bytes, size: int) -> str:
    content = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return blake2b(content, digest_size=size).hexdigest()
