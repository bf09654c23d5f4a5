"""Secrets with no format of their own, known by what stands around them."""
