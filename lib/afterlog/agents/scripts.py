"""Which files a shell script changes, as far as its words show."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ..base import shell

_EDITORS = ("sed", "perl")
_WRITERS = {*_EDITORS, "tee", *shell.SHELLS}
_IN_PLACE = re.compile(r"-(?![IM])\w*i|--in-place")  # after perl's -I and -M comes a name
_APPEND = re.compile(r"-[a-z]*a|--append")
_UNKNOWN = re.compile(r"[$*?{]|^/dev/|^[0-9-]?$")  # a word that names no file until it is expanded, or a descriptor
_EXPANSION = re.compile(r"\$[({\w]")

# The first three put text of the script's own in the file. The last is a copy, a move, a removal or a touch.
Way = Literal["replaces", "appends", "edits", "handles"]


class ChangedPath(NamedTuple):
    directory: str
    name: str  # as the command spells it
    way: Way


class _Place(NamedTuple):
    """Where a shell is, and where `cd -` and `popd` would take it."""

    directory: str
    former: str
    pushed: _Place | None = None


def changed_paths(commands: Iterable[shell.Command], directory: str) -> Iterator[str]:
    """Gives the files that are sure to be written or removed."""
    changes = (change for pair in with_directories(commands, directory) for change in _changes(*pair))
    return (joined(change.directory, change.name) for change in changes if not _UNKNOWN.search(change.name))


def possible_writes(script: str, directory: str) -> Iterator[tuple[ChangedPath, str]]:
    """Gives each file in which a script may put text of its own, and the part of the script that has that text."""
    searched: set[tuple[str, str]] = set()
    for command, place in _with_those_handed_on(script, directory):
        for change in _changes(command, place):
            if change.way in ("replaces", "appends"):
                yield change, script
        if _edits_in_place(command.words):
            yield from _possible_edits(command, place, searched)


def with_directories(commands: Iterable[shell.Command], directory: str) -> Iterator[tuple[shell.Command, str]]:
    """Gives each command, and the directory in which it runs if every cd before it succeeds."""
    left_in: dict[shell.Command | None, _Place] = {None: _Place(directory, directory)}
    for command in commands:
        place = left_in[command.previous]
        left_in[command] = _moved(place, command.words)
        yield command, place.directory


def joined(directory: str, path: str) -> str:
    return posixpath.normpath(path if (path + "/").startswith("~/") else posixpath.join(directory, path))


def _moved(place: _Place, words: list[str]) -> _Place:
    name, *arguments = words or [""]
    if name == "popd":
        return place.pushed or place
    if name not in ("cd", "pushd"):
        return place
    target = arguments[-1] if arguments else "~"
    directory = place.former if target == "-" else joined(place.directory, target)
    return _Place(directory, place.directory, place if name == "pushd" else place.pushed)


def _possible_edits(
    editor: shell.Command, directory: str, searched: set[tuple[str, str]]
) -> Iterator[tuple[ChangedPath, str]]:
    """Looks for what find, xargs or a variable gives an editor in the rest of its line, once for each line."""
    arguments, line = editor.words[1:], editor.last_line()
    text, files = "\n".join(arguments), _edited(arguments)
    if _EXPANSION.search(text):
        text += f"\n{line}"
    yield from ((ChangedPath(directory, name, "edits"), text) for name in dict.fromkeys(_operands(arguments)))
    if files and not any(map(_UNKNOWN.search, files)):
        return
    whole = f"{text}\n{line}" if any("\n" in word for word in arguments) else line
    if (directory, whole) not in searched:
        searched.add((directory, whole))
        names = dict.fromkeys(word for words in shell.commands(line) for word in words)
        yield from ((ChangedPath(directory, name, "edits"), whole) for name in names)


def _with_those_handed_on(script: str, directory: str) -> Iterator[tuple[shell.Command, str]]:
    """Adds what a shell may read as its input, and what a program such as find or docker may run."""
    for command, place in with_directories(shell.invocations(script), directory):
        yield command, place
        start = next((index for index, word in enumerate(command.words) if posixpath.basename(word) in _WRITERS), None)
        if start:
            for inner, inner_place in with_directories(shell.invocations(shlex.join(command.words[start:])), place):
                inner.script, inner.end = command.script, command.end
                yield inner, inner_place
        if start is not None and posixpath.basename(command.words[start]) in shell.SHELLS:
            yield from with_directories(shell.invocations(_input_of(command)), place)


def _input_of(command: shell.Command) -> str:
    """Gives its own here-document, or else what the command before it may have put on a pipe."""
    if command.document or not (feeder := command.previous) or _operands(command.words[1:]):
        return command.document
    return " ".join(_operands(feeder.words[1:])) if feeder.words[:1] in (["echo"], ["printf"]) else feeder.document


def _changes(command: shell.Command, directory: str) -> Iterator[ChangedPath]:
    for path, is_appended in command.outputs:
        yield ChangedPath(directory, path, "appends" if is_appended else "replaces")
    name, *arguments = command.words or [""]
    if name == "git":
        verb, arguments, within = shell.git_verb(arguments)
        name, directory = verb if verb in ("mv", "rm") else "", joined(directory, within)
    if _edits_in_place(command.words):
        yield from (ChangedPath(directory, path, "edits") for path in _edited(arguments))
    elif name == "tee":
        way: Way = "appends" if any(map(_APPEND.match, arguments)) else "replaces"
        yield from (ChangedPath(directory, path, way) for path in _operands(arguments))
    else:
        yield from (ChangedPath(directory, path, "handles") for path in _handled(name, _operands(arguments)))


def _operands(arguments: list[str]) -> list[str]:
    return [word for word in arguments if word and not word.startswith("-")]


def _edits_in_place(words: list[str]) -> bool:
    return bool(words) and words[0] in _EDITORS and any(map(_IN_PLACE.match, words))


def _edited(arguments: list[str]) -> list[str]:
    """Gives the operands after the editor's own scripts."""
    return _operands(arguments)[max(1, arguments.count("-e")) :]


def _handled(name: str, operands: list[str]) -> list[str]:
    if name in ("cp", "mv") and operands[1:]:
        *sources, target = operands
        is_folder = sources[1:] or target.endswith(("/", "."))
        made = [posixpath.join(target, posixpath.basename(source)) for source in sources] if is_folder else [target]
        return made + sources if name == "mv" else made
    return operands if name in ("rm", "touch") else []
