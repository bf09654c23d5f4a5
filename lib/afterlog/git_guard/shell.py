"""Splits a shell script into the words of its simple commands, those in substitutions included. Expands nothing.

shlex will not do: it knows neither $(...) nor here-documents, and agents write their commit messages with both.
"""

from __future__ import annotations

import re

_TOKEN = re.compile(
    r"""(?P<blank>[ \t\r]+) | (?P<joined>\\\n) | (?P<redirection>[0-9]{0,3}(?:<<<|<<-?|[<>]&|&?>[>|]?|<)(?!\())
    | (?P<opening>[$<>]?\(|`) | (?P<end>[;&|\n)]) | (?P<double>") | '(?P<single>[^']*)'? | \\(?P<escaped>.?)
    | \$'(?P<ansi>(?:[^'\\]|\\.)*+)'? | (?P<plain>[^ \t\r\n;&|()<>`"'\\$]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_IN_QUOTES = re.compile(
    r'(?P<opening>\$\(|`)|(?P<double>")|(?P<joined>\\\n)|\\(?P<escaped>["`$\\])|(?P<plain>[^"`$\\]+|.)', re.DOTALL
)
_ANSI_ESCAPES = {"n": "\n", "t": "\t", "'": "'", '"': '"', "\\": "\\"}  # those that bear on how a script is split


class _Level:
    """The script, a subshell or a substitution."""

    def __init__(self, closer: str) -> None:
        self.closer, self.is_quoted, self.redirection = closer, False, ""
        self.words: list[str] = []
        self.pieces: list[str] = []


def commands(script: str) -> list[list[str]]:
    found: list[list[str]] = []
    levels, position = [_Level("")], 0
    documents: list[str] = []  # patterns for the last lines of the here-documents that begin on the next line
    while position < len(script):
        level = levels[-1]
        token = (_IN_QUOTES if level.is_quoted else _TOKEN).match(script, position)
        assert token and token.lastgroup
        kind, text, position = token.lastgroup, token[token.lastgroup], token.end()
        if kind == "plain" and text.startswith("#") and not (level.pieces or level.is_quoted):
            position = newline if (newline := script.find("\n", token.start())) >= 0 else len(script)
        elif kind in ("end", "opening") and (kind == "end" or text == level.closer):
            _end_word(level, documents)
            found.append(level.words)
            level.words = []
            if text == level.closer:
                levels.pop()
            while text == "\n" and documents:
                position = _after_document(script, position, documents.pop(0))
        elif kind == "opening":
            if text != "(":
                level.pieces.append("$()")
            levels.append(_Level("`" if text == "`" else ")"))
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
    return list(filter(None, [*found, *(level.words for level in levels)]))


def _end_word(level: _Level, documents: list[str]) -> None:
    if not level.pieces:
        return
    if level.redirection.lstrip("0123456789") in ("<<", "<<-"):
        indent = r"\t*" if level.redirection.endswith("-") else ""
        documents.append(indent + re.escape("".join(level.pieces)))
    elif not level.redirection:
        level.words.append("".join(level.pieces))
    level.pieces, level.redirection = [], ""


def _after_document(script: str, position: int, last_line: str) -> int:
    closing = re.compile(rf"^{last_line}\r?(?:$|(?=\)))", re.MULTILINE).search(script, position)
    return closing.end() if closing else len(script)
