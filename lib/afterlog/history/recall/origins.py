"""Which sessions changed a file, and which made a commit."""

from __future__ import annotations

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePosixPath

from ...archive.schema import Summary
from ...base import dirs, git, markers
from ...base.errors import Refused

Describe = Callable[[str], Summary | None]  # gives a session's summary
_TELLING_DEPTH = 2  # folders: two projects seldom share a path that is as deep
_SLACK = 2  # seconds: git counts whole ones
_NEAR = 120  # seconds: some clients stamp a call when it ends, and some answer before a slow hook has ended


class _Repository:
    def __init__(self, directory: str) -> None:
        self.top = git.work_tree(directory)
        self.root_commit = git.root_commit(self.top)[0] if self.top else None

    def held(self, summary: Summary | None, is_telling: bool = False) -> bool:
        """Says whether a session ran in a clone of this.

        One whose directory was gone has no root commit. Then a name must do, or other evidence that is_telling.
        """
        if not (self.top and summary):
            return False
        if summary["root_commit"] and self.root_commit:
            return summary["root_commit"] == self.root_commit
        cwd = dirs.expand(summary["cwd"] or "")
        if os.path.isdir(cwd) or dirs.below(cwd, self.top) is not None:
            return dirs.below(cwd, self.top) is not None
        return is_telling or os.path.basename(self.top) in cwd.split("/")


def of_file(database: sqlite3.Connection, typed: str, describe: Describe) -> set[str]:
    """Finds the sessions that changed a file or anything in a folder, here or in another clone."""
    path = os.path.abspath(dirs.expand(typed))
    spellings = {spelt for one in (path, os.path.realpath(path)) for spelt in (one, dirs.contract(one))}
    repository = _Repository(path)
    top = repository.top or ""
    within = dirs.below(path, top)
    query = "SELECT name, path FROM changes JOIN sessions ON id = session WHERE name NOT NULL AND instr(path, ?)"
    names = {os.path.basename(spelt) for spelt in spellings} if within != "" else {""}
    rows = [row for name in names for row in database.execute(query, (name.encode(errors="replace").decode(),))]
    found = set()
    for name, changed in rows:
        if name in found:
            continue
        if any(_is_in(changed, spelt) for spelt in spellings):
            found.add(name)
        elif within is not None:
            summary, is_deep = describe(name), within.count("/") >= _TELLING_DEPTH
            if summary and repository.held(summary, is_deep) and _is_in_a_clone(changed, within, summary["cwd"] or ""):
                found.add(name)
    if found or os.path.lexists(path) or typed.startswith(("/", "~")):
        return found
    return {name for name, changed in rows if f"/{os.path.normpath(typed)}/" in f"/{changed}/"}


def _is_in_a_clone(changed: str, within: str, cwd: str) -> bool:
    """Says whether a changed file is at some path within the session's clone.

    A clone's top is not recorded. If it is not to be found, it is where the session began or above that.
    """
    known = git.work_tree(here) if os.path.isdir(here := dirs.expand(cwd)) else None
    tops = [known, dirs.contract(known)] if known else [cwd, *map(str, PurePosixPath(cwd).parents if within else ())]
    tops += re.findall(r"^.*worktrees/[^/]+", changed)  # one that the session entered later
    return any(_is_in(changed, f"{top}/{within}") for top in tops if top.strip("/~."))


def _is_in(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")


def of_commit(database: sqlite3.Connection, revision: str, describe: Describe) -> set[str]:
    """Finds the sessions with the best claim to a commit. A rebase changes its id, but not its first time."""
    repository = _Repository(os.getcwd())
    commit = git.commit(repository.top, revision) if repository.top else None
    if not (commit or re.fullmatch("[0-9a-f]{7,64}", revision)):
        where = "is no commit of this repository" if repository.top else "is no commit's id, and this is no repository"
        raise Refused(f"--commit: '{revision}' {where}")
    sha, times, subject = commit or (revision, (), "")
    claims: defaultdict[int, set[str]] = defaultdict(set)
    query = "SELECT name, began, ended, sha, subject, is_likely FROM commits JOIN sessions ON id = session"
    for name, began, ended, printed, written, is_likely in database.execute(f"{query} WHERE name NOT NULL"):
        apart = min((max(began - time, time - (ended or began)) for time in times if began), default=_NEAR + 1)
        if printed and (sha.startswith(printed) or printed.startswith(sha)):
            claims[4].add(name)
        elif written and apart <= (_NEAR if is_likely else _SLACK) and _are_alike(written, subject):
            claims[3 if apart <= _SLACK else 2].add(name)
        elif not (written or printed) and apart <= _SLACK and repository.held(describe(name)):
            claims[1].add(name)
    return claims[max(claims, default=0)]


def _are_alike(written: str, subject: str) -> bool:
    """Allows for what redaction took out of the one, and for what a hook or a second line added to the other."""
    return all(piece.strip() in subject for piece in re.sub(markers.PATTERN, "~", written).split("~"))
