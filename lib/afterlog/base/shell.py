"""Splits a shell script into the words of its simple commands, those in substitutions included. Expands nothing.

shlex will not do: it knows neither $(...) nor here-documents, and agents write their commit messages with both.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""(?P<blank>[ \t\r]+) | (?P<joined>\\\n) | (?P<redirection>[0-9]{0,3}(?:<<<|<<-?|[<>]&|&?>[>|]?|<)(?!\())
    | (?P<arithmetic>\$\(\([^()`\n]{0,200}\)\))
    | (?P<opening>[$<>]?\(|`) | (?P<end>[;&|\n)]) | (?P<double>") | '(?P<single>[^']*)'? | \\(?P<escaped>.?)
    | \$'(?P<ansi>(?>[^'\\]|\\.)*+)'? | (?P<plain>[^ \t\r\n;&|()<>`"'\\$]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_IN_QUOTES = re.compile(
    r'(?P<opening>\$\(|`)|(?P<double>")|(?P<joined>\\\n)|\\(?P<escaped>["`$\\])|(?P<plain>[^"`$\\]+|.)', re.DOTALL
)
_ANSI_ESCAPES = {"n": "\n", "t": "\t", "'": "'", '"': '"', "\\": "\\"}  # those that bear on how a script is split
_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "while", "until", "do"}
_WRAPPERS = {"command", "doas", "env", "exec", "nice", "nohup", "stdbuf", "sudo", "time", "timeout", "xargs"}
_WRAPPER_VALUES = {"-u", "-g", "-C", "-n", "-s", "-k", "-I", "--user", "--chdir"}
SHELLS = {"sh", "bash", "dash", "ksh", "zsh"}
_SCRIPT_FLAGS = dict.fromkeys([*SHELLS, "fish", "su"], r"-[a-z]*c[a-z]*") | {"nix-shell": "--run|--command"}
_NO_VALUES = {"git", "tee", "sed", "perl", *SHELLS}  # -n takes a value after nice, but none after sudo
_GIT_VALUES = {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
_MAX_NESTING = 4
SUBSTITUTION = "$()"  # stands in a word for what a command would print


class Command:
    def __init__(self, previous: Command | None) -> None:
        self.previous = previous  # the last one before it, leaving out the subshells that have ended
        self.words: list[str] = []
        self.outputs: list[tuple[str, bool]] = []  # each file that it redirects to, and whether it appends
        self.document = ""  # the here-document or here-string that it reads
        self.script, self.end = "", 0  # the text that it is from, and where in that it ends

    def last_line(self) -> str:
        """Gives the whole line on which it ends, with any other commands there."""
        start, stop = self.script.rfind("\n", 0, self.end) + 1, self.script.find("\n", self.end)
        return self.script[start : stop if stop >= 0 else None]


class _Level:
    """The script, a subshell or a substitution."""

    def __init__(self, closer: str, previous: Command | None) -> None:
        self.closer, self.is_quoted, self.redirection = closer, False, ""
        self.command = Command(previous)
        self.pieces: list[str] = []


def invocations(script: str, nesting: int = 0, previous: Command | None = None) -> Iterator[Command]:
    """Gives each command from its program's name on, past keywords and wrappers, and those that a shell is handed."""
    for command in _split(script, previous):
        command.words = _unwrapped(command.words)
        yield command
        if command.words and nesting < _MAX_NESTING and (inner := _inner_script(command.words[0], command.words[1:])):
            yield from invocations(inner, nesting + 1, command.previous)


def git_verb(arguments: list[str]) -> tuple[str, list[str], str]:
    """Gives git's verb, its arguments, and the directory that -C names."""
    remaining, directory = iter(arguments), ""
    while (verb := next(remaining, "")).startswith("-"):
        value = next(remaining, "") if verb in _GIT_VALUES else ""
        directory = os.path.join(directory, value) if verb == "-C" else directory
    return verb, list(remaining), directory


