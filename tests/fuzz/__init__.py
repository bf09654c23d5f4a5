"""Fuzzing of the parsers that are our own. See CONTRIBUTING.md."""

# Each module has check(data), which takes any bytes and raises if a property does not hold.
TARGETS = ("stream", "walker", "editor", "shell")
