"""Which commands stage every change in a tree."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from . import shell

_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "while", "until", "do"}
_WRAPPERS = {"command", "doas", "env", "exec", "nice", "nohup", "stdbuf", "sudo", "time", "timeout", "xargs"}
_WRAPPER_VALUES = {"-u", "-g", "-C", "-n", "-s", "-k", "-I", "--user", "--chdir"}
_SHELLS = {"sh", "bash", "dash", "ksh", "zsh"}
_GIT_VALUES = {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
_COMMIT_VALUES = {"message", "file", "author", "date", "template", "fixup", "squash", "trailer", "cleanup"}
_COMMIT_VALUES |= {"reuse-message", "reedit-message"}
_MAX_NESTING = 4


def blanket_staging(script: str, nesting: int = 0) -> str | None:
    """Finds the first such command, shortened to what makes it one."""
    for words in shell.commands(script):
        name, *arguments = _unwrapped(words) or [""]
        found = _in_git(arguments) if name == "git" else None
        if nesting < _MAX_NESTING and (inner := _inner_script(name, arguments)):
            found = blanket_staging(inner, nesting + 1)
        if found:
            return found
    return None


def _unwrapped(words: list[str]) -> list[str]:
    is_wrapped = False
    for index, word in enumerate(words):
        name = os.path.basename(word)
        is_option = (
            word.startswith("-") or word[:1].isdigit() or (words[index - 1] in _WRAPPER_VALUES and name != "git")
        )
        if name in _WRAPPERS:
            is_wrapped = True
        elif not (word in _KEYWORDS or re.match(r"\w+=", word) or (is_wrapped and is_option)):
            return [name, *words[index + 1 :]]
    return []


def _inner_script(name: str, arguments: list[str]) -> str | None:
    if name == "eval":
        return " ".join(arguments)
    pairs = zip(arguments, arguments[1:], strict=False) if name in _SHELLS else ()
    return next((script for flag, script in pairs if re.fullmatch(r"-[a-z]*c[a-z]*", flag)), None)


def _in_git(arguments: list[str]) -> str | None:
    remaining = iter(arguments)
    verb = next(remaining, "")
    while verb.startswith("-"):
        if verb in _GIT_VALUES:
            next(remaining, None)
        verb = next(remaining, "")
    if verb not in ("add", "stage", "commit"):
        return None
    flags, paths = _parse(remaining, verb == "commit")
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
