"""Tables for people, JSON Lines for programs. Text from a session is shown as text, never obeyed."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..command import locate
from ..errors import Refused
from ..jsonio import Json
from ..program import printable

if TYPE_CHECKING:
    from rich.console import Console

Command = TypeVar("Command", bound=Callable[..., Any])


def json_options(command: Command) -> Command:
    command = click.option("--jq", metavar="FILTER", help="Run the JSON Lines through jq.")(command)
    return click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")(command)


def print_json(records: Iterable[Json], jq: str | None = None) -> None:
    # On a terminal, ASCII only: JSON lets through control characters that some terminals obey.
    ascii_only = sys.stdout.isatty()
    lines = (json.dumps(record, ensure_ascii=ascii_only, separators=(",", ":")) + "\n" for record in records)
    if jq is None:
        sys.stdout.writelines(lines)
        return
    import subprocess

    program = locate("jq")
    if not program:
        raise Refused("--jq needs the jq program, which is not on PATH")
    content = "".join(lines).encode(errors="replace")
    # The space keeps a filter that begins with a minus sign from being read as an option.
    done = subprocess.run([program, "-c" if ascii_only else "-rc", " " + jq], input=content, check=False)
    if done.returncode > 0:
        raise click.exceptions.Exit(2 if done.returncode == 3 else 1)


def console(stderr: bool = False) -> Console:
    from rich.console import Console

    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    plain = not is_terminal or bool(os.environ.get("NO_COLOR"))
    options: Json = {"markup": False, "emoji": False, "highlight": False, "color_system": None if plain else "auto"}
    return Console(stderr=stderr, force_terminal=is_terminal, **options)


def print_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    right: Sequence[str] = (),
    notes: Sequence[str | None] = (),
) -> None:
    """On a terminal the last column is cut to fit. In a pipe nothing is. A row's note goes below it, whole."""
    from rich.cells import cell_len
    from rich.text import Text

    cells = [list(headings), *([printable(str("-" if cell is None else cell)) for cell in row] for row in rows)]
    widths = [max(cell_len(row[column]) for row in cells) for column in range(len(headings))]
    screen = console()
    for number, row in enumerate(cells):
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (
            gap + cell if name in right else cell + gap for name, cell, gap in zip(headings, row, gaps, strict=True)
        )
        line = "  ".join(padded).rstrip()
        if screen.is_terminal:
            screen.print(Text(line, style="" if number else "bold"), no_wrap=True, overflow="ellipsis")
        else:
            print(line)
        if 0 < number <= len(notes) and (note := notes[number - 1]):
            print(f"    {printable(note)}")


def size(count: float) -> str:
    units = ["B", "kB", "MB", "GB", "TB"]
    while count >= 999.5 and len(units) > 1:
        count, units = count / 1000, units[1:]
    return f"{count:.{int(units[0] != 'B' and count < 9.95)}f} {units[0]}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def local_time(stamp: str | None) -> str | None:
    try:
        return datetime.fromisoformat(stamp).astimezone().strftime("%Y-%m-%d %H:%M") if stamp else None
    except (ValueError, OverflowError):
        return stamp
