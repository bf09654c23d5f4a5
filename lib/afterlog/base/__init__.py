"""Plumbing that knows nothing of sessions, rules or the archive."""
