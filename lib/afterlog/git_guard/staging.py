"""Which commands stage every change in a tree."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..base import shell

_COMMIT_VALUES = {"message", "file", "author", "date", "template", "fixup", "squash", "trailer", "cleanup"}
_COMMIT_VALUES |= {"reuse-message", "reedit-message"}


def blanket_staging(script: str) -> str | None:
    """Finds the first such command, shortened to what makes it one."""
    found = (_in_git(command.words[1:]) for command in shell.invocations(script) if command.words[:1] == ["git"])
    return next(filter(None, found), None)


def _in_git(arguments: list[str]) -> str | None:
    verb, rest, _ = shell.git_verb(arguments)
    if verb not in ("add", "stage", "commit"):
        return None
    flags, paths = _parse(iter(rest), verb == "commit")
    if flags & {"--dry-run", "--help", "-h"} or (verb != "commit" and "-n" in flags):
        return None
    blanket = {"-a", "--all"} if verb == "commit" else {"-A", "--a", "--al", "--all", "--no-ignore-removal"}
    if verb != "commit" and not paths:
        blanket |= {"-u", "--update"}
    causes = [*sorted(flags & blanket), *filter(_is_everything, paths)]
    return f"git {verb} {causes[0][:20]}" if causes else None


def _parse(arguments: Iterator[str], is_commit: bool) -> tuple[set[str], list[str]]:
    flags: set[str] = set()
    paths: list[str] = []
    for word in arguments:
        if word == "--":
            paths += arguments
        elif word.startswith("--"):
            flags.add(word)
            if is_commit and word[2:] in _COMMIT_VALUES:
                next(arguments, None)
        elif word.startswith("-"):
            # In a cluster such as -am, the first letter that takes a value takes the rest, or the next word.
            letters = re.split("[mFCctSu]", word[1:])[0] if is_commit else word[1:]
            flags |= {f"-{letter}" for letter in letters}
            if word[1 + len(letters) :] in tuple("mFCct"):
                next(arguments, None)
        else:
            paths.append(word)
    return flags, paths


def _is_everything(path: str) -> bool:
    return bool(path) and {*path.removeprefix(":").split("/")} <= {"", ".", "..", "*"}
