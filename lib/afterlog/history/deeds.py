"""The files that a session changed and the commits that it made, as far as its tool calls show."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..agents import records, scripts
from ..agents.records import Message
from ..base import shell
from .session import Session

_MAY_CHANGE = re.compile(r">(?!&| ?/dev/)|\b(?:commit|merge|revert|cherry-pick|sed|perl|tee|mv|cp|rm|touch)\b")
_COMMITTING = ("commit", "merge", "revert", "cherry-pick")
_REPORT = re.compile(r"^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] (.*)", re.MULTILINE)  # what git prints of a new commit
_LONGEST = 1024


class Commit(NamedTuple):
    number: int  # of the call's message
    began: str | None
    ended: str | None
    sha: str | None  # if git printed it
    subject: str | None
    is_likely: bool  # otherwise it takes git's own record to tell that there was one


class Deeds:
    """Gathers a session's changed files and commits, from its messages in turn."""

    def __init__(self, session: Session) -> None:
        self._records, self._cwd = session.agent.records(), session.summary["cwd"] or ""
        self._waiting: dict[str, tuple[int, Message]] = {}
        self.changes: dict[str, list[int]] = {}  # each file, and the numbers of the calls
        self.commits: list[Commit] = []

    def note(self, number: int, message: Message) -> None:
        """Takes the next message.

        A call counts once it has a result: one that was left at the question for permission did nothing.
        """
        if message.kind == records.CALL:
            self._waiting[message.key] = number, message
        elif message.kind == records.RESULT and message.key in self._waiting:
            self._done(*self._waiting.pop(message.key), message)

    def _done(self, number: int, call: Message, result: Message) -> None:
        action = self._records.action(call)
        directory = scripts.joined(self._cwd, action.directory)
        paths = [scripts.joined(directory, edit.path) for edit in action.edits]
        if action.script:
            commands = list(shell.invocations(action.script)) if _MAY_CHANGE.search(action.script) else []
            paths += scripts.changed_paths(commands, directory)
            self.commits += _commits(commands, Commit(number, call.at, result.at, None, None, False), result)
        for path in () if result.has_failed else dict.fromkeys(paths):
            self.changes.setdefault(_plain(path), []).append(number)


def _plain(text: str) -> str:
    return text[:_LONGEST].encode(errors="replace").decode()


def _commits(commands: list[shell.Command], blank: Commit, result: Message) -> Iterator[Commit]:
    subjects = []
    for before, command in zip([None, *commands], commands, strict=False):
        if command.words[:1] == ["git"]:
            verb, arguments, _ = shell.git_verb(command.words[1:])
            if verb in _COMMITTING and not {"--dry-run", "--abort", "--no-commit", "--ff-only"} & set(arguments):
                subjects.append((verb, _subject(arguments, command, before)))
    reported = _REPORT.findall(result.text) if result.text.startswith("[") or "\n[" in result.text else []
    for sha, said in reported:  # with no such command, a script made it, or this is an old log
        yield blank._replace(sha=sha if subjects else None, subject=_plain(said).strip(), is_likely=bool(subjects))
    for verb, subject in subjects if len(reported) < len(subjects) else ():
        if not any(subject and said.startswith(subject) for _, said in reported):
            yield blank._replace(subject=subject, is_likely=verb == "commit" and not result.has_failed)


def _subject(arguments: list[str], command: shell.Command, before: shell.Command | None) -> str | None:
    """Gives the first line of the message, if the command spells it out."""
    message = command.document
    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if option := re.fullmatch(r"(?:-[a-ln-z]*m|--message=?)(.*)", word, re.DOTALL):
            message = option[1] or following
            break
    if message == shell.SUBSTITUTION and before and before.words == ["cat"]:
        message = before.document
    subject = message.strip().partition("\n")[0].strip()
    return _plain(subject) if subject and not re.search(r"\$[({\w]", subject) else None
