"""What git knows of a directory. The repository is not trusted: git runs nothing of its choosing, and not for long."""

from __future__ import annotations

import os

from .spawn import output_of

_SAFE = ("-c", "safe.directory=*", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--no-pager")
_SECONDS = 10


def work_tree(directory: str) -> str | None:
    """Finds the top of the work tree without git, so that a project's rules hold where git is missing or fails."""
    directory = os.path.realpath(directory)
    while True:
        marker = os.path.join(directory, ".git")
        if os.path.isfile(marker) or os.path.lexists(os.path.join(marker, "HEAD")):
            return directory
        if directory == "/":
            return None
        directory = os.path.dirname(directory)


def invocation(directory: str, *arguments: str) -> tuple[list[str], dict[str, str]]:
    """Gives the command and the environment in which git is safe to run."""
    environment = {name: value for name, value in os.environ.items() if name in ("HOME", "XDG_CONFIG_HOME", "PATH")}
    # A partial clone would otherwise fetch, through a command that its config names.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_REPLACE_OBJECTS": "1"}
    return ["git", "-C", directory, *_SAFE, *arguments], environment


def _git(directory: str, *arguments: str, seconds: float = _SECONDS) -> list[str]:
    return os.fsdecode(output_of(*invocation(directory, *arguments), seconds)).splitlines()


def root_commit(top: str) -> tuple[str | None, bool]:
    """Finds the commit that the first parents lead back to, and says whether the clone is shallow."""
    roots = _git(top, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    if not roots:
        return None, False
    return roots[-1], _git(top, "rev-parse", "--is-shallow-repository") == ["true"]


def clone_of(top: str) -> str:
    """Gives the folder that the work trees of one clone share."""
    return os.path.realpath(os.path.join(top, *_git(top, "rev-parse", "--git-common-dir")[:1]))


def commit(top: str, revision: str) -> tuple[str, tuple[int, ...], str] | None:
    """Gives a commit's id, when it was written and when committed, and its subject."""
    options = ("-1", "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%at%n%ct%n%s", "--end-of-options")
    rows = _git(top, "log", *options, f"{revision}^{{commit}}", "--")
    return (rows[0], (int(rows[1]), int(rows[2])), " ".join(rows[3:])) if rows[2:] else None


def identity(tops: list[str]) -> set[tuple[str, str]]:
    """Gives each user.email and user.name that is set, at any level, in any of these work trees."""
    query = ("config", "--get-regexp", r"^user\.(email|name)$")
    rows = [row for top in tops if os.path.isdir(top) for row in _git(top, *query, seconds=2)]
    # Each answer includes the user's own settings. Without one, they are asked for alone.
    pairs = (row.partition(" ") for row in rows or _git("/", *query, seconds=2))
    return {(name.removeprefix("user."), value) for name, _, value in pairs}