def _unwrapped(words: list[str]) -> list[str]:
    is_wrapped = False
    for index, word in enumerate(words):
        name = os.path.basename(word)
        is_option = (
            word.startswith("-")
            or word[:1].isdigit()
            or (words[index - 1] in _WRAPPER_VALUES and name not in _NO_VALUES)
        )
        if name in _WRAPPERS:
            is_wrapped = True
        elif not (word in _KEYWORDS or re.match(r"\w+=", word) or (is_wrapped and is_option)):
            return [name, *words[index + 1 :]]
    return []


def _inner_script(name: str, arguments: list[str]) -> str | None:
    if name == "eval":
        return " ".join(arguments)
    given = [word for word in arguments if word != "--"] if name in _SCRIPT_FLAGS else []
    pairs = zip(given, given[1:], strict=False)
    return next((script for flag, script in pairs if re.fullmatch(_SCRIPT_FLAGS[name], flag)), None)


def commands(script: str) -> list[list[str]]:
    return [command.words for command in _split(script) if command.words]


def _split(script: str, previous: Command | None = None) -> list[Command]:
    found: list[Command] = []
    levels, position = [_Level("", previous)], 0
    # The here-documents that begin on the next line: a pattern for the last line of each, and its reader.
    documents: list[tuple[str, Command]] = []
    while position < len(script):
        level = levels[-1]
        token = (_IN_QUOTES if level.is_quoted else _TOKEN).match(script, position)
        assert token and token.lastgroup
        kind, text, position = token.lastgroup, token[token.lastgroup], token.end()
        if kind == "plain" and text.startswith("#") and not (level.pieces or level.is_quoted):
            position = newline if (newline := script.find("\n", token.start())) >= 0 else len(script)
        elif kind in ("end", "opening") and (kind == "end" or text == level.closer):
            _end_word(level, documents)
            level.command.script, level.command.end = script, token.start()
            found.append(level.command)
            level.command = Command(level.command if level.command.words else level.command.previous)
            if text == level.closer:
                levels.pop()
            while text == "\n" and documents:
                position = _after_document(script, position, *documents.pop(0))
        elif kind == "opening":
            if text != "(":
                level.pieces.append(SUBSTITUTION)
            levels.append(_Level("`" if text == "`" else ")", level.command.previous))
        elif kind in ("blank", "redirection"):
            _end_word(level, documents)
            level.redirection = text if kind == "redirection" else level.redirection
        elif kind != "joined":
            if kind == "double":
                level.is_quoted, text = not level.is_quoted, ""
            elif kind == "ansi":
                text = re.sub(r"\\(.)", lambda escape: _ANSI_ESCAPES.get(escape[1], escape[0]), text)
            level.pieces.append(text)
    for level in levels:
        _end_word(level, documents)
        level.command.script, level.command.end = script, len(script)
    return [command for command in (*found, *(level.command for level in levels)) if command.words or command.outputs]


def _end_word(level: _Level, documents: list[tuple[str, Command]]) -> None:
    if not level.pieces:
        return
    word = "".join(level.pieces)
    is_descriptor = level.redirection.endswith("&") and (word.isdigit() or word == "-")
    if level.redirection.lstrip("0123456789") in ("<<", "<<-"):
        indent = r"\t*" if level.redirection.endswith("-") else ""
        documents.append((indent + re.escape(word), level.command))
    elif level.redirection == "<<<":
        level.command.document = word
    elif not level.redirection:
        level.command.words.append(word)
    elif ">" in level.redirection and not is_descriptor:
        level.command.outputs.append((word, ">>" in level.redirection))
    level.pieces, level.redirection = [], ""


def _after_document(script: str, position: int, last_line: str, reader: Command) -> int:
    closing = re.compile(rf"^{last_line}\r?(?:$|(?=\)))", re.MULTILINE).search(script, position)
    reader.document = script[position : closing.start() if closing else None]
    return closing.end() if closing else len(script)
