"""Masks secrets in the agents' own files, and says which of those files hold one."""
