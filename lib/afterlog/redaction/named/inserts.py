"""SQL's INSERT, whose list of columns names the values of each tuple. Either may run over several rows.

The state is the part being read, the depth of brackets, the index within them, and each telling column with its kind.
"""

from __future__ import annotations

import re

from .. import names
from ..styles import LITERAL
from .page import Page

_TABLE, _COLUMNS, _TUPLES = "table", "columns", "tuples"
_START = rb"(?i)(?:insert|replace) (?:or \w+ |ignore )?into(?![^ ])|insert (?=\[)"  # SQL Server's scripts omit INTO
_TABLE_NAME = rb"[-+]?[ \t]*[^\s(]{1,80}(?: (?i:as) \w+)?(?: ?\(|\Z)"
_BOUND = rb"""\( ?(?>(?:\?|%s|\$[0-9]+),? ?)++\)["']{1,3}, ?(?=\()"""  # placeholders, before the tuple that fills them
_TOKEN = _BOUND + rb"""|'(?P<single>(?>[^'\\]|\\.|'')*+)'|"(?P<double>[^"\\]*+)"|(?P<word>\w+)|[(),;]|\\.|-- .*"""
_MOST_COLUMNS = 500


def read_row(page: Page, start: int, end: int, state: str) -> str:
    position = min(page.after_margin(start), end)
    while True:
        if state == _TABLE and position < end:
            state, position = _read_table(page, position, end)
        if state and state != _TABLE:
            state, position = _read_statement(page, position, end, state)
        if state or not (opening := re.compile(_START).search(page.text, position, end)):
            return state
        state, position = _TABLE, opening.end()


def _read_table(page: Page, position: int, end: int) -> tuple[str, int]:
    table = re.compile(_TABLE_NAME).match(page.text, position, end)
    return (f"{_COLUMNS} {table[0].count(b'(')} 0", table.end()) if table else ("", position)


def _read_statement(page: Page, position: int, end: int, state: str) -> tuple[str, int]:
    part, *fields = state.split()
    depth, index = int(fields[0]), int(fields[1])
    kinds = dict(column.split(":") for column in fields[2:])
    while token := re.compile(_TOKEN).search(page.text, position, end):
        sign, group, position = token[0], token.lastgroup, token.end()
        if depth == 0 and group == "double":  # code builds the statement from several strings
            position = token.start() + 1
            continue
        is_past = depth == 0 and group and (part == _COLUMNS or sign.lower() not in (b"values", b"value"))
        if sign == b";" or is_past or index > _MOST_COLUMNS or not 0 <= depth < 8:
            return "", token.start()
        if sign == b"(":
            depth, index = depth + 1, index if depth else 0
        elif sign == b")":
            depth, part = depth - 1, _TUPLES
            if not kinds:
                return "", token.end()
        elif sign == b"," and depth == 1:
            index += 1
        elif group and part == _COLUMNS and (kind := names.kind_of(token[group])):
            kinds[str(index)] = kind
        elif group in ("single", "double") and part == _TUPLES and str(index) in kinds:
            is_argument = depth > 1 and not page.text.endswith(b"(", 0, token.start())  # such as crypt's salt
            if not is_argument and depth < 3 and not page.text.endswith(b"[", 0, token.start()):  # nor row["hash"]
                page.offer(*token.span(group), kinds[str(index)], LITERAL)
    return " ".join([part, str(depth), str(index), *(f"{column}:{kind}" for column, kind in kinds.items())]), end
