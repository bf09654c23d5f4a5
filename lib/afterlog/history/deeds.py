"""The files that a session changed and the commits that it made, as far as its tool calls show."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..agents import records
from ..agents.records import Message
from ..base import shell
from .session import Session

_MAY_CHANGE = re.compile(r">(?!&| ?/dev/)|\b(?:commit|merge|revert|cherry-pick|sed|perl|tee|mv|cp|rm|touch)\b")
_COMMITTING = ("commit", "merge", "revert", "cherry-pick")
_REPORT = re.compile(r"^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] (.*)", re.MULTILINE)  # what git prints of a new commit
_UNKNOWN = re.compile(r"[$*?{]|^/dev/|^[0-9-]?$")  # a word that names no file until it is expanded, or a descriptor
_LONGEST = 1024


class Commit(NamedTuple):
    number: int  # of the call's message
    began: str | None
    ended: str | None
    sha: str | None  # if git printed it
    subject: str | None
    is_likely: bool  # otherwise it takes git's own record to tell that there was one


class Deeds:
    """Is given a session's messages in turn."""

    def __init__(self, session: Session) -> None:
        self._records, self._cwd = session.agent.records(), session.summary["cwd"] or ""
        self._waiting: dict[str, tuple[int, Message]] = {}
        self.changes: dict[str, list[int]] = {}  # each file, and the numbers of the calls
        self.commits: list[Commit] = []

    def note(self, number: int, message: Message) -> None:
        """A call counts once it has a result: one that was left at the question for permission did nothing."""
        if message.kind == records.CALL:
            self._waiting[message.key] = number, message
        elif message.kind == records.RESULT and message.key in self._waiting:
            self._done(*self._waiting.pop(message.key), message)

    def _done(self, number: int, call: Message, result: Message) -> None:
        action = self._records.action(call)
        directory = _joined(self._cwd, action.directory)
        paths = [_joined(directory, edit.path) for edit in action.edits]
        if action.script:
            commands = list(shell.invocations(action.script)) if _MAY_CHANGE.search(action.script) else []
            paths += _changed_by(commands, directory)
            self.commits += _commits(commands, Commit(number, call.at, result.at, None, None, False), result)
        for path in () if result.has_failed else dict.fromkeys(paths):
            self.changes.setdefault(_plain(path), []).append(number)


def _plain(text: str) -> str:
    return text[:_LONGEST].encode(errors="replace").decode()


def _joined(directory: str, path: str) -> str:
    return posixpath.normpath(path if (path + "/").startswith("~/") else posixpath.join(directory, path))


def _changed_by(commands: list[shell.Command], directory: str) -> Iterator[str]:
    for command in commands:
        name, *arguments = command.words or [""]
        place = directory
        if name == "git":
            name, arguments, within = shell.git_verb(arguments)
            name, place = name if name in ("mv", "rm") else "", _joined(directory, within)
        if name in ("cd", "pushd") and arguments:
            directory = _joined(directory, arguments[-1])
        named = [(directory, path) for path in command.outputs] + [(place, path) for path in _operands(name, arguments)]
        yield from (_joined(*pair) for pair in named if not _UNKNOWN.search(pair[1]))


def _operands(name: str, arguments: list[str]) -> list[str]:
    """Gives the files that one of the usual programs writes or removes."""
    operands = [word for word in arguments if word and not word.startswith("-")]
    if name in ("sed", "perl") and any(re.match(r"-[a-zA-Z0]{0,3}i|--in-place", word) for word in arguments):
        return operands[max(1, arguments.count("-e")) :]
    if name in ("cp", "mv") and operands[1:]:
        *sources, target = operands
        is_folder = sources[1:] or target.endswith(("/", "."))
        made = [posixpath.join(target, posixpath.basename(source)) for source in sources] if is_folder else [target]
        return made + sources if name == "mv" else made
    return operands if name in ("tee", "rm", "touch") else []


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
